package filter

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/filter/internal/chain"
	"github.com/elmpipe/elmpipe/filter/internal/pick"
	"github.com/elmpipe/elmpipe/filter/internal/table"
	"github.com/elmpipe/elmpipe/internal/hive"
	"github.com/elmpipe/elmpipe/internal/remedy"
	"github.com/elmpipe/elmpipe/internal/sequence"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Fit reads all of in, and fits the steps one after the other. The result is the input with every step's
// columns appended, or the summary that the last step made of it. The caller releases both in and the result.
//
// in is read on another goroutine. If Fit fails before the end of it, one call of its Next may still be under way.
func Fit(ctx context.Context, in array.RecordReader, config Config, steps ...Step) (*Result, error) {
	if err := checkSteps(steps); err != nil {
		return nil, err
	}
	config.Stages = slices.Clone(config.Stages)
	for _, step := range steps {
		config.Stages = append(config.Stages, step.Stage) // so that a step can refit the steps before it
	}
	f := &fitting{config: config, roles: stage.Roles(config.Stages...), metadata: in.Schema().Metadata(), standsFor: 1}
	f.isUnwatched = config.DropsModels && !slices.ContainsFunc(steps, func(s Step) bool { return s.SaveModel != nil })
	if err := f.open(ctx, in, steps[0]); err != nil {
		return nil, remedy.Error(err)
	}
	last, appended, err := f.runSteps(ctx, steps)
	if err != nil {
		f.table.Close()
		return nil, remedy.Error(err)
	}
	return f.emit(ctx, last, appended)
}

// fitting is one call of Fit, or the fit of one subset.
type fitting struct {
	config Config
	roles  []stage.Role
	table  *table.Table
	// metadata is the input's, which is passed on, and chain the stages that have been fitted so far.
	metadata arrow.Metadata
	chain    *chain.Chain
	// standsFor is stage.Input's StandsFor.
	standsFor float64
	isSubset  bool
	// isUnwatched is stage.Input's Unwatched.
	isUnwatched bool

	// fitted holds the models of this call's steps.
	fitted  []sequence.Link
	summary *stage.Summary
	gate    error
}

// open reads the chain and the first rows.
func (f *fitting) open(ctx context.Context, in array.RecordReader, first Step) (err error) {
	f.chain, err = chain.FromSchema(in.Schema())
	if err != nil {
		return err
	}
	if err := recordNullValues(f.chain, first); err != nil {
		return err
	}
	if len(first.NullValues) > 0 {
		in, err = markNulls(ctx, in, first.NullValues, f.roles)
		if err != nil {
			return err
		}
		defer in.Release()
	}
	f.table, err = table.Open(ctx, in, f.config.TmpDir)
	if err != nil {
		return err
	}
	if !f.table.IsDescribed() {
		// A plan needs the width of every list, so here it cannot spare any column.
		if err := f.load(func(stage.Field) bool { return true }, f.reporter(first)); err != nil {
			f.table.Close()
			return err
		}
	}
	fields := f.table.Columns.Fields()
	f.chain.AssignRoles(fields, f.roles)
	for i, field := range fields {
		f.table.Columns[i].Field = field
	}
	return nil
}

func (f *fitting) load(wanted func(stage.Field) bool, log reporter) error {
	return f.table.Load(wanted, func(rows int64) { log.progress("reading", rows, 0) })
}

func (f *fitting) reporter(step Step) reporter { return reporter{f.config, step.Stage.About().Name} }

// runSteps plans and fits each step, and spools its columns for the next. It leaves the last step's columns to emit.
func (f *fitting) runSteps(ctx context.Context, steps []Step) (p *plan, appended *appending, err error) {
	for _, step := range steps {
		if f.summary != nil {
			return nil, nil, stage.Usagef("%s writes a summary in place of the rows, so it must be the last stage", p.log.stage)
		}
		if p != nil {
			if err := f.spool(ctx, p, appended); err != nil {
				return nil, nil, blame(ctx, p.log, err)
			}
		}
		p, err = f.plan(step)
		if err != nil {
			return nil, nil, blame(ctx, f.reporter(step), err)
		}
		if err := f.load(p.needs, p.log); err != nil { // only the first step has any rows left to read
			return nil, nil, err
		}
		appended, err = f.run(ctx, p)
		if err := blame(ctx, p.log, err); err != nil {
			return nil, nil, err
		}
	}
	return p, appended, nil
}

// blame wraps an error, which may be nil, in a StepError. The end of the context comes first, as the cause of any other.
func blame(ctx context.Context, log reporter, err error) error {
	if ctx.Err() != nil || err == nil {
		return context.Cause(ctx)
	}
	return &StepError{log.stage, remedy.Error(err)}
}

// plan plans a step on the table as it stands. Before a fit it prunes the chain of steps whose columns are gone, and it
// has the chain pass the step's label and row weight on.
func (f *fitting) plan(step Step) (*plan, error) {
	l := layout{fields: f.table.Columns.Fields(), chain: f.chain, roles: f.roles, marked: pick.Request{PandasIndex: pick.PandasIndex(f.metadata)}}
	for _, c := range f.table.Columns {
		if hive.IsMarked(c.Arrow) {
			l.marked.Partitions = append(l.marked.Partitions, c.Name)
		}
		if pick.IsMeasurement(c.Arrow) {
			l.marked.Measurements = append(l.marked.Measurements, c.Name)
		}
	}
	if _, fits := step.Stage.(stage.Fitter); fits {
		f.chain.Prune(l.fields)
	}
	p, err := newPlan(step, l, f.reporter(step))
	if err != nil {
		return nil, err
	}
	f.chain.Label = cmp.Or(p.request.Label, f.chain.Label)
	f.chain.RowWeight = p.request.RowWeight
	return p, nil
}

// spool computes a step's columns once, for all the passes that later steps make. appended may be nil.
func (f *fitting) spool(ctx context.Context, p *plan, appended *appending) error {
	var added table.Columns
	if appended != nil {
		var err error
		added, err = appended.spool(ctx, f.table, appended.Outputs(), p.log)
		if err != nil {
			return err
		}
		appended.ReportNulls(p.log)
	}
	// Only in a subset can a new column have the name of an older one, which it then replaces.
	names := pick.Names(added.Fields())
	f.table.Columns = slices.DeleteFunc(f.table.Columns, func(c table.Column) bool { return !p.writes(c.Field) || slices.Contains(names, c.Name) })
	f.table.Columns = append(f.table.Columns, added...)
	return nil
}
