package density

import (
	"context"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
)

// gabrielGraph links two neighbours if no third point lies in the ball that has them as its diameter.
// An edge's length then measures the empty space that it crosses, whatever the number of neighbours
// searched. The graph is connected.
func gabrielGraph(ctx context.Context, points kernel.Matrix, nearest [][]neighbors.Neighbor, threads int) ([]neighbors.Edge, error) {
	chosen := make([][]neighbors.Neighbor, points.Rows)
	err := parallel.Each(ctx, threads, points.Rows, func(_, i int) {
		chosen[i] = make([]neighbors.Neighbor, 0, Neighbors)
		for rank, n := range nearest[i] {
			if len(chosen[i]) < Neighbors && isBallEmpty(points, i, n.Index, nearest[i][:rank]) {
				chosen[i] = append(chosen[i], n)
			}
		}
	})
	if err != nil {
		return nil, err
	}

	// Each round links every component to its nearest, and so at least halves their number.
	for {
		edges := neighbors.Edges(chosen)
		components, count := neighbors.Components(points.Rows, edges)
		if count == 1 {
			return edges, nil
		}
		outside, err := neighbors.FindOutside(ctx, points, components, count, threads)
		if err != nil {
			return nil, err
		}
		for i, n := range outside {
			if isBallEmpty(points, i, n.Index, nearerThan(nearest[i], n.Distance)) {
				chosen[i] = append(chosen[i], n)
			}
		}
	}
}

// isBallEmpty reports whether none of the others lies in the ball with diameter ab. A point c lies in it
// if the angle acb is obtuse.
func isBallEmpty(points kernel.Matrix, a, b int, others []neighbors.Neighbor) bool {
	pointA := points.Row(a)
	pointB := points.Row(b)
	for _, other := range others {
		if angleCosine(pointA, pointB, points.Row(other.Index)) < 0 {
			return false
		}
	}
	return true
}

// angleCosine has the sign of the cosine of the angle acb. Two sums halve the chain of dependent additions.
func angleCosine(a, b, c []float32) float32 {
	a = a[:len(c)]
	b = b[:len(c)]
	var even, odd float32
	j := 0
	for ; j+1 < len(c); j += 2 {
		even += float32((a[j] - c[j]) * (b[j] - c[j]))
		odd += float32((a[j+1] - c[j+1]) * (b[j+1] - c[j+1]))
	}
	if j < len(c) {
		even += float32((a[j] - c[j]) * (b[j] - c[j]))
	}
	return even + odd
}

func nearerThan(list []neighbors.Neighbor, distance float64) []neighbors.Neighbor {
	for len(list) > 0 && list[len(list)-1].Distance >= distance {
		list = list[:len(list)-1]
	}
	return list
}
