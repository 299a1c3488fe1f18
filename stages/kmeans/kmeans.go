// Package kmeans is the stage that clusters rows around k means.
//
// It seeks the centres that minimise the sum of the rows' squared Euclidean distances to their
// nearest centre. It keeps the best of several runs of Lloyd's algorithm on a sample, and then
// refines the centres on all rows. Time grows with rows × k × features.
//
// The model appends "cluster", numbered from 0 by falling size, and "distance", to the cluster's
// mean. Both are null for a row with a missing feature.
package kmeans

import (
	"context"
	"encoding/json"

	"github.com/elmpipe/elmpipe/stages/internal/clustering/partition"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/lloyd"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// sampleRows is the default size of the sample that the runs are made on.
const sampleRows = 30_000

// Options configure kmeans. The zero value is the default.
type Options struct {
	// K is the number of clusters: from 1 to 4,096, and at most the number of distinct complete rows.
	// With 0 it is the k that an upstream bic-k chose or, if there is none, the k that it would choose.
	K int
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
		Name:    "kmeans",
		Summary: "cluster the rows around k means",
		Details: "Appends cluster and distance (to the cluster's mean). It buffers the whole input. " +
			"It keeps the best of several k-means++ runs on a sample and, if there are more rows, refines the means against all of them.",
		Example: "elm-embed < vectors.csv | elmpipe kmeans -k 4 > labelled.arrows",
	}
}

// Declare implements stage.Declarer.
func (o *Options) Declare() stage.Declaration {
	return stage.Declaration{Previous: true, Unembedded: o.K == 0, Roles: partition.MarginRoles()}
}

// Params implements stage.Stage.
func (o *Options) Params() []stage.Param {
	params := []stage.Param{partition.KParam(&o.K), partition.MarginParam(&o.Margin)}
	return append(params, partition.LimitParams(&o.MinSize, &o.MaxSize)...)
}

// Fit implements stage.Fitter.
func (o *Options) Fit(ctx context.Context, in *stage.Input) (stage.Model, error) {
	setup, err := partition.Prepare(ctx, in, partition.Request{
		K:          o.K,
		Metric:     partition.Euclidean,
		Limits:     partition.Limits{Min: o.MinSize, Max: o.MaxSize},
		SampleRows: func(int) int { return sampleRows },
	})
	if err != nil {
		return nil, err
	}

	r := refiner{in: in, sample: setup.Sample, rough: setup.Rough}
	centers, err := searchSample(ctx, in, setup, r.rough)
	if err != nil {
		return nil, err
	}
	if setup.Partial(in) || setup.Rough {
		centers, setup.Sizes, err = r.refine(ctx, centers)
		if err != nil {
			return nil, err
		}
	}
	held, err := setup.HoldLimits(ctx, in, partition.Euclidean, centers, nil)
	if err != nil {
		return nil, err
	}
	if held != nil {
		centers = held.Centers
	}
	return partition.NewCenters(in, setup, partition.Euclidean, centers, nil, o.Margin)
}

func searchSample(ctx context.Context, in *stage.Input, setup *partition.Setup, rough bool) (kernel.Matrix, error) {
	search := lloyd.Options{Seed: in.Seed, Restarts: lloyd.Restarts(setup.Points, setup.K), Threads: in.Threads}
	if rough {
		return lloyd.Rough(ctx, setup.Points, setup.K, search)
	}
	found, err := lloyd.Fit(ctx, setup.Points, setup.K, search)
	if err != nil {
		return found.Centers, err
	}
	found, err = lloyd.Rebalance(ctx, setup.Points, found, search)
	return found.Centers, err
}

// Load implements stage.Fitter.
func (*Options) Load(saved []byte, inputs []stage.Field) (stage.Model, error) {
	var centers partition.Centers
	if err := json.Unmarshal(saved, &centers); err != nil {
		return nil, err
	}
	return &centers, centers.Restore(inputs)
}
