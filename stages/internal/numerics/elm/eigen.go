package elm

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/linalg"
)

// ErrUnsolvable says that a factorisation failed.
var ErrUnsolvable = errors.New("the embedding's equations are numerically singular; run normalize first, or lower --lambda if the method has one")

// Smoothest solves A v = γ B v for symmetric A and B, of which A is positive definite and B may be singular. It
// returns the γ, rising, and as columns the vectors of the first count of them, scaled so that vᵀBv = 1. Directions
// in B's null space have no γ, so there may be fewer, or none.
func Smoothest(a, b *mat.Dense, count int) (gamma []float64, vectors *mat.Dense, err error) {
	const nullSpace = 1e-13 // of the largest 1/γ

	// With A = UᵀU, the largest eigenvalues of U⁻ᵀBU⁻¹ are the wanted 1/γ.
	u, ok := lapack64.Potrf(linalg.Symmetric(mat.DenseCopyOf(a)).RawSymmetric())
	if !ok {
		return nil, nil, ErrUnsolvable
	}
	reduced := mat.DenseCopyOf(b)
	blas64.Trsm(blas.Left, blas.Trans, 1, u, reduced.RawMatrix())
	reduced = mat.DenseCopyOf(reduced.T())
	blas64.Trsm(blas.Left, blas.Trans, 1, u, reduced.RawMatrix())
	values, leading, ok := linalg.LeadingEigen(reduced, count)
	if !ok {
		return nil, nil, ErrUnsolvable
	}
	for _, value := range values {
		if value > max(0, nullSpace*values[0]) {
			gamma = append(gamma, 1/value)
		}
	}
	if gamma == nil {
		return nil, nil, nil
	}
	vectors = mat.NewDense(len(values), min(count, len(gamma)), nil)
	vectors.Apply(func(i, c int, _ float64) float64 { return math.Sqrt(gamma[c]) * leading.At(i, c) }, vectors)
	blas64.Trsm(blas.Left, blas.NoTrans, 1, u, vectors.RawMatrix())
	fixSigns(vectors)
	return gamma, vectors, nil
}

// fixSigns makes each column's largest entry positive, since an eigenvector's sign is arbitrary.
func fixSigns(vectors *mat.Dense) {
	_, count := vectors.Dims()
	for c := range count {
		if column := vectors.ColView(c).(*mat.VecDense); -mat.Min(column) > mat.Max(column) {
			column.ScaleVec(-1, column)
		}
	}
}
