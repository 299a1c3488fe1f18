package outliers

import (
	"context"
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
)

// reference holds the sampled rows that every row is compared with.
type reference struct {
	Neighbors int           `json:"neighbors"`
	Points    kernel.Matrix `json:"points"`
	// Radii holds each point's k-distance: how far it is to the last of its neighbours.
	Radii []float32 `json:"radii"`
	// Reaches holds each point's mean reachability distance, which is the inverse of its local density.
	Reaches []float32 `json:"reaches"`
}

// fitReference measures the density around each point. There must be more points than neighbours.
func fitReference(ctx context.Context, points kernel.Matrix, k, threads int) (*reference, error) {
	r := &reference{Neighbors: k, Points: points, Radii: make([]float32, points.Rows), Reaches: make([]float32, points.Rows)}
	spread := spreadOf(points)
	err := neighbors.EachRow(ctx, kernel.SquaredEuclidean, points, points, threads, func(i int, squares []float32, selector *neighbors.Selector) {
		r.Radii[i] = radius(selector, squares, k, spread)
	})
	if err != nil {
		return nil, err
	}
	// The reaches need every radius. Searching again costs less memory than keeping all the neighbours.
	err = neighbors.EachRow(ctx, kernel.SquaredEuclidean, points, points, threads, func(i int, squares []float32, selector *neighbors.Selector) {
		r.Reaches[i] = float32(r.reach(nearestOthers(selector, squares, k)))
	})
	return r, err
}

func root(square float32) float32 { return float32(math.Sqrt(float64(square))) }

// reach is the mean distance to the neighbours, where none counts as nearer than its own radius.
func (r *reference) reach(nearest []neighbors.Ranked) float64 {
	sum := 0.0
	for _, n := range nearest {
		sum += float64(max(root(n.Value), r.Radii[n.Index]))
	}
	return sum / float64(len(nearest))
}

// factor is the neighbours' mean density over that of the row whose neighbours they are.
func (r *reference) factor(nearest []neighbors.Ranked) float64 {
	density := 0.0
	for _, n := range nearest {
		density += 1 / float64(r.Reaches[n.Index])
	}
	return r.reach(nearest) * density / float64(len(nearest))
}

// valid reports whether a reference read from a file can score points of that many coordinates.
func (r *reference) valid(dims int) bool {
	if !r.Points.Valid() || r.Points.Cols != dims || r.Neighbors < 1 || r.Neighbors >= r.Points.Rows {
		return false
	}
	if len(r.Radii) != r.Points.Rows || len(r.Reaches) != r.Points.Rows {
		return false
	}
	return slices.Min(r.Radii) > 0 && slices.Min(r.Reaches) > 0
}
