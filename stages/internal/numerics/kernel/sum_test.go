package kernel

import "testing"

func TestSumCountsEachValueOnce(t *testing.T) {
	for _, n := range []int{0, 3, 255, 256, 257, 4000, 70_001} {
		x := make([]float32, n)
		for i := range x {
			x[i] = float32(i + 1)
		}
		if got, want := Sum(x), float64(n)*float64(n+1)/2; got != want {
			t.Errorf("1 to %d add up to %v, want %v", n, got, want)
		}
	}
}
