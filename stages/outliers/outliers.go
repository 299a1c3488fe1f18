// Package outliers is the stage that scores each row by how thin the ground is around it.
//
// The score is the local outlier factor: the density around a row's nearest neighbours, divided by the
// density around the row. It is near 1 inside a group of any density, and grows as a row stands apart.
// The neighbours come from some thousands of rows that the model keeps, so time grows with rows × features,
// memory does not grow with the rows, and new rows are scored as the fitted ones were.
//
// The model appends "outlier_score" and "outlier". Both are null for a row with a missing feature.
package outliers

import (
	"cmp"
	"context"
	"errors"

	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	roleScore = "outlier_score"
	roleFlag  = "outlier"

	defaultNeighbors = 20
	maxNeighbors     = 1000
	defaultThreshold = 1.5
	sampleRows       = 50_000
)

// Options configure outliers. The zero value is the default.
type Options struct {
	// Neighbors is the number of sampled rows that make up a row's surroundings, from 1 to 1,000.
	// 0 means 20.
	Neighbors int
	// Threshold is the score above which a row is flagged, from 1 up. 0 means 1.5.
	Threshold float64
}

// About implements stage.Stage.
func (*Options) About() stage.About {
	return stage.About{
		Name:    "outliers",
		Summary: "score and flag the rows that belong nowhere",
		Details: "Appends outlier_score, the local outlier factor (near 1 is ordinary, and higher is stranger), and outlier. It needs no clusters, " +
			"and measures on the features column where there is one. It buffers the whole input, and compares every row with some thousands of sampled rows, which the model keeps.",
		Example: "elmpipe run 'normalize | outliers --threshold 2' -i payments.parquet -o scored.parquet",
	}
}

// Declare implements stage.Declarer. An embedding draws stray rows towards the groups, so the stage
// measures on the scaled features.
func (*Options) Declare() stage.Declaration {
	return stage.Declaration{
		Features: stage.ScaledFeatures,
		Roles:    []stage.Role{{Name: roleScore, Beside: roleFlag}, {Name: roleFlag, Beside: roleScore}},
	}
}

// Params implements stage.Stage.
func (o *Options) Params() []stage.Param {
	return []stage.Param{
		{Name: "neighbors", Value: &o.Neighbors, Min: 1, Max: maxNeighbors, Help: "compare each row with its `N` nearest in the sample (default: 20)"},
		{Name: "threshold", Value: &o.Threshold, Min: 1, Max: 1e9, Help: "flag the rows that score above `SCORE` (default: 1.5)"},
	}
}

// Fit implements stage.Fitter.
func (o *Options) Fit(ctx context.Context, in *stage.Input) (stage.Model, error) {
	sample, err := featurespace.Fit(in, featurespace.SampleSize(in, sampleRows), featurespace.Distances)
	if err != nil {
		return nil, err
	}
	if sample.Points.Rows < 2 {
		return nil, errors.New("only one complete row was looked at, and it has none to be compared with; give more rows, or a larger --sample")
	}
	sample.Announce(in)
	if err := sample.Watch(ctx, in); err != nil {
		return nil, err
	}

	// With every other row as a neighbour, all rows would have the same surroundings and score alike.
	wanted := cmp.Or(o.Neighbors, defaultNeighbors)
	kept := keptSize(sample.Points)
	neighbors := min(wanted, kept/2)
	if neighbors < wanted {
		in.Cautionf("comparing each row with %d neighbours in place of %d, since there are only %d rows to compare with", neighbors, wanted, kept)
	}
	fitted, err := chooseReference(ctx, in, sample.Points, neighbors)
	if err != nil {
		return nil, err
	}
	return &model{Space: sample.Space, reference: *fitted, Threshold: cmp.Or(o.Threshold, defaultThreshold), index: newIndex(fitted.Points, neighbors)}, nil
}
