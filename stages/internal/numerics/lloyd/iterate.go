package lloyd

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
)

const (
	defaultIterations = 100
	// tolerance is the share of the inertia that an iteration must remove for another to follow.
	tolerance = 1e-5
)

// run is Lloyd's iterations from one start. It can be paused.
type run struct {
	Result
	x       kernel.Matrix
	weights []float32
	// left is how many more times the centres may move, and is negative once the run has ended.
	left int
	// sums are those of the rows under summed, their labels of the last iteration. They are nil before the first.
	sums      *Sums
	summed    []int32
	distances []float32
}

func newRun(x, centers kernel.Matrix, o Options) *run {
	return &run{
		Result:    Result{Centers: centers, Labels: make([]int32, x.Rows), Inertia: math.Inf(1)},
		x:         x,
		weights:   o.Weights,
		left:      cmp.Or(o.Iterations, defaultIterations),
		distances: make([]float32, x.Rows),
	}
}

// iterate makes at most that many iterations. It stops early if ctx ends.
func (r *run) iterate(ctx context.Context, iterations, threads int) {
	for ; iterations > 0 && r.left >= 0; iterations-- {
		if r.sums != nil {
			r.sums.Means(r.Centers)
		}
		if !r.assign(ctx, threads) {
			return
		}
		r.left--
		if r.sums.Inertia >= r.Inertia*(1-tolerance) {
			r.left = -1
		}
		r.Inertia = r.sums.Inertia
	}
}

// assign gives each row its nearest centre, leaving no centre without a row, and sums the clusters up. It
// reports whether it finished before ctx ended.
func (r *run) assign(ctx context.Context, threads int) bool {
	for Assign(ctx, r.x, r.Centers, r.Labels, r.distances, threads) == nil {
		// A sum of weights that had been updated might not come back to exactly 0.
		if r.sums == nil || r.weights != nil {
			r.sums = NewSums(r.Centers.Rows, r.x.Cols)
			r.sums.Add(r.x, r.Labels, r.distances, r.weights)
		} else {
			r.sums.update(r.x, r.summed, r.Labels, r.distances)
		}
		r.summed = append(r.summed[:0], r.Labels...)
		if !slices.Contains(r.sums.Weights, 0) {
			return true
		}
		r.Centers = fixEmptyClusters(r.x, r.Centers, r.sums.Weights, r.distances)
		r.sums = nil
	}
	return false
}

// Assign finds each row's nearest centre, and the squared distance to it.
func Assign(ctx context.Context, x, centers kernel.Matrix, labels []int32, distances []float32, threads int) error {
	const rowsPerJob = 1024
	finder := kernel.NewFinder(kernel.SquaredEuclidean, centers)
	return parallel.Each(ctx, threads, (x.Rows+rowsPerJob-1)/rowsPerJob, func(_, job int) {
		from := job * rowsPerJob
		to := min((job+1)*rowsPerJob, x.Rows)
		finder.Nearest(x.Slice(from, to), labels[from:to], distances[from:to])
	})
}

// fixEmptyClusters moves the centres that have no rows onto rows. If every row already lies on a
// centre, it drops them instead. weights holds the total weight of each centre's rows.
func fixEmptyClusters(x, centers kernel.Matrix, weights []float64, distances []float32) kernel.Matrix {
	var occupied, empty []int
	for c, weight := range weights {
		if weight > 0 {
			occupied = append(occupied, c)
		} else {
			empty = append(empty, c)
		}
	}
	if Relocate(x, centers, empty, distances) == 0 {
		return centers.Take(occupied)
	}
	return centers
}

// Relocate moves each of the empty centres in turn onto the row that is farthest from any centre,
// and returns how many it moved. It stops early once every row lies on a centre. distances holds
// each row's squared distance to its nearest centre, and is overwritten.
func Relocate(x, centers kernel.Matrix, empty []int, distances []float32) (moved int) {
	packed := kernel.Pack(x)
	toMoved := make([]float32, packed.Stride())
	for _, c := range empty {
		farthest := slices.Index(distances, slices.Max(distances))
		if farthest < 0 || distances[farthest] == 0 {
			break
		}
		copy(centers.Row(c), x.Row(farthest))

		// Rows near the moved centre are no longer far, so the next centre goes elsewhere.
		kernel.Pairwise(kernel.SquaredEuclidean, toMoved, centers.Slice(c, c+1), packed)
		for i, d := range distances {
			distances[i] = min(d, toMoved[i])
		}
		moved++
	}
	return moved
}
