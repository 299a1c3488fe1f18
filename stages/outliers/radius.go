package outliers

import (
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/internal/radix"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
)

const (
	// pointRadius is the radius in a sample whose rows are all equal, which gives no scale of its own.
	pointRadius = 1e-6
	// Points are copies if they lie within a fraction of the sample's spread: floatNoise, about what a float32
	// resolves, or roundingNoise if they repeat a few values, as one value does that was rounded in several ways.
	floatNoise    = 1e-6
	roundingNoise = 1e-3
)

// radius returns a point's k-distance, given its squared distances to all points.
//
// A point with k copies has a k-distance of next to 0 and so a huge density, beside which every other row
// would be an outlier. Counts, ratings and prices are full of such points. Their radius is instead the distance
// to the nearest point that differs, which is the finest scale that the data has there.
func radius(selector *neighbors.Selector, squares []float32, k int, spread float64) float32 {
	nearest := nearestOthers(selector, squares, k)
	last := nearest[k-1].Value
	noise := floatNoise * spread
	if distinct := slices.CompactFunc(nearest, func(a, b neighbors.Ranked) bool { return a.Value == b.Value }); 2*len(distinct) < k {
		noise = roundingNoise * spread
	}
	squaredNoise := float32(noise * noise)
	if last > squaredNoise {
		return root(last)
	}
	least := float32(0)
	for _, square := range squares {
		if square > squaredNoise && (least == 0 || square < least) {
			least = square
		}
	}
	if least == 0 {
		return pointRadius
	}
	return root(least)
}

// spreadOf is the median distance of the distinct points from their median in each coordinate. Neither wild
// values nor copies move it.
func spreadOf(points kernel.Matrix) float64 {
	distinct := make([][]float32, points.Rows)
	for i := range distinct {
		distinct[i] = points.Row(i)
	}
	slices.SortFunc(distinct, slices.Compare)
	distinct = slices.CompactFunc(distinct, slices.Equal)

	squares := make([]float64, len(distinct))
	values := make([]float64, len(distinct))
	for c := range points.Cols {
		for i, point := range distinct {
			values[i] = float64(point[c])
		}
		center := lowerMedian(values)
		for i, point := range distinct {
			offset := float64(point[c]) - center
			squares[i] += float64(offset * offset)
		}
	}
	return math.Sqrt(lowerMedian(squares))
}

// lowerMedian sorts the values.
func lowerMedian(values []float64) float64 {
	radix.Sort(values)
	return values[(len(values)-1)/2]
}
