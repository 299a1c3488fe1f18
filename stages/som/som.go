// Package som is the stage that clusters rows with a self-organising map, or Kohonen network.
//
// A map is a chain or a grid of units, trained so that neighbouring units stand for similar rows.
// Each epoch moves every unit to a mean of the rows, weighted by how near each row's best-matching
// unit lies on the map. Training reads a sample, and its time grows with rows × units × features.
//
// The model appends "cluster" and "distance", which is to the row's unit. With a grid it also appends
// "som_row" and "som_col", from 0. All are null for a row with a missing feature.
package som

import (
	"cmp"
	"context"

	"github.com/elmpipe/elmpipe/stages/internal/clustering/partition"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kohonen"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	defaultEpochs = 30
	maxEpochs     = 1000
	sampleRows    = 30_000
	// rowsPerUnit raises the sample for a large grid.
	rowsPerUnit = 20
)

// Options configure som. The zero value is the default: a chain of k units.
type Options struct {
	// K is the number of clusters, from 1 to 4,096. A chain has K units, and a grid's units are put
	// into K groups. With 0 it is the k that an upstream bic-k chose. If there is none, a chain chooses
	// k as bic-k would, and a grid makes each unit a cluster.
	K int
	// Grid is the map's rows and columns, as in "20x20", or empty for a chain. A grid may have 10,000
	// units, and 2 million units × features.
	Grid string
	// Topology is "rect" (the default), in which a unit has four neighbours, or "hex", in which it has
	// six. "hex" needs a Grid.
	Topology string
	// Epochs is the number of batch updates over which the neighbourhood shrinks, from 1 to 1,000.
	// 0 means 30.
	Epochs int
	// Margin also appends "second_cluster", the nearest other cluster, and "margin", which runs from 0
	// on the border with it to 1 at a centre.
	Margin bool
}

// About implements stage.Stage.
func (*Options) About() stage.About {
	return stage.About{
		Name:    "som",
		Summary: "cluster the rows with a self-organising map",
		Details: "Appends cluster and distance (to the row's unit); with --grid, also som_row and som_col, from 0. " +
			"Without --grid, the map is a chain of k units. With --grid alone, each unit is a cluster; " +
			"given a k too, by -k or by bic-k, the units are grouped into k clusters. It buffers the whole input, and fits on a sample.",
		Example: "normalize --auto < measurements.csv | som --grid 12x12 --topology hex -k 3 > labelled.arrows",
	}
}

// Declare implements stage.Declarer.
func (o *Options) Declare() stage.Declaration {
	return stage.Declaration{Previous: true, Unembedded: o.K == 0, Roles: partition.MarginRoles()}
}

// Params implements stage.Stage.
func (o *Options) Params() []stage.Param {
	return []stage.Param{
		partition.KParam(&o.K),
		{Name: "grid", Value: &o.Grid, Help: "lay the units out in `ROWSxCOLS`, such as 20x20 (default: a chain of k units)"},
		{Name: "topology", Value: &o.Topology, Choices: []string{"rect", hex}, Help: "the `SHAPE` of the grid: a unit has four neighbours, or six"},
		{Name: "epochs", Value: &o.Epochs, Min: 1, Max: maxEpochs, Help: "update the units `N` times as their neighbourhood shrinks (default: 30)"},
		partition.MarginParam(&o.Margin),
	}
}

// Fit implements stage.Fitter.
func (o *Options) Fit(ctx context.Context, in *stage.Input) (stage.Model, error) {
	training := kohonen.Options{Epochs: cmp.Or(o.Epochs, defaultEpochs), Seed: in.Seed, Threads: in.Threads}
	if o.Grid != "" {
		return o.fitGrid(ctx, in, training)
	}
	if o.Topology == hex {
		return nil, stage.Usagef("--topology hex shapes a grid; add one, such as --grid 10x10")
	}
	return o.fitChain(ctx, in, training)
}

// fitChain trains a chain in which each unit is a cluster.
func (o *Options) fitChain(ctx context.Context, in *stage.Input, training kohonen.Options) (stage.Model, error) {
	setup, err := partition.Prepare(ctx, in, request(o.K, 0))
	if err != nil {
		return nil, err
	}
	units, err := kohonen.Chain(ctx, setup.Points, setup.K, training)
	if err != nil {
		return nil, err
	}
	centers, err := partition.NewCenters(in, setup, partition.Euclidean, units, nil, o.Margin)
	if err != nil {
		return nil, err
	}
	return &model{Centers: *centers}, nil
}

// request asks for a sample that is large enough for the map. gridUnits is 0 for a chain.
func request(k, gridUnits int) partition.Request {
	return partition.Request{
		K:          k,
		NoK:        k == 0 && gridUnits > 0,
		Metric:     partition.Euclidean,
		SampleRows: func(k int) int { return max(sampleRows, rowsPerUnit*max(k, gridUnits)) },
	}
}
