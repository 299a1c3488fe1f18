package manifold

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/elm"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/linalg"
)

const (
	// maxAxes bounds the cost of everything after the first projection, and drops the noise of wide rows.
	maxAxes         = 64
	powerIterations = 8
)

// principalBasis returns rows that keep the centred columns of x or, if there are more than maxAxes, project them
// on their principal subspace, found by power iteration.
func principalBasis(x kernel.Matrix, random *rand.Rand) *mat.Dense {
	basis := mat.NewDense(min(x.Cols, maxAxes), x.Cols, nil)
	if x.Cols <= maxAxes {
		linalg.AddToDiagonal(basis, 1)
		return basis
	}
	multiply := newGramProduct(x)
	basis.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, basis)
	for range powerIterations {
		basis = linalg.Widen(multiply(linalg.Narrow(basis)))
		linalg.Orthonormalize(basis)
	}
	return basis
}

// newGramProduct returns a function that multiplies rows by XᵀX. It forms that matrix only if doing so costs less than
// multiplying by its two factors in every iteration.
func newGramProduct(x kernel.Matrix) func(rows kernel.Matrix) kernel.Matrix {
	columns := transposed(x)
	if x.Cols > powerIterations*maxAxes {
		return func(rows kernel.Matrix) kernel.Matrix {
			return transposed(linalg.Project(columns, transposed(linalg.Project(x, rows))))
		}
	}
	gram := linalg.Project(columns, columns)
	return func(rows kernel.Matrix) kernel.Matrix { return linalg.Project(rows, gram) }
}

// principalAxes returns a covariance's eigenvalues, falling, and its eigenvectors as rows.
func principalAxes(covariance *mat.Dense) (variances []float64, axes *mat.Dense, err error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(linalg.Symmetric(covariance), true) {
		return nil, nil, elm.ErrUnsolvable
	}
	rising := eigen.RawValues()
	axes = mat.NewDense(len(rising), len(rising), nil)
	for a := range rising {
		variances = append(variances, rising[len(rising)-1-a])
		mat.Col(axes.RawRowView(a), len(rising)-1-a, eigen.RawQ())
	}
	return variances, axes, nil
}

func product(a, b *mat.Dense) *mat.Dense {
	return kernel.TransposedProduct(mat.DenseCopyOf(a.T()), b)
}

// transposed copies a few rows at a time, so that the lines of memory that it reads stay in the cache.
func transposed(x kernel.Matrix) kernel.Matrix {
	const tileRows = 16
	t := kernel.NewMatrix(x.Cols, x.Rows)
	for from := 0; from < x.Rows; from += tileRows {
		tile := x.Slice(from, min(from+tileRows, x.Rows))
		for j := range x.Cols {
			column := t.Row(j)[from:][:tile.Rows]
			for i := range column {
				column[i] = tile.Data[i*x.Cols+j]
			}
		}
	}
	return t
}
