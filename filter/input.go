package filter

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/elmpipe/elmpipe/filter/internal/chain"
	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/filter/internal/pick"
	"github.com/elmpipe/elmpipe/filter/internal/table"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// input does what a plan leaves to the rows, and returns what the stage is shown.
func (f *fitting) input(ctx context.Context, p *plan) (in *stage.Input, view *table.View, err error) {
	in = &stage.Input{
		Log: p.log, Label: p.label, RowWeight: p.weight, StandsFor: f.standsFor, Originals: p.originals, Match: p.matcher.Names,
		Seed: p.Seed, Threads: p.log.threads(), SampleLimit: p.Sample, Unwatched: f.isUnwatched,
	}
	view = table.View{Table: f.table, Columns: slices.Clone(f.table.Columns), Seed: p.Seed, Threads: in.Threads}.WithContext(ctx)
	in.Progress, view.Progress = p.log.taskAndPassProgress()
	in.Data = view
	in.ScanWeighted = view.ScanWeighted

	var weights *table.Weighing
	if p.weight != nil {
		weights, err = view.Weigh(*p.weight, p.fits, p.log)
		if err != nil {
			return nil, nil, err
		}
	}
	if err := addHidden(ctx, view, p.remade, p.log); err != nil {
		return nil, nil, err
	}
	if err := f.chooseByRows(p, in); err != nil {
		return nil, nil, err
	}
	f.addHistory(p, in, view)
	if p.previous != nil {
		in.Previous = &p.previous.field
		if err := addHidden(ctx, view, p.previous, p.log); err != nil {
			return nil, nil, fmt.Errorf("--like: %w", err)
		}
	}
	// The columns were chosen on the rows as they are, since copies would hide that an identifier is distinct.
	in.Unweighted = view.WithContext(ctx)
	view.Weights = weights
	return in, view, nil
}

// addHidden spools a hidden column, unless it is nil, for one view alone.
func addHidden(ctx context.Context, view *table.View, h *hidden, log reporter) error {
	if h == nil {
		return nil
	}
	appended, err := newAppending(h.mapper, view.Columns)
	if err != nil {
		return err
	}
	added, err := appended.spool(ctx, view.Table, []stage.Field{h.field}, log)
	view.Columns = append(view.Columns, added...)
	return err
}

// chooseByRows sets the identifiers among the originals, and the features.
func (f *fitting) chooseByRows(p *plan, in *stage.Input) (err error) {
	withRows := func(r pick.Request) pick.Request {
		r.Data = in.Data
		r.Fractional = f.table.Fractional
		return r
	}
	in.OriginalsAreNamed = len(p.profiled.Columns) > 0
	if p.declared.Originals && !in.OriginalsAreNamed {
		in.Identifiers, err = withRows(p.profiled).Identifiers()
		if err != nil {
			return err
		}
	}
	choice := p.features
	if choice == nil {
		request := withRows(p.request)
		if p.declared.Originals { // its --exclude could not leave these out
			request.Exclude = f.lacking()
		}
		choice, err = request.Automatic()
		if err != nil {
			return err
		}
	}
	if err := f.checkFiles(p, choice.Features); err != nil {
		return err
	}
	in.Features = choice.Features
	in.Partitions = choice.Partitions
	for i, feature := range in.Features {
		// A column that got its role from its name alone counts as the user's own once the user names it.
		if _, known := f.chain.Appended(feature); !known && choice.Named {
			in.Features[i].Role = ""
		}
	}
	return f.announce(p, choice)
}

// announce checks the features, and names those that the user neither named nor would expect.
func (f *fitting) announce(p *plan, choice *pick.Choice) error {
	switch {
	case p.fits && len(choice.Features) == 0 && choice.Named:
		return stage.UsageError("--exclude leaves none of --columns")
	case p.fits && len(choice.Features) == 0:
		return fmt.Errorf("the input has no numeric column to use as a feature: left out %s", cmp.Or(choice.LeftOut, "nothing"))
	case choice.Named || p.declared.Features == stage.NoFeatures:
	case choice.LeftOut != "" && !p.declared.Originals: // whose flags choose the columns to profile, and could override nothing
		p.log.Notef("using %s; left out %s", pick.List(choice.Features), choice.LeftOut)
	case !f.isUsualVector(choice.Features):
		p.log.Notef("using %s", pick.List(choice.Features))
	}
	if values := columns.Width(choice.Features); values > chain.MaxValues {
		return fmt.Errorf("the features hold %d numbers a row, above the limit of %d; drop some columns, or fit on fewer with --columns", values, chain.MaxValues)
	}
	return nil
}

// isUsualVector reports whether the features are one column that an earlier stage of the stream appended
// without a prefix. Reading that is what a pipeline is for, so it needs no note.
func (f *fitting) isUsualVector(features []stage.Field) bool {
	if len(features) != 1 {
		return false
	}
	appended, known := f.chain.Appended(features[0])
	return known && appended.Name == appended.Role
}

// addHistory sets what the stage can know of the stages before it.
func (f *fitting) addHistory(p *plan, in *stage.Input, view *table.View) {
	in.Findings = f.chain.Findings(in.Features)
	reportLostAdvice(f.chain, p, in.Features)
	if clusters, found := in.Find(stage.RoleCluster); found {
		in.Segments = f.chain.Maker(clusters.Name).Names
	}

	in.Unembedded = in.Features
	if sources := embeddedFrom(f.chain, in.Features); p.declared.Unembedded && sources != nil {
		if _, err := view.Columns.Named(sources); err == nil {
			in.Unembedded = sources
		}
	}
	for _, step := range f.chain.Steps {
		in.History = append(in.History, stage.Step{Stage: step.Stage, Inputs: step.Inputs, Outputs: step.Outputs, Findings: stage.Findings(step.Findings)})
	}
	if p.declared.Sources {
		in.Sources = func(column string) []stage.Field {
			read := pick.Names(f.chain.Maker(column).Inputs)
			return slices.DeleteFunc(view.Columns.Fields(), func(field stage.Field) bool { return !slices.Contains(read, field.Name) })
		}
	}
	if p.declared.FitsSubsets {
		in.FitSubset = func(ctx context.Context, subset stage.Subset) (stage.Model, error) {
			return f.fitSubset(ctx, in, view, subset)
		}
	}
}
