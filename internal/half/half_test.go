package half

import (
	"math"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/float16"
)

func TestEveryNumberFollowsTheStandard(t *testing.T) {
	for bits := range 1 << 16 {
		exponent := bits >> 10 & 31
		fraction := float64(bits & 1023)
		want := math.Ldexp(1024+fraction, exponent-25)
		switch {
		case exponent == 0:
			want = math.Ldexp(fraction, -24)
		case exponent == 31 && fraction == 0:
			want = math.Inf(1)
		case exponent == 31:
			want = math.NaN()
		}
		want = math.Copysign(want, float64(1-2*(bits>>15)))
		got := float64(Float32(float16.FromBits(uint16(bits))))
		if math.Float64bits(got) != math.Float64bits(want) && (!math.IsNaN(got) || !math.IsNaN(want)) {
			t.Fatalf("%#04x gives %v, want %v", bits, got, want)
		}
	}
}
