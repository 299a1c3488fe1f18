package linalg

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"
)

// LeadingEigen returns all the eigenvalues of a symmetric matrix, falling, and as columns the unit eigenvectors of
// the first count. It overwrites m. gonum can only find every vector, which takes several times as long.
//
// It follows LAPACK's dsyevx: it reduces m to a tridiagonal T = QᵀMQ, finds T's eigenvalues, and finds each vector by
// inverse iteration (Golub and Van Loan, "Matrix Computations", section 8.4).
func LeadingEigen(m *mat.Dense, count int) (values []float64, vectors *mat.Dense, ok bool) {
	var lapack gonum.Implementation
	a := m.RawMatrix()
	n := a.Rows
	t := tridiagonal{diagonal: make([]float64, n), beside: make([]float64, n-1)}
	reflectors := make([]float64, n-1)
	lapack.Dsytd2(blas.Lower, n, a.Data, a.Stride, t.diagonal, t.beside, reflectors)

	values = slices.Clone(t.diagonal)
	if floats.HasNaN(values) || !lapack.Dsterf(n, values, slices.Clone(t.beside)) {
		return nil, nil, false
	}
	slices.Reverse(values)

	vectors = mat.DenseCopyOf(t.eigenvectors(values, min(count, n)).T())
	if v := vectors.RawMatrix(); n > 1 {
		lapack.Dorm2r(blas.Left, blas.NoTrans, n-1, v.Cols, n-1, a.Data[a.Stride:], a.Stride, reflectors, v.Data[v.Stride:], v.Stride, make([]float64, v.Cols))
	}
	return values, vectors, true
}

// tridiagonal is a symmetric tridiagonal matrix.
type tridiagonal struct{ diagonal, beside []float64 }

// eigenvectors returns, as rows, those of the first count eigenvalues.
func (t tridiagonal) eigenvectors(values []float64, count int) *mat.Dense {
	const iterations = 4
	roundoff := max(0x1p-52*floats.Norm(values, math.Inf(1)), 0x1p-500)
	random := rand.New(rand.NewPCG(0, 0))
	vectors := mat.NewDense(count, len(values), nil)
	for c := range count {
		vector := vectors.RawRowView(c)
		for i := range vector {
			vector[i] = random.Float64() - 0.5
		}
		for range iterations {
			t.solveShifted(vector, values[c], roundoff)
			// Equal eigenvalues would otherwise all lead to one vector.
			for earlier := range c {
				floats.AddScaled(vector, -floats.Dot(vector, vectors.RawRowView(earlier)), vectors.RawRowView(earlier))
			}
			floats.Scale(1/floats.Norm(vector, 2), vector)
		}
	}
	return vectors
}

// solveShifted replaces x by (T - shift·I)⁻¹x. If that matrix is exactly singular, it nudges the shift.
func (t tridiagonal) solveShifted(x []float64, shift, nudge float64) {
	for ; ; nudge *= 2 {
		diagonal := slices.Clone(t.diagonal)
		floats.AddConst(-(shift + nudge), diagonal)
		solution := slices.Clone(x)
		if (gonum.Implementation{}).Dgtsv(len(x), 1, slices.Clone(t.beside), diagonal, slices.Clone(t.beside), solution, 1) {
			copy(x, solution)
			return
		}
	}
}
