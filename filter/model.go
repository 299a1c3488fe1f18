package filter

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/filter/internal/chain"
	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/filter/internal/mapping"
	"github.com/elmpipe/elmpipe/filter/internal/pick"
	"github.com/elmpipe/elmpipe/internal/sequence"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Model is a saved chain of fitted stages, ready to label rows. [Load] returns one.
// Any number of goroutines may use it.
type Model struct {
	chain  *chain.Chain
	models []stage.Model
}

// CSV returns the options with which to read delimited text for Apply, so that its values mean what the
// fitted ones did. It fills in the decimal mark, the date order and the first year of the fit where given has
// none, and adds the fit's conventions, null values and text columns.
func (m *Model) CSV(given arrowio.CSVOptions) arrowio.CSVOptions {
	given.Nulls = slices.Concat(given.Nulls, m.chain.NullValues)
	for _, step := range m.chain.Steps {
		given.Decimal = cmp.Or(given.Decimal, step.CSV.Decimal)
		given.DateOrder = cmp.Or(given.DateOrder, step.CSV.DateOrder)
		given.FirstYear = cmp.Or(given.FirstYear, step.CSV.FirstYear)
		given.Earlier = slices.Concat(given.Earlier, step.CSV.Shown)
		given.Nulls = slices.Concat(given.Nulls, step.CSV.Nulls)
		given.Text = slices.Concat(given.Text, step.CSV.Text)
	}
	return given
}

func linkOf(step chain.Step, model stage.Model) sequence.Link {
	return sequence.Link{Stage: step.Stage, Inputs: step.Inputs, Prefix: step.Prefix(), Model: model}
}

// sequence has a link for each step that appends columns.
func (m *Model) sequence() *sequence.Sequence {
	var links []sequence.Link
	for i, step := range m.chain.Steps {
		if len(step.Outputs) > 0 {
			links = append(links, linkOf(step, m.models[i]))
		}
	}
	return join(links)
}

func join(links []sequence.Link) *sequence.Sequence {
	s := sequence.New(links...)
	s.AsText = columns.AsText
	return s
}

// withSteps returns the model with other records of the same steps.
func (m *Model) withSteps(steps []chain.Step) *Model {
	changed := *m.chain
	changed.Steps = steps
	return &Model{chain: &changed, models: m.models}
}

// withFields returns the model with a change made to every step's inputs and outputs.
func (m *Model) withFields(change func(*stage.Field)) *Model {
	changed := func(fields []stage.Field) []stage.Field {
		fields = slices.Clone(fields)
		for i := range fields {
			change(&fields[i])
		}
		return fields
	}
	steps := slices.Clone(m.chain.Steps)
	for i, step := range steps {
		steps[i].Inputs = changed(step.Inputs)
		steps[i].Outputs = changed(step.Outputs)
	}
	return m.withSteps(steps)
}

// newMapper returns a mapper of the model's sequence for later rows.
func (m *Model) newMapper(s *sequence.Sequence, kept []int, threads int) *mapping.Mapper {
	return mapping.New(s, mapping.Options{Kept: kept, Threads: threads, Respell: true, WasText: m.CSV(arrowio.CSVOptions{}).Text})
}

// findInputs returns the position among the fields of each column that a sequence reads.
func findInputs(s *sequence.Sequence, fields []stage.Field) ([]int, error) {
	index := pick.NewIndex(fields)
	var positions []int
	for _, f := range s.Inputs() {
		position, err := index.Position(f.Name)
		if err != nil {
			return nil, fmt.Errorf("the model needs a column that is not there: %w", err)
		}
		positions = append(positions, position)
	}
	return positions, nil
}

// Unused names the columns of an input that Apply will only pass on. It suits arrowio.ReadOptions.Unused.
func (m *Model) Unused(input *arrow.Schema) []string {
	read := map[string]bool{m.chain.RowWeight: true}
	for _, f := range m.sequence().Inputs() {
		read[f.Name] = true
	}
	return slices.DeleteFunc(pick.Names(columns.DescribeAll(input)), func(name string) bool { return read[name] })
}
