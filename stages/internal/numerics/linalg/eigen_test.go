package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestLeadingEigenFindsOrthonormalVectorsEvenForEqualValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, want := range [][]float64{
		{3},
		{0, 0, 0},
		{5, 4, 3, 2, 1, -7},
		{1e6, 1e6, 1e6, 1e6 - 1e-7, 40, 40, 39, 1, 1, 0, 0, 0},
		slices.Concat(slices.Repeat([]float64{2}, 30), slices.Repeat([]float64{1}, 30)),
	} {
		n := len(want)
		rotation := mat.NewDense(n, n, nil)
		rotation.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, rotation)
		Orthonormalize(rotation)
		var rotated mat.Dense
		rotated.Product(rotation.T(), mat.NewDiagDense(n, want), rotation)

		for _, m := range []mat.Matrix{&rotated, mat.NewDiagDense(n, want)} {
			count := (2*n + 2) / 3
			tolerance := 1e-12 * max(floats.Norm(want, math.Inf(1)), 1)
			values, vectors, ok := LeadingEigen(mat.DenseCopyOf(m), count)
			if !ok || !floats.EqualApprox(values, want, tolerance) {
				t.Fatalf("the eigenvalues are %v, not %v", values, want)
			}
			var gram, diagonalized mat.Dense
			gram.Mul(vectors.T(), vectors)
			diagonalized.Product(vectors.T(), m, vectors)
			if !mat.EqualApprox(&gram, mat.NewDiagDense(count, slices.Repeat([]float64{1}, count)), 1e-10) {
				t.Errorf("%v: the vectors are not orthonormal", want)
			}
			if !mat.EqualApprox(&diagonalized, mat.NewDiagDense(count, want[:count]), tolerance) {
				t.Errorf("%v: the vectors are not eigenvectors", want)
			}
		}
	}
}
