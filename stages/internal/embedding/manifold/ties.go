package manifold

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/internal/radix"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/density"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
)

const (
	// A tied value's step reaches as far as it takes to meet stepShare as many rows as share the value. So the
	// step of a count is 1, whatever rare values lie between.
	stepShare = 0.25
	// dominantRatio is how many times as wide as any other a column must be for its steps to count as gaps.
	// The user meant such a column to decide.
	dominantRatio = 2
)

// ditherOf returns the deviation of the noise that spreads each value over its step, with a row for each column of x. It is
// half the step, since two equal Gaussians two deviations apart are the farthest that still have no valley between them.
func ditherOf(ctx context.Context, x kernel.Matrix, spreads []float64, threads int) (kernel.Matrix, error) {
	// Copies of a whole row tie in every column, however finely it was measured. So only ties between
	// different rows count, unless there is no other column in which to differ.
	dither := transposed(x)
	different := dither
	if distinct := x.DistinctRows(); x.Cols > 1 && len(distinct) < x.Rows {
		different = transposed(x.Take(distinct))
	}
	steps := make([]map[uint32]float64, x.Cols)
	modes := make([]mode, x.Cols)
	err := parallel.Each(ctx, threads, x.Cols, func(_, j int) {
		values := widen(different.Row(j))
		var commonest float64
		steps[j], commonest = findSteps(values)
		if len(steps[j]) > 0 && spreads[j] > 0 {
			modes[j] = newMode(values, commonest)
		}
	})
	if err != nil {
		return dither, err
	}

	// Each value now gives way to its deviation.
	runnerUp := slices.Sorted(slices.Values(spreads))[max(x.Cols-2, 0)]
	return dither, parallel.Each(ctx, threads, x.Cols, func(_, j int) {
		column := dither.Row(j)
		if modes[j].rows == nil || runnerUp > 0 && spreads[j] > dominantRatio*runnerUp {
			clear(column)
			return
		}
		steps[j][keyOf(modes[j].value)] *= math.Sqrt(1 - sharedWithTwo(modes, j))
		for i, v := range column {
			column[i] = float32(steps[j][keyOf(float64(v))] / 2)
		}
	})
}

// keyOf stands for a point's coordinate in a map, which is much faster for integers than for floats.
func keyOf(v float64) uint32 { return math.Float32bits(float32(v) + 0) } // adding 0 makes -0 equal 0

// findSteps returns the step of each value that occurs more than once, and the commonest of those.
func findSteps(values []float64) (steps map[uint32]float64, commonest float64) {
	sorted := radix.Sorted(values)
	steps = map[uint32]float64{}
	// A fill or a floor may stand for any other value, so its step is as wide as the column.
	fillStep := 2 * stat.PopStdDev(values, nil)
	most := 1
	nextMost := 1
	for from, to := 0, 0; from < len(sorted); from = to {
		for to < len(sorted) && sorted[to] == sorted[from] {
			to++
		}
		if to-from > 1 {
			step, passed := reach(sorted, from, to)
			if passed >= density.MinGroupSize { // it is as common as so many others together
				step = max(step, fillStep)
			}
			steps[keyOf(sorted[from])] = step
		}
		nextMost = max(nextMost, min(to-from, most))
		if to-from > most {
			commonest = sorted[from]
			most = to - from
		}
	}
	// Among measurements that hardly ever repeat, even a few equal values are a fill.
	if most >= density.MinGroupSize*nextMost && nextMost < density.MinGroupSize && len(values) > 2*most {
		steps[keyOf(commonest)] = max(steps[keyOf(commonest)], fillStep)
	}
	return steps, commonest
}

// reach widens the run of equal values in sorted[from:to] by the nearest others, and returns the distance to the
// last, and about how many distinct values they have. If the others run out, the square of the distance counts in
// proportion, so a rare flag blurs its many zeros little.
func reach(sorted []float64, from, to int) (distance float64, values int) {
	value := sorted[from]
	wanted := math.Ceil(stepShare * float64(to-from))
	met := 0.0
	for ; met < wanted && to-from < len(sorted); met++ {
		before := distance
		if to == len(sorted) || from > 0 && value-sorted[from-1] < sorted[to]-value {
			from--
			distance = value - sorted[from]
		} else {
			distance = sorted[to] - value
			to++
		}
		if distance > before {
			values++
		}
	}
	return distance * math.Sqrt(met/wanted), values
}

// withNoise adds normal noise of the given deviation to each value.
func withNoise(x, deviations kernel.Matrix, random *rand.Rand) kernel.Matrix {
	noisy := x.Clone()
	for cell, deviation := range deviations.Data {
		if deviation > 0 {
			noisy.Data[cell] += float32(random.NormFloat64()) * deviation
		}
	}
	return noisy
}
