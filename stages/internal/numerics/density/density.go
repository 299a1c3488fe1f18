// Package density finds the groups of a set of points: the regions with thinner ground between them
// than within them. It takes no k, and finds one group where there is no such evidence.
//
// The gap test (gaps.go) compares the lengths of the edges that cross a border with those on either side, and
// follows a gap of any shape. Points merge bottom-up (agglomerate.go), except across a deep gap.
//
// The package also measures the borders of given clusters (borders.go). For that the valley test (valleys.go)
// counts points along the line between two of them, which can tell overlapping clusters apart in many dimensions.
//
// The thresholds were set on single populations (normal, uniform, exponential, lognormal, Poisson and
// Student's t, with 100 to 5,000 rows of 1 to 200 columns), which must come out as one group.
//
// For n points of d coordinates the cost is that of the neighbour search, O(n²·d).
package density

import (
	"context"
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
)

const (
	// searchedNeighbors must reach across a narrow gap, so that the graph shows how long its border is.
	searchedNeighbors = 32
	// Neighbors is the most edges that one point chooses, in either graph.
	Neighbors = 12
	// MinGroupSize is the fewest points that a border can set apart.
	MinGroupSize = 10
)

// Field is a set of distinct points, with what the tests need to know of their surroundings.
type Field struct {
	points kernel.Matrix
	// weights say how many points each one counts as, in the size of a group.
	weights []float64
	// nearest lists each point's searchedNeighbors.
	nearest [][]neighbors.Neighbor
	// links joins each point to its nearest. gabriel is sparser, but reaches across every gap.
	links   []edge
	gabriel []edge
	// adjacent lists the points to which either graph joins a point.
	adjacent [][]int
	// inverseDimensions hold each point's estimate of 1 over the intrinsic dimension.
	inverseDimensions []float64
}

// Survey finds the neighbours of at least one point. A weight is 1, or more for a point that stands for
// many rows.
func Survey(ctx context.Context, points kernel.Matrix, weights []float64, threads int) (*Field, error) {
	nearest, err := neighbors.Find(ctx, points, searchedNeighbors, threads)
	if err != nil {
		return nil, err
	}
	gabriel, err := gabrielGraph(ctx, points, nearest, threads)
	if err != nil {
		return nil, err
	}
	linked := neighbors.First(nearest, Neighbors)
	links := neighbors.Edges(linked)
	return &Field{
		points:            points,
		weights:           weights,
		nearest:           nearest,
		links:             withLogLengths(links),
		gabriel:           withLogLengths(gabriel),
		adjacent:          neighbors.Adjacency(points.Rows, slices.Concat(links, gabriel)),
		inverseDimensions: inverseDimensions(linked),
	}, nil
}

// Nearest returns each point's k nearest others, or nil if the survey did not search so far.
func (f *Field) Nearest(k int) [][]neighbors.Neighbor {
	if k > searchedNeighbors {
		return nil
	}
	return neighbors.First(f.nearest, k)
}

// inverseDimensions uses that in m dimensions the k-th neighbour's distance grows as k^(1/m). So the mean
// of ln(rₖ/rⱼ) over the nearer neighbours j estimates 1/m (Levina and Bickel, "Maximum likelihood
// estimation of intrinsic dimension", 2004).
func inverseDimensions(nearest [][]neighbors.Neighbor) []float64 {
	inverses := make([]float64, len(nearest))
	for i, radius := range neighbors.Radii(nearest, Neighbors) {
		nearer := nearest[i][:max(len(nearest[i])-1, 0)]
		for _, n := range nearer {
			inverses[i] += math.Log(radius/max(n.Distance, neighbors.Shortest)) / float64(len(nearer))
		}
	}
	return inverses
}

// Dimension estimates the intrinsic dimension of the points: 1 along curves, 2 on a surface, and so on.
func (f *Field) Dimension() float64 {
	sum := 0.0
	for _, inverse := range f.inverseDimensions {
		sum += inverse
	}
	return f.dimension(sum, f.points.Rows)
}

// dimension pools the estimates of some points.
func (f *Field) dimension(sumOfInverses float64, points int) float64 {
	return min(max(float64(points)/sumOfInverses, 1), float64(f.points.Cols))
}

// Renumber replaces labels by 0, 1, ... in the order of their first appearance, and returns their count.
func Renumber[T int | int32](labels []T) int {
	numbers := map[T]T{}
	for i, label := range labels {
		if _, seen := numbers[label]; !seen {
			numbers[label] = T(len(numbers))
		}
		labels[i] = numbers[label]
	}
	return len(numbers)
}
