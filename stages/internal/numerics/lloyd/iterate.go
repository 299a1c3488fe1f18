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

// table is the rows to cluster. packed may hold them again, laid out for the kernels.
type table struct {
	x      kernel.Matrix
	packed *kernel.Packed
}

// iterate runs Lloyd's iterations from the given centres, which it overwrites.
func (t table) iterate(ctx context.Context, centers kernel.Matrix, o Options) (Result, error) {
	x := t.x
	// The spare room is for the padding of the packed rows.
	r := Result{Centers: centers, Labels: make([]int32, x.Rows, x.Rows+kernel.Panel), Inertia: math.Inf(1)}
	distances := make([]float32, x.Rows, x.Rows+kernel.Panel)
	var sums *Sums
	var previous []int32
	for left := cmp.Or(o.Iterations, defaultIterations); ; left-- {
		if err := t.assign(ctx, r.Centers, r.Labels, distances, o.Threads); err != nil {
			return Result{}, err
		}
		// Weights that had been updated might not come back to exactly 0.
		if sums == nil || o.Weights != nil {
			sums = NewSums(r.Centers.Rows, x.Cols)
			sums.Add(x, r.Labels, distances, o.Weights)
		} else {
			sums.update(x, previous, r.Labels, distances)
		}
		previous = append(previous[:0], r.Labels...)

		// This comes before the test for the end, so that no result has an empty cluster.
		if slices.Contains(sums.Weights, 0) {
			r.Centers = fixEmptyClusters(x, r.Centers, sums.Weights, distances)
			sums = nil
			continue
		}

		converged := sums.Inertia >= r.Inertia*(1-tolerance)
		r.Inertia = sums.Inertia
		if converged || left <= 0 {
			return r, nil
		}
		sums.Means(r.Centers)
	}
}

func (t table) assign(ctx context.Context, centers kernel.Matrix, labels []int32, distances []float32, threads int) error {
	if t.packed == nil || centers.Rows > kernel.Panel || threads > 1 {
		return Assign(ctx, t.x, centers, labels, distances, threads)
	}
	kernel.NearestOfFew(kernel.SquaredEuclidean, t.packed, centers, labels[:t.packed.Stride()], distances[:t.packed.Stride()])
	return ctx.Err()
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
