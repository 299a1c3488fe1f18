package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNearestOfFewGivesWhatNearestDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	// Small whole numbers make ties, and the huge ones infinite distances.
	values := []float32{0, 1, 2, 0.1, -3e20}
	draw := func(rows, cols int) Matrix {
		m := NewMatrix(rows, cols)
		for i := range m.Data {
			m.Data[i] = values[random.IntN(len(values))]
		}
		return m
	}
	for count := 1; count <= Panel; count++ {
		x := draw(1+random.IntN(700), 1+random.IntN(5))
		targets := draw(count, x.Cols)
		packed := Pack(x)
		wantIndex, index := make([]int32, x.Rows), make([]int32, packed.Stride())
		wantDistance, distance := make([]float32, x.Rows), make([]float32, packed.Stride())
		Nearest(SquaredEuclidean, x, Pack(targets), wantIndex, wantDistance)
		NearestOfFew(SquaredEuclidean, packed, targets, index, distance)
		if !slices.Equal(index[:x.Rows], wantIndex) || !slices.Equal(distance[:x.Rows], wantDistance) {
			t.Errorf("%d rows of %d columns and %d targets: the results differ", x.Rows, x.Cols, count)
		}
	}
}
