package manifold

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
)

// duplicateRadius is the share of the points' deviation within which two of them are near-duplicates.
const duplicateRadius = 0.01

// thinning keeps one point of each set of near-duplicates. They would otherwise fill each other's
// neighbourhoods, and every step between two such sets would look like a gap.
type thinning struct {
	// kept lists the points that stay, and keptFor holds each point's place in that list.
	kept    []int
	keptFor []int
}

// thin takes points whose total variance is 1. Each point, in order, either stays or was claimed by an earlier one.
func thin(points kernel.Matrix) thinning {
	// Only points that are near in the most varied coordinate can be near in all.
	heights := widestColumn(points)
	order := make([]int, points.Rows)
	sorted := slices.Clone(heights)
	floats.Argsort(sorted, order)

	t := thinning{keptFor: slices.Repeat([]int{-1}, points.Rows)}
	for i, height := range heights {
		if t.keptFor[i] >= 0 {
			continue
		}
		first, _ := slices.BinarySearch(sorted, height-duplicateRadius)
		for rank := first; rank < len(sorted) && sorted[rank] <= height+duplicateRadius; rank++ {
			other := order[rank]
			if t.keptFor[other] < 0 && areNear(points.Row(i), points.Row(other)) {
				t.keptFor[other] = len(t.kept)
			}
		}
		t.keptFor[i] = len(t.kept)
		t.kept = append(t.kept, i)
	}
	return t
}

func widestColumn(points kernel.Matrix) []float64 {
	squares := make([]float64, points.Cols)
	for i := range points.Rows {
		for j, v := range points.Row(i) {
			squares[j] += float64(v * v) // the points are centred
		}
	}
	return columnOf(points, floats.MaxIdx(squares))
}

func areNear(a, b []float32) bool {
	var square float32
	for j, v := range a {
		square += float32((v - b[j]) * (v - b[j]))
		if square > duplicateRadius*duplicateRadius {
			return false
		}
	}
	return true
}

// weights say how many typical points each kept one stands for, and at least 1. So a tight cluster keeps
// its size, while a table whose every row is repeated gains no evidence from that.
func (t thinning) weights() []float64 {
	weights := make([]float64, len(t.kept))
	for _, place := range t.keptFor {
		weights[place]++
	}
	typical := slices.Sorted(slices.Values(weights))[(len(weights)-1)/2]
	for place, count := range weights {
		weights[place] = max(count/typical, 1)
	}
	return weights
}
