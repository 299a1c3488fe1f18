package filter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/elmpipe/elmpipe/filter/internal/chain"
	"github.com/elmpipe/elmpipe/filter/internal/pick"
	"github.com/elmpipe/elmpipe/filter/internal/table"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// fitSubset implements stage.Input's FitSubset. It copies the rows into a table of their own, and fits
// the stages on that as it would on any input.
func (f *fitting) fitSubset(ctx context.Context, in *stage.Input, view *table.View, subset stage.Subset) (stage.Model, error) {
	steps, fields, err := f.subsetSteps(in, subset)
	if err != nil {
		return nil, err
	}
	// The rows are the same ones, so whatever the stages would say of them has been said.
	config := Config{Threads: cmp.Or(subset.Threads, f.config.Threads), TmpDir: f.config.TmpDir, Stages: f.config.Stages}
	inner := &fitting{config: config, roles: f.roles, chain: &chain.Chain{}, isSubset: true, isUnwatched: f.isUnwatched}
	if !subset.Upstream {
		// The chain explains the features, but what it found out is about all the rows.
		for _, step := range f.chain.Steps {
			step.Findings = nil
			inner.chain.Steps = append(inner.chain.Steps, step)
		}
	}
	if in.Label != nil {
		inner.chain.Label = in.Label.Name
		fields = append(fields, *in.Label)
	}

	source := view.WithContext(ctx)
	source.Seed = subset.Seed
	source.Threads = config.threads()
	inner.table, err = source.Subset(pick.Distinct(fields), subset, config.TmpDir)
	if err != nil {
		return nil, err
	}
	defer inner.table.Close()
	inner.standsFor = f.standsFor * view.TotalWeight() / float64(inner.table.Rows)
	if _, _, err := inner.runSteps(ctx, steps); err != nil {
		return nil, err
	}
	return join(inner.fitted), nil
}

// subsetSteps returns the steps to fit, and the columns of the input that they read.
func (f *fitting) subsetSteps(in *stage.Input, subset stage.Subset) (steps []Step, fields []stage.Field, err error) {
	if subset.Upstream {
		steps, fields, err = f.upstreamSteps()
		if err != nil {
			return nil, nil, err
		}
	}
	for _, s := range subset.Stages {
		step := Step{Stage: s, Sample: in.SampleLimit}
		if len(steps) == 0 {
			fields = slices.Clone(in.Features)
			step.Columns = pick.Names(fields)
		}
		steps = append(steps, step)
	}
	for i := range steps {
		steps[i].Seed = subset.Seed
	}
	return steps, fields, checkSteps(steps)
}

// upstreamSteps returns the steps that made the stream's chain, and the user's columns that they read.
func (f *fitting) upstreamSteps() (steps []Step, fields []stage.Field, err error) {
	c, whole := f.chain.Fitted()
	lostClusters := c.LastWith(stage.RoleCluster) < 0 && f.chain.LastWith(stage.RoleCluster) >= 0
	if f.chain.HasOutline() && (!whole || lostClusters) {
		return nil, nil, fmt.Errorf("the earlier stages cannot be fitted again, since %s", withoutModels)
	}
	if !whole {
		return nil, nil, errors.New("the input's metadata does not say how its columns were made, so they cannot be fitted again; pipe Arrow straight from stage to stage")
	}
	for _, saved := range c.Steps {
		known, found := findFitter(f.config.Stages, saved.Stage)
		if !found {
			return nil, nil, fmt.Errorf("the input was made by a stage %q that this release does not know; upgrade elmpipe", saved.Stage)
		}
		options, err := saved.RestoreOptions(known)
		if err != nil {
			return nil, nil, err
		}
		steps = append(steps, Step{Stage: options, Columns: pick.Names(saved.Inputs), Sample: saved.Sample, Prefix: saved.Prefix()})
		for _, input := range saved.Inputs {
			if input.Kind == stage.Age { // the stage works the age out again
				input = stage.Field{Name: input.Name, Kind: stage.Time}
			}
			if input.Role == "" {
				fields = append(fields, input)
			}
		}
	}
	return steps, fields, nil
}
