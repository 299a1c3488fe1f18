// Package neighbors finds each point's nearest others, by an exhaustive search in blocks. For n points
// of d coordinates it costs O(n²·d).
package neighbors

import (
	"context"
	"math"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
)

// Neighbor is another point, and the Euclidean distance to it.
type Neighbor struct {
	Index    int
	Distance float64
}

// Find returns the min(k, Rows-1) nearest others of each point, nearest first.
func Find(ctx context.Context, points kernel.Matrix, k, threads int) ([][]Neighbor, error) {
	k = min(k, points.Rows-1)
	found := make([][]Neighbor, points.Rows)
	all := make([]Neighbor, points.Rows*k)
	finder := kernel.NewFinder(kernel.SquaredEuclidean, points)
	scratch := make([]kernel.Bounds, threads)
	selectors := make([]Selector, threads)
	err := eachBlock(ctx, points.Rows, threads, func(worker, from, to int) {
		bounds := &scratch[worker]
		bounds.Reset(finder, points.Slice(from, to))
		for i := from; i < to; i++ {
			tighten := func(others []int32) { bounds.Tighten(i-from, others) }
			// Taking equal points from i on puts the point itself first. It also links them up in a ring,
			// where otherwise all would choose the same first few.
			ranked := selectors[worker].smallestBounded(bounds.Row(i - from)[:points.Rows], i, k+1, tighten)
			found[i] = all[i*k:][:k:k]
			for rank, n := range ranked[1:] {
				found[i][rank] = Neighbor{Index: int(n.Index), Distance: math.Sqrt(float64(n.Value))}
			}
		}
	})
	return found, err
}

// FindOutside returns each point's nearest among those with another label. The labels run from 0 to
// count-1, and there must be two.
func FindOutside(ctx context.Context, points kernel.Matrix, labels []int, count, threads int) ([]Neighbor, error) {
	found := make([]Neighbor, points.Rows)
	err := parallel.Each(ctx, threads, count, func(_, label int) {
		var inside, outside []int
		for i := range labels {
			if labels[i] == label {
				inside = append(inside, i)
			} else {
				outside = append(outside, i)
			}
		}
		nearest, squares := Nearest(points.Take(inside), points.Take(outside))
		for place, i := range inside {
			found[i] = Neighbor{Index: outside[nearest[place]], Distance: math.Sqrt(float64(squares[place]))}
		}
	})
	return found, err
}

// Nearest returns the index of each point's nearest target, and the squared distance to it.
func Nearest(points, targets kernel.Matrix) (index []int32, squares []float32) {
	index = make([]int32, points.Rows)
	squares = make([]float32, points.Rows)
	kernel.Nearest(kernel.SquaredEuclidean, points, kernel.Pack(targets), index, squares)
	return index, squares
}

// EachRow calls visit for each point, on several threads, with op's value between it and each target.
// Those values are valid during the call only, and the selector is the thread's own.
func EachRow(ctx context.Context, op kernel.Op, points, targets kernel.Matrix, threads int, visit func(i int, values []float32, selector *Selector)) error {
	packed := kernel.Pack(targets)
	scratch := make([]kernel.Matrix, threads)
	selectors := make([]Selector, threads)
	return eachBlock(ctx, points.Rows, threads, func(worker, from, to int) {
		values := &scratch[worker]
		values.Resize(to-from, packed.Stride())
		kernel.Pairwise(op, values.Data, points.Slice(from, to), packed)
		for i := from; i < to; i++ {
			visit(i, values.Row(i - from)[:targets.Rows], &selectors[worker])
		}
	})
}

// eachBlock visits the rows in blocks, whose distances to a few thousand points stay in the cache.
func eachBlock(ctx context.Context, rows, threads int, visit func(worker, from, to int)) error {
	const blockRows = 24
	return parallel.Each(ctx, threads, (rows+blockRows-1)/blockRows, func(worker, block int) {
		visit(worker, block*blockRows, min((block+1)*blockRows, rows))
	})
}
