package normalize

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/elmpipe/elmpipe/internal/radix"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// shapeRows is the size of the sample from which a column's shape is judged. It is enough to show a long tail.
	shapeRows = 20_000
	// minSkewness is the skewness above which a column may need a logarithm. An exponential
	// distribution, which does not, has 2.
	minSkewness = 3
	// maxRatingLevels is the most distinct values that a flag or a rating has.
	maxRatingLevels = 10

	// From leastLinear to mostLinear of the amounts lie where the logarithm is nearly a straight line.
	leastLinear = 0.01
	mostLinear  = 0.25
	// largestRatio of a value to its unit keeps the square of it finite.
	largestRatio = 1e150
	// Below the ratio nearZero, the faster formula would lose digits.
	nearZero = 0.01
)

// logarithm is asinh(v / unit): about v / unit near 0, and ln(2v / unit) far from it. A model of format
// version 1 or 2 has no unit, and its logarithm is sign(v)·ln(1 + |v|).
func logarithm(v, unit float64) float64 {
	if unit == 0 || stage.Missing(v) {
		return math.Copysign(math.Log1p(math.Abs(v)), v)
	}
	// This is math.Asinh, less the products that arm64 would fuse.
	x := min(math.Abs(v)/unit, largestRatio)
	square := float64(x * x)
	root := math.Sqrt(1 + square)
	if x < nearZero {
		return math.Copysign(math.Log1p(x+square/(1+root)), v)
	}
	return math.Copysign(math.Log(x+root), v)
}

// logUnit returns the unit of the logarithm of sorted values, or 0 if they are all 0.
//
// The straight part of the logarithm holds as large a share of the amounts as there are zeros, so that small
// amounts fill the way from the zeros to the rest. If both signs are common, it also holds half the values of
// the shorter side. A narrower one would thin the values out around 0, and so cut one group in two.
func logUnit(sorted []float64) float64 {
	var negative, positive []float64
	for _, v := range sorted {
		if v < 0 {
			negative = append(negative, -v)
		} else if v > 0 {
			positive = append(positive, v)
		}
	}
	sizes := slices.Concat(negative, positive)
	if len(sizes) == 0 {
		return 0
	}
	radix.Sort(sizes)

	zeros := 1 - float64(len(sizes))/float64(len(sorted))
	straight := interpolatedQuantile(sizes, min(max(zeros, leastLinear), mostLinear))
	if float64(min(len(negative), len(positive))) >= leastLinear*float64(len(sizes)) {
		straight = max(straight, min(interpolatedQuantile(negative, 0.5), interpolatedQuantile(positive, 0.5)))
	}
	return min(2*straight, math.MaxFloat64)
}

// logarithms returns the logarithm of each value, in the memory of dst.
func logarithms(dst, values []float64, unit float64) []float64 {
	dst = dst[:0]
	for _, v := range values {
		dst = append(dst, logarithm(v, unit))
	}
	return dst
}

// needsLogarithm reports whether sorted values, none of them wild, are very skewed, and their logarithm at
// most half as skewed. The second test fails for a tail that points towards zero. A flag or a rating can be
// very skewed, but a logarithm would not help it.
func needsLogarithm(sorted []float64) bool {
	if len(sorted) <= maxRatingLevels {
		return false
	}
	skewness := math.Abs(stat.Skew(sorted, nil))
	if !(skewness > minSkewness) { // a constant column's is NaN
		return false
	}
	logged := logarithms(nil, sorted, logUnit(sorted))
	isHalved := math.Abs(stat.Skew(logged, nil)) < skewness/2
	return isHalved && len(slices.Compact(logged)) > maxRatingLevels
}

// fitLogUnits sets the unit of each logged coordinate, from a sample.
func (m *model) fitLogUnits(in *stage.Input) error {
	if !slices.ContainsFunc(m.Columns, func(e encoder) bool { return e.Log }) {
		return nil
	}
	sample, _, err := in.Sample(m.inputs, featurespace.SampleSize(in, shapeRows))
	if err != nil {
		return err
	}
	reader := newValueReader(m)
	if err := reader.reset(sample); err != nil {
		return err
	}
	var unsettled []coordinate
	for _, at := range m.coordinates() {
		if !m.Columns[at.column].Log {
			continue
		}
		unit := logUnit(tame(presentSorted(reader.values(at))))
		m.scaleOf(at).Unit = unit
		if unit == 0 {
			unsettled = append(unsettled, at)
		}
	}
	return m.fitRareLogUnits(in, unsettled)
}

// fitRareLogUnits serves the coordinates whose sample had only zeros. Their unit comes from the smallest amount in all rows.
func (m *model) fitRareLogUnits(in *stage.Input, coordinates []coordinate) error {
	if coordinates == nil {
		return nil
	}
	smallest := make([]float64, len(coordinates))
	err := m.scan(in, func() valueVisitor {
		return func(reader *valueReader) func() {
			return func() {
				for i, at := range coordinates {
					for _, v := range reader.values(at) {
						if v != 0 && !stage.Missing(v) {
							smallest[i] = min(cmp.Or(smallest[i], math.MaxFloat64), math.Abs(v))
						}
					}
				}
			}
		}
	})
	for i, at := range coordinates {
		m.scaleOf(at).Unit = cmp.Or(smallest[i], 1)
	}
	return err
}
