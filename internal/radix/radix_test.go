package radix

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortAgreesWithAComparisonSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	extremes := []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.SmallestNonzeroFloat64, -math.SmallestNonzeroFloat64, -math.MaxFloat64, 1}
	for name, draw := range map[string]func() float64{
		"normal":       random.NormFloat64,
		"counts":       func() float64 { return float64(random.IntN(7) - 3) },
		"large offset": func() float64 { return -1.7e9 + 3000*random.Float64() },
		"any size":     func() float64 { return math.Ldexp(random.NormFloat64(), random.IntN(2000)-1000) },
		"extremes":     func() float64 { return extremes[random.IntN(len(extremes))] },
	} {
		for _, size := range []int{0, minValues - 1, minValues, 5000} {
			values := make([]float64, size)
			for i := range values {
				values[i] = draw()
			}
			if !slices.Equal(Sorted(values), slices.Sorted(slices.Values(values))) {
				t.Errorf("%s: %d values are out of order", name, size)
			}
		}
	}
}
