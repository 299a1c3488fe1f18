// Package kmedoids is the stage that clusters rows around k of the rows themselves, the medoids.
//
// It seeks the medoids that minimise the sum of the rows' distances to their nearest medoid. It
// searches a sample by FasterPAM (Schubert and Rousseeuw, arXiv 2008.05171), and then refines the
// medoids on all rows. It keeps no matrix of all distances.
//
// The model appends "cluster", numbered from 0 by falling size, "distance", to the row's medoid, and
// "is_medoid". All are null for a row with a missing feature. In the fit, is_medoid is true for
// exactly k rows. A loaded model sets it for every row at distance 0 from its medoid.
package kmedoids

import (
	"cmp"
	"context"

	"github.com/elmpipe/elmpipe/stages/internal/clustering/partition"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/pam"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// sampleRows is the default size of the sample that is searched.
const sampleRows = 30_000

// Options configure kmedoids. The zero value is the default.
type Options struct {
	// K is the number of clusters: from 1 to 4,096, and at most the number of distinct complete rows.
	// With 0 it is the k that an upstream bic-k chose or, if there is none, the k that it would choose.
	K int
	// Metric is "euclidean" (the default), "manhattan" or "cosine". The cosine distance is 1 - cos,
	// from 0 to 2; under it a row of zeros has no direction, and counts as missing.
	Metric string
	// Margin also appends "second_cluster", the nearest other cluster, and "margin", which runs from 0
	// on the border with it to 1 at a centre.
	Margin bool
	// MinSize and MaxSize bound each cluster: by a number of rows such as "500", which under row weights is
	// a weight, or by a share such as "5%". Some rows may then go to a centre that is not their nearest.
	MinSize, MaxSize string
}

// About implements stage.Stage.
func (*Options) About() stage.About {
	return stage.About{
		Name:    "kmedoids",
		Summary: "cluster the rows around k real rows, the medoids",
		Details: "Appends cluster, distance (to the row's medoid) and is_medoid. It buffers the whole input. " +
			"It searches a sample by FasterPAM and, if there are more rows, refines the medoids against all of them.",
		Example: "normalize --auto < measurements.csv | elm-embed | kmedoids -k 3 > labelled.arrows",
	}
}

// Declare implements stage.Declarer.
func (o *Options) Declare() stage.Declaration {
	return stage.Declaration{Previous: true, Unembedded: o.K == 0, Roles: partition.MarginRoles()}
}

// Params implements stage.Stage.
func (o *Options) Params() []stage.Param {
	metrics := []string{string(partition.Euclidean), string(partition.Manhattan), string(partition.Cosine)}
	params := []stage.Param{
		partition.KParam(&o.K),
		{Name: "metric", Value: &o.Metric, Choices: metrics, Help: "measure distance by this `METRIC`"},
		partition.MarginParam(&o.Margin),
	}
	return append(params, partition.LimitParams(&o.MinSize, &o.MaxSize)...)
}

// Fit implements stage.Fitter.
func (o *Options) Fit(ctx context.Context, in *stage.Input) (stage.Model, error) {
	metric := cmp.Or(partition.Metric(o.Metric), partition.Euclidean)
	setup, err := partition.Prepare(ctx, in, partition.Request{
		K:          o.K,
		Metric:     metric,
		Limits:     partition.Limits{Min: o.MinSize, Max: o.MaxSize},
		SampleRows: func(int) int { return sampleRows },
	})
	if err != nil {
		return nil, err
	}

	// Plain distances resist outliers, but favour clusters of equal size. The default embedding's view has
	// already drawn the outliers in, so there the squares serve better.
	isPlain := metric == partition.Euclidean && setup.Space.View == nil
	dissimilarity := kernel.Metric{Op: metric.Op(), Root: isPlain}
	search := pam.Options{Metric: dissimilarity, Seed: in.Seed, Threads: in.Threads, Rough: setup.Rough, Start: setup.Start}
	found, err := pam.Search(ctx, setup.Points, setup.K, search)
	if err != nil {
		return nil, err
	}
	medoids := make([]candidate, len(found.Medoids))
	for m, at := range found.Medoids {
		medoids[m] = candidate{row: setup.Rows[at], point: setup.Points.Row(at)}
	}

	if setup.Partial(in) {
		r := refiner{in: in, space: setup.Space, metric: dissimilarity}
		if err := r.refine(medoids, found.Centers()); err != nil {
			return nil, err
		}
	}

	held, err := setup.HoldLimits(ctx, in, metric, pointsOf(medoids), &dissimilarity)
	if held == nil && err == nil {
		held = &partition.Held{Centers: pointsOf(medoids)}
		held.Rows, err = sourceRows(in, medoids)
	}
	if err != nil {
		return nil, err
	}
	centers, err := partition.NewCenters(in, setup, metric, held.Centers, nil, o.Margin)
	if err != nil {
		return nil, err
	}
	return &model{Centers: *centers, fitted: held.Rows}, nil
}
