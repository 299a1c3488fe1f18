package filter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/filter/internal/chain"
	"github.com/elmpipe/elmpipe/filter/internal/drift"
	"github.com/elmpipe/elmpipe/filter/internal/mapping"
	"github.com/elmpipe/elmpipe/filter/internal/table"
	"github.com/elmpipe/elmpipe/internal/sequence"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// run fits or summarizes. It returns the columns that the step appends, or nil.
func (f *fitting) run(ctx context.Context, p *plan) (appended *appending, err error) {
	in, view, err := f.input(ctx, p)
	if err != nil {
		return nil, err
	}
	switch s := p.Stage.(type) {
	case stage.Fitter:
		appended, err = f.fit(ctx, s, p, in, view)
	case stage.Summarizer:
		err = f.summarize(ctx, s, in)
	default:
		err = errors.New("the stage neither fits nor summarizes")
	}
	if err != nil || p.SaveModel == nil {
		return appended, err
	}
	savable, err := savableChain(f.chain, p.log)
	if err != nil {
		return nil, err
	}
	return appended, saveModel(p.SaveModel, savable)
}

func (f *fitting) fit(ctx context.Context, s stage.Fitter, p *plan, in *stage.Input, view *table.View) (*appending, error) {
	model, err := s.Fit(ctx, in)
	if err != nil {
		return nil, err
	}
	step := chain.NewStep(s, model, p.Prefix)
	// Nothing of a subset is written or saved.
	if !f.isSubset {
		if err := f.record(ctx, &step, model, p, in); err != nil {
			return nil, err
		}
	}
	link := linkOf(step, model)
	f.fitted = append(f.fitted, link)
	f.chain.Steps = append(f.chain.Steps, step)
	if len(step.Outputs) == 0 {
		return nil, nil
	}
	options := mapping.Options{Threads: in.Threads}
	for place, output := range step.Outputs {
		if p.writes(output) {
			options.Kept = append(options.Kept, place)
		}
	}
	return newAppending(mapping.New(sequence.New(link), options), view.Columns)
}

// record adds to a step all that is needed to save it, and to apply it later.
func (f *fitting) record(ctx context.Context, step *chain.Step, model stage.Model, p *plan, in *stage.Input) (err error) {
	if err := checkClash(f.table.Columns.Fields(), step.Outputs); err != nil {
		return err
	}
	if err := step.SetModel(model); err != nil {
		return err
	}
	step.Seed = p.Seed
	step.Sample = p.Sample
	step.Rows = in.Rows()
	step.CSV = chain.CSV{Decimal: p.CSV.Decimal, DateOrder: p.CSV.DateOrder, FirstYear: p.CSV.FirstYear, Nulls: p.CSV.Nulls, Shown: p.CSV.Earlier}
	for _, input := range step.Inputs {
		if slices.ContainsFunc(f.table.Columns, func(c table.Column) bool { return c.Name == input.Name && c.Kind == stage.Text }) {
			step.CSV.Text = append(step.CSV.Text, input.Name)
		}
	}
	if !in.Unwatched {
		step.Baseline, err = drift.FitBaseline(ctx, in, model, in.Threads)
	}
	if _, clusters := step.Clusters(); err == nil && clusters && p.Like != nil {
		step.Names, err = carryNames(p.Like, model, in)
	}
	return err
}

// checkClash ignores case, as SQL engines do. Of two such columns they would serve the older.
func checkClash(existing, outputs []stage.Field) error {
	for _, out := range outputs {
		i := slices.IndexFunc(existing, func(f stage.Field) bool { return strings.EqualFold(f.Name, out.Name) })
		if i < 0 {
			continue
		}
		clash := fmt.Sprintf("the input already has a column %q", existing[i].Name)
		if existing[i].Name != out.Name {
			clash += fmt.Sprintf(", which SQL engines take for the new %q", out.Name)
		}
		return fmt.Errorf("%s; give the new columns other names with --prefix", clash)
	}
	return nil
}

func (f *fitting) summarize(ctx context.Context, s stage.Summarizer, in *stage.Input) error {
	summary, err := s.Summarize(ctx, in)
	if err != nil {
		return err
	}
	if summary.Gate != nil {
		f.gate = errors.Join(f.gate, &StepError{s.About().Name, summary.Gate})
	}
	if summary.Table != nil || summary.Document != nil {
		f.summary = summary
	}
	return nil
}
