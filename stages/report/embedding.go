package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/elmpipe/elmpipe/stages/internal/embedding/viewfit"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/silhouette"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/linalg"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// embeddedGeometry places a sample of the rows as a clusterer sees them for k clusters. It returns nil if the clusterer
// read no embedding, if the stream no longer has it, or if no sampled row has a cluster.
func embeddedGeometry(ctx context.Context, in *stage.Input, counted *crosstab.Counts, k int) (*geometry, error) {
	top, _ := in.Find(stage.RoleCluster)
	embedded := *in
	embedded.Features = in.Sources(top.Name)
	if len(embedded.Features) != 1 || embedded.Features[0].Role != stage.RoleELM {
		return nil, nil
	}
	hint, err := viewfit.Of(embedded.Features)
	if err != nil {
		return nil, err
	}
	// The sample is the one that the map of the features shows.
	size := silhouette.SampleSize(in)
	sample, err := featurespace.Fit(&embedded, size, featurespace.Verbatim)
	if err != nil {
		return nil, err
	}
	kept, clusters, err := counted.Among(in, sample, size)
	if err != nil || kept == nil {
		return nil, err
	}

	points := sample.Points.Take(kept)
	islands := make([]int, points.Rows)
	if hint != nil { // it is the default embedding
		view, err := hint.FitView(ctx, sample.Points, k, in.Seed, in.Threads)
		if err != nil {
			return nil, err
		}
		viewed := view.NewMapper()(points)
		points = viewed.Columns(0, view.BlendDims())
		if viewed.Cols > points.Cols {
			islands = numberDistinctRows(viewed.Columns(points.Cols, viewed.Cols))
		}
	}

	g := &geometry{clusters: clusters, extent: extent(int64(len(kept)), counted.Rows, sample.Partial(in))}
	g.placeIslands(linalg.Widen(points), islands)
	g.method = "This is the embedding in which the clusters were drawn. It is built to pull groups apart, so it flatters them, " +
		"though flattening it can also hide a gap. Its axes have no units."
	if count := slices.Max(islands) + 1; count > 1 {
		g.method += fmt.Sprintf(" It found gaps between %d sets of rows, which are laid side by side: the space between those is not to scale.", count)
	}
	return g, nil
}

// numberDistinctRows gives equal rows the same number, from 0.
func numberDistinctRows(x kernel.Matrix) []int {
	distinct := x.DistinctRows()
	numbers := make([]int, x.Rows)
	for i := range numbers {
		numbers[i] = slices.IndexFunc(distinct, func(first int) bool { return slices.Equal(x.Row(first), x.Row(i)) })
	}
	return numbers
}

// placeIslands centres each island of rows, flattens them all onto two principal components, and gives
// each island a cell of a grid. The view itself holds them so far apart that each would be one dot.
func (g *geometry) placeIslands(x *mat.Dense, islands []int) {
	// A cell is this many times the radius within which nearly all of an island lies.
	const (
		cellRadii = 2.6
		nearlyAll = 0.99
	)
	count := slices.Max(islands) + 1
	centreIslands(x, islands, count)
	scores, _ := principalComponents(x)
	g.x = axis{values: scores.RawRowView(0), hideTicks: true}
	g.y = strips(g.clusters)
	if components, _ := scores.Dims(); components > 1 {
		g.y = axis{values: scores.RawRowView(1), hideTicks: true}
	}

	radii := make([]float64, len(islands))
	for i := range radii {
		radii[i] = math.Hypot(g.x.values[i], g.y.values[i])
	}
	cell := cellRadii * nearestQuantile(radii, nearlyAll)
	if cell == 0 {
		cell = 1
	}
	across := int(math.Ceil(math.Sqrt(float64(count))))
	for i, island := range islands {
		g.x.values[i] += cell * float64(island%across)
		g.y.values[i] -= cell * float64(island/across)
	}
}

// centreIslands subtracts from each row the mean of its island.
func centreIslands(x *mat.Dense, islands []int, count int) {
	_, cols := x.Dims()
	sums := mat.NewDense(count, cols, nil)
	sizes := make([]float64, count)
	for i, island := range islands {
		floats.Add(sums.RawRowView(island), x.RawRowView(i))
		sizes[island]++
	}
	for i, island := range islands {
		floats.AddScaled(x.RawRowView(i), -1/sizes[island], sums.RawRowView(island))
	}
}
