package manifold

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/elmpipe/elmpipe/internal/radix"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
)

const (
	// tailShare of the values at each end of a column do not count toward its range. It is well under
	// the share of the smallest cluster that a sample shows.
	tailShare = 0.008
	// Values are clamped this share of the range beyond it.
	margin = 0.5
)

// column describes one feature of the sample.
type column struct {
	low  float64
	high float64
	// mean and deviation are those of the clamped values.
	mean      float64
	deviation float64
}

func columnOf(x kernel.Matrix, j int) []float64 {
	values := make([]float64, x.Rows)
	for i := range values {
		values[i] = float64(x.Row(i)[j])
	}
	return values
}

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}

// describe overwrites the values. It bounds them twice: by their own range, and by that of the distinct
// values, in which a much-repeated code such as -999 is just one wild value.
func describe(values []float64) column {
	radix.Sort(values)
	if values[0] == values[len(values)-1] {
		return column{low: values[0], high: values[0], mean: values[0]}
	}
	var c column
	c.low, c.high = bounds(values)
	distinctLow, distinctHigh := bounds(slices.Compact(slices.Clone(values)))
	c.low = max(c.low, distinctLow)
	c.high = min(c.high, distinctHigh)
	for i, v := range values {
		values[i] = min(max(v, c.low), c.high)
	}
	c.mean, c.deviation = stat.PopMeanStdDev(values, nil)
	return c
}

func bounds(sorted []float64) (low, high float64) {
	last := len(sorted) - 1
	tail := int(math.Round(tailShare * float64(len(sorted))))
	if sorted[tail] == sorted[last-tail] {
		tail = 0 // a rare flag is all tail
	}
	beyond := margin * (sorted[last-tail] - sorted[tail])
	return sorted[tail] - beyond, sorted[last-tail] + beyond
}
