package viewfit

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/elmpipe/elmpipe/stages/internal/embedding"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/linalg"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/lloyd"
)

const (
	// A view's trial clustering looks at this many rows, and takes the best of this many runs.
	trialRows     = 4000
	trialRestarts = 16
	// residualWeight is the weight of the directions in which the trial's centres do not differ. It is
	// enough to make a medoid typical in those too.
	residualWeight = 0.15
)

// Fitted is a view, and what its fit learned of the clusters.
type Fitted struct {
	*embedding.View
	// Centers are those of the trial, in the view. There are none if no trial was needed.
	Centers kernel.Matrix
}

// FitView returns the view for k clusters, where k is at least 2. embedded is a sample, as it was written.
//
// In many directions no row lies near the middle of its cluster, so medoids tilt their borders at random.
// A trial k-means therefore finds the directions that part the clusters, and the view shrinks the others.
func (h *Hint) FitView(ctx context.Context, embedded kernel.Matrix, k int, seed uint64, threads int) (*Fitted, error) {
	view := h.blendFor(k, embedded)
	embedded = embedded.Thinned(trialRows)
	positions, empty := countPositions(view, embedded)
	if k == positions || k > view.BlendDims() {
		return &Fitted{View: view}, nil
	}
	// No centre is spent on the parts that the rows lack.
	points := view.NewMapper()(embedded)
	options := lloyd.Options{Restarts: trialRestarts, Seed: seed, Threads: threads}
	trial, err := lloyd.Fit(ctx, points, max(k-empty, 1), options)
	if err != nil {
		return nil, err
	}
	// The view would lose for good a cluster that the trial had missed.
	trial, err = lloyd.Rebalance(ctx, points, trial, options)
	if err != nil {
		return nil, err
	}
	view.Mixing = shrinkOutside(trial.Centers.Columns(0, view.BlendDims()))
	return &Fitted{View: view, Centers: mixed(trial.Centers, view.Mixing)}, nil
}

// mixed multiplies the leading coordinates of the points by mixing, if there is one.
func mixed(points kernel.Matrix, mixing *kernel.Matrix) kernel.Matrix {
	if mixing == nil {
		return points
	}
	leading := linalg.Project(points.Columns(0, mixing.Cols), *mixing)
	for i := range points.Rows {
		copy(points.Row(i), leading.Row(i))
	}
	return points
}

// shrinkOutside returns the matrix that keeps the directions in which the centres differ, and multiplies
// all others by residualWeight.
func shrinkOutside(centers kernel.Matrix) *kernel.Matrix {
	if centers.Rows < 2 {
		return nil
	}
	wide := linalg.Widen(centers)
	directions := mat.NewDense(centers.Rows-1, centers.Cols, nil)
	for i := range centers.Rows - 1 {
		floats.SubTo(directions.RawRowView(i), wide.RawRowView(i+1), wide.RawRowView(0))
	}
	linalg.Orthonormalize(directions)

	mixing := kernel.TransposedProduct(directions, directions)
	mixing.Scale(1-residualWeight, mixing)
	linalg.AddToDiagonal(mixing, residualWeight)
	narrow := linalg.Narrow(mixing)
	return &narrow
}
