package manifold

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/elmpipe/elmpipe/stages/internal/embedding/viewfit"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/elm"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/linalg"
)

// solve finds the smallest γ, as many as a hint needs, and the output weights v of the first count, in
// HᵀLH v = γ HᵀDH v, where each Hv has mean 0 and variance 1 under the degrees D.
// It overwrites h, which has a row for each point of the graph.
func solve(h *mat.Dense, graph elm.Graph, count int) (gamma []float64, vectors *mat.Dense, err error) {
	points, nodes := h.Dims()
	degrees := graph.Degrees(points)
	volume := floats.Sum(degrees)
	roughness := graph.Roughness(h)

	mean := make([]float64, nodes)
	for i, degree := range degrees {
		floats.AddScaled(mean, degree/volume, h.RawRowView(i))
	}
	for i, degree := range degrees {
		floats.Sub(h.RawRowView(i), mean)
		floats.Scale(math.Sqrt(degree), h.RawRowView(i))
	}
	spread := kernel.TransposedProduct(h, h)
	if nodes == 1 || !(mat.Trace(spread) > 0) {
		return []float64{1}, mat.NewDense(nodes, 1, nil), nil // nothing varies
	}

	linalg.AddToDiagonal(roughness, ridge*mat.Trace(spread)/float64(nodes))
	gamma, vectors, err = elm.Smoothest(roughness, spread, min(count, nodes-1))
	if err != nil {
		return nil, nil, err
	}
	if gamma == nil {
		return nil, nil, elm.ErrUnsolvable
	}
	gamma = gamma[:min(len(gamma), max(viewfit.MaxChosenK, count+1), nodes-1)]
	for c := range min(count, len(gamma)) {
		column := mat.Col(nil, c, vectors)
		// A row's activations sum to 1, so subtracting a constant from the weights centres Hv.
		floats.AddConst(-floats.Dot(mean, column), column)
		floats.Scale(math.Sqrt(volume), column)
		vectors.SetCol(c, column)
	}
	return gamma, vectors, nil
}
