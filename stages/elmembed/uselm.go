package elmembed

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/elm"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/linalg"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	defaultNeighbors = 10
	uselmDims        = 3
	uselmLambda      = 1
)

// fitUSELM is the unsupervised ELM of the BELMKN paper: solve (I + λHᵀLH)v = γHᵀHv, drop the smallest
// γ, and keep the next vectors, each scaled so that ‖Hv‖ = 1.
func (f *fitting) fitUSELM(ctx context.Context, m *model) error {
	dims := cmp.Or(f.Dims, uselmDims)
	if dims >= f.Hidden {
		return stage.Usagef("--dims %d needs more than %d hidden nodes; raise --hidden", dims, f.Hidden)
	}
	f.sample.Announce(f.in)
	nearest, err := neighbors.Find(ctx, f.sample.Points, cmp.Or(f.Neighbors, defaultNeighbors), f.in.Threads)
	if err != nil {
		return err
	}
	g := elm.NewGraph(nearest)
	weighByMeanLength(g)

	m.Hidden = f.sigmoidLayer()
	h := m.Hidden.Activations(f.sample.Points)
	penalty := g.Roughness(h)
	penalty.Scale(cmp.Or(f.Lambda, uselmLambda), penalty)
	linalg.AddToDiagonal(penalty, 1)
	gamma, vectors, err := elm.Smoothest(penalty, kernel.TransposedProduct(h, h), dims+1)
	switch {
	case err != nil:
		return err
	case len(gamma) < 2:
		return errors.New("the hidden layer gives every row the same activations, so there is nothing to embed; run normalize first, on at least two distinct rows")
	case len(gamma) <= dims:
		f.in.Cautionf("the rows span only %d of the %d coordinates asked for", len(gamma)-1, dims)
	}
	m.SetOutput(vectors.Slice(0, f.Hidden, 1, min(len(gamma), dims+1)))
	return nil
}

// weighByMeanLength gives the edges Gaussian weights, as wide as the mean edge is long.
func weighByMeanLength(g elm.Graph) {
	width := 0.0
	for _, e := range g.Edges {
		width += e.Length / float64(len(g.Edges))
	}
	for i, e := range g.Edges {
		ratio := e.Length / cmp.Or(width, 1)
		g.Weights[i] = math.Exp(-ratio * ratio / 2)
	}
}
