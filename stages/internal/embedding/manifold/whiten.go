package manifold

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/density"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/elm"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/linalg"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
)

const (
	// Each round finds truer neighbours than the one before.
	whiteningRounds = 3
	// Shrinkage, a share of the mean variance between neighbours, limits how far a direction is stretched.
	shrinkage = 0.5
	// A column is narrow if its deviation is under this share of the widest.
	narrowShare = 0.4
)

// whiten returns axes, as rows, that stretch the directions in which neighbours differ least. What varies between
// clusters then outweighs what varies within them, and idle columns count little. Each direction is divided by
// the variance between neighbours, not by its root, since neighbours understate how much the directions differ.
//
// deviations holds the noise that counts as a further difference between neighbours. Without it, a flag on which
// neighbours agree exactly would be stretched most of all.
//
// Along the axes the points have a total variance of 1.
func whiten(ctx context.Context, points kernel.Matrix, deviations []float64, basis *mat.Dense, threads int) (kernel.Matrix, error) {
	reduced := linalg.Project(points.Take(points.DistinctRows()), linalg.Narrow(basis))
	noise := noiseIn(basis, deviations)
	wide := linalg.Widen(reduced)
	whitened := reduced
	axes := mat.NewDense(reduced.Cols, reduced.Cols, nil)
	linalg.AddToDiagonal(axes, 1)
	// The fewer the axes, the less a further round can find.
	for range min(whiteningRounds, reduced.Cols-1) {
		nearest, err := neighbors.Find(ctx, whitened, density.Neighbors, threads)
		if err != nil {
			return kernel.Matrix{}, err
		}
		covariance := neighborCovariance(wide, nearest)
		covariance.Add(covariance, noise)
		meanVariance := mat.Trace(covariance) / float64(reduced.Cols)
		linalg.AddToDiagonal(covariance, cmp.Or(shrinkage*meanVariance, 1))

		var variances []float64
		variances, axes, err = principalAxes(covariance)
		if err != nil {
			return kernel.Matrix{}, err
		}
		for a, variance := range variances {
			floats.Scale(1/variance, axes.RawRowView(a))
		}
		whitened = linalg.Project(reduced, linalg.Narrow(axes))
	}

	radius := mat.Norm(linalg.Widen(whitened), 2) / math.Sqrt(float64(whitened.Rows))
	axes.Scale(1/cmp.Or(radius, 1), axes)
	return linalg.Narrow(product(axes, basis)), nil
}

// noiseOf returns the deviation of the error that whitening must assume in each column. That is its dither, or
// more if the column is narrow: the user meant it to count little, and whitening would undo that.
func noiseOf(dither kernel.Matrix, spreads []float64) []float64 {
	widest := slices.Max(spreads)
	deviations := make([]float64, dither.Rows)
	for j, spread := range spreads {
		deviations[j] = floats.Norm(widen(dither.Row(j)), 2) / math.Sqrt(float64(dither.Cols))
		if spread > 0 {
			deviations[j] = max(deviations[j], narrowShare*widest-spread)
		}
	}
	return deviations
}

// noiseIn returns the covariance, in the basis, of independent errors in the columns.
func noiseIn(basis *mat.Dense, deviations []float64) *mat.Dense {
	errors := mat.DenseCopyOf(basis.T())
	for j, deviation := range deviations {
		floats.Scale(deviation, errors.RawRowView(j))
	}
	return kernel.TransposedProduct(errors, errors)
}

// neighborCovariance is half the covariance of the differences between the points and their neighbours.
func neighborCovariance(x *mat.Dense, nearest [][]neighbors.Neighbor) *mat.Dense {
	graph := elm.NewGraph(nearest)
	for i := range graph.Weights {
		graph.Weights[i] = 0.5 / float64(len(graph.Edges))
	}
	return graph.Roughness(x)
}
