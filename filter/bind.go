package filter

import (
	"cmp"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/filter/internal/chain"
	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/filter/internal/drift"
	"github.com/elmpipe/elmpipe/filter/internal/pick"
	"github.com/elmpipe/elmpipe/filter/internal/weights"
	"github.com/elmpipe/elmpipe/internal/remedy"
	"github.com/elmpipe/elmpipe/internal/sequence"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Bind matches the model to a schema once, for a caller that then has records to label one at a time. The result
// labels them as Apply would.
func (m *Model) Bind(schema *arrow.Schema, config Config, options ApplyOptions) (*Labeller, error) {
	m, err := m.asOf(options.AsOf)
	if err != nil {
		return nil, err
	}
	m = m.withFields(func(f *stage.Field) {
		if f.Role != "" {
			f.Name = options.Prefix + f.Name
		}
	})
	s := m.sequence()
	input := columns.DescribeAll(schema)
	l := &Labeller{input: schema, options: options, log: reporter{config, "apply"}}
	l.sources, err = findInputs(s, input)
	if err != nil {
		return nil, err
	}
	l.mapper = m.newMapper(s, writtenOutputs(s, options.DropVectors), config.threads())
	l.segments = slices.DeleteFunc(m.writtenSegments(), func(s Segments) bool { return len(s.Names) == 0 })

	c, err := m.extendChain(schema, input, options)
	if err != nil {
		return nil, err
	}
	if err := checkNotLacking(schema.Fields(), append(pick.Names(s.Inputs()), c.RowWeight, options.DriftBy), "add it there"); err != nil {
		return nil, err
	}
	l.monitor, err = m.newMonitor(input, c.RowWeight, options, l.log)
	if err != nil {
		return nil, err
	}

	added := l.mapper.Outputs()
	for _, segment := range l.segments {
		added = append(added, stage.Field{Name: segment.Column, Kind: stage.Text})
		c.Segments = append(c.Segments, segment.Column)
	}
	flags := stage.Field{Name: options.Prefix + chain.RoleDrift, Kind: stage.Boolean}
	added = append(added, flags)
	c.Drift = append(c.Drift, flags.Name)
	if err := checkClash(input, added); err != nil {
		return nil, remedy.Error(err)
	}

	l.marker = newNullMarker(schema, c, m.chain.NullValues, stage.Roles(config.Stages...))
	fields := l.marker.schema.Fields()
	for _, f := range added {
		fields = append(fields, columns.ArrowField(f))
	}
	l.output, err = c.Schema(fields, schema.Metadata())
	return l, err
}

// writtenOutputs returns the places of the outputs that become columns.
func writtenOutputs(s *sequence.Sequence, dropVectors bool) (places []int) {
	for place, f := range s.Outputs() {
		// A name recurs if the user dropped a column between stages and a later stage made it again.
		// Only the last such column is written.
		remade := slices.ContainsFunc(s.Outputs()[place+1:], func(later stage.Field) bool { return later.Name == f.Name })
		if !remade && (!dropVectors || !isVectorOutput(f)) {
			places = append(places, place)
		}
	}
	return places
}

// extendChain returns the input's chain with the model's steps after its own.
func (m *Model) extendChain(schema *arrow.Schema, input []stage.Field, options ApplyOptions) (*chain.Chain, error) {
	c, err := chain.FromSchema(schema)
	if err != nil {
		return nil, err
	}
	c.Steps = append(c.Steps, m.chain.Steps...)
	c.AddNullValues(m.chain.NullValues)

	index := pick.NewIndex(input)
	if options.Label != "" {
		label, err := index.MatchOne("label", options.Label)
		if err != nil {
			return nil, err
		}
		c.Label = label.Name
	}
	c.Label = cmp.Or(c.Label, m.chain.Label)
	if !index.Has(c.Label) {
		c.Label = ""
	}
	c.RowWeight = cmp.Or(c.RowWeight, m.chain.RowWeight)
	if !index.Has(c.RowWeight) {
		c.RowWeight = ""
	}
	return c, nil
}

// newMonitor watches the links of the model's sequence. rowWeight may be empty.
func (m *Model) newMonitor(input []stage.Field, rowWeight string, options ApplyOptions, log reporter) (*drift.Monitor, error) {
	if options.DriftWindow < 0 {
		return nil, stage.UsageError("--drift-window must be a positive number of rows")
	}
	o := drift.Options{Workers: log.threads(), MaxDrift: options.MaxDrift, Log: log}
	if options.Report != nil {
		o.Report = *options.Report
	}
	index := pick.NewIndex(input)
	if rowWeight != "" {
		position, err := index.Position(rowWeight)
		if err != nil {
			return nil, err
		}
		o.Weights = weights.NewCounter(rowWeight, position)
	}
	if options.DriftBy != "" {
		position, err := index.Position(options.DriftBy)
		if err != nil {
			return nil, stage.Usagef("--drift-by: %v", err)
		}
		o.By = drift.NewGrouper(input[position], position)
	}
	var watched []drift.Step
	for i, step := range m.chain.Steps {
		if clusters, _ := step.Clusters(); len(step.Outputs) > 0 {
			watched = append(watched, drift.Step{Model: m.models[i], Baseline: step.Baseline, Rows: step.Rows, Sample: step.Sample, Clusters: clusters.Name})
		}
	}
	return drift.NewMonitor(watched, o), nil
}
