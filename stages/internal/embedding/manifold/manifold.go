// Package manifold fits the default embedding. It has three kinds of coordinates:
//
//   - Spectral ones: the functions of a Gaussian hidden layer that vary least along a neighbour graph.
//   - The part coordinate, which numbers the groups: the regions with thinner ground between them than within them.
//   - Linear ones: the principal components of the input.
//
// The steps, in order:
//
//  1. Clamp the columns' tails (columns.go), and reduce to at most 64 principal axes (axes.go).
//  2. Dither a copy of the rows, so that tied values leave no gaps (ties.go, modes.go).
//  3. Whiten by the differences between neighbours (whiten.go).
//  4. Find the groups of the dithered rows (groups.go, and the package density).
//  5. Place the hidden nodes (nodes.go), and teach the network the groups by ridge regression.
//  6. Link neighbours within each group (graph.go), and solve HᵀLH v = γ HᵀDH v (solve.go). This is the
//     unsupervised ELM of the BELMKN paper, with the degrees D of a normalised cut.
//
// The dither only decides where the boundaries are. The network maps rows as they were recorded.
//
// With n rows of d columns and m nodes, a fit costs O(n²·min(d, 64) + n·d + n·m² + m³).
package manifold

import (
	"cmp"
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/stages/internal/embedding"
	"github.com/elmpipe/elmpipe/stages/internal/embedding/viewfit"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/density"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/elm"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/linalg"
)

const (
	// SampleRows is how many rows a fit needs at most. Its cost grows with their square.
	SampleRows = 3000

	defaultNodes = 256
	defaultDims  = 16
	// The ridges keep the equations solvable. They are shares of a node's mean squared activations.
	ridge      = 1e-6
	groupRidge = 1e-4
)

// Options tune a fit, and zeros mean the defaults. Threads never change its result.
type Options struct {
	// Nodes is the most hidden nodes.
	Nodes int
	// Dims is the most coordinates before the linear ones.
	Dims      int
	Neighbors int
	Seed      uint64
	Threads   int
}

// Input is a sample of finite points, and what a pass over all rows added to it.
type Input struct {
	// Points has at least one row.
	Points kernel.Matrix
	// Remote holds some rows of each small group that lies far from the Points.
	Remote []kernel.Matrix
}

// Fit returns the embedding, and the hint that tells later stages how to read it.
func Fit(ctx context.Context, in Input, o Options) (*embedding.Network, *viewfit.Hint, error) {
	o.Nodes = cmp.Or(o.Nodes, defaultNodes)
	o.Dims = cmp.Or(o.Dims, defaultDims)
	o.Neighbors = cmp.Or(o.Neighbors, density.Neighbors)
	o.Threads = max(o.Threads, 1)
	random := rand.New(rand.NewPCG(o.Seed, 2))

	frame, rows, err := fitFrame(ctx, in, random, o.Threads)
	if err != nil {
		return nil, nil, err
	}

	// Much of each step runs on one thread, so steps that do not depend on each other run side by side.
	network := &embedding.Network{Frame: frame, Linear: frame.LinearAxes.Rows}
	var found *groups
	var activations *mat.Dense
	err = parallel.Steps(o.Threads, func() (err error) {
		found, err = findGroups(ctx, rows, o.Threads)
		return err
	}, func() (err error) {
		network.Hidden, err = placeNodes(ctx, rows.recorded, o, random)
		if err == nil {
			activations = network.Hidden.Activations(rows.recorded)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}

	var hint *viewfit.Hint
	var spectral, scores kernel.Matrix
	err = parallel.Steps(o.Threads, func() (err error) {
		spectral, hint, err = learnSpectrum(ctx, activations, rows, found, network.Linear, o)
		return err
	}, func() (err error) {
		scores, err = learnParts(activations, found)
		return err
	})
	output := stack(spectral, scores)
	elm.ZeroNegligible(output)
	network.Output = &output
	network.Parts = found.Parts
	return network, hint, err
}

// learnSpectrum returns the output weights of the spectral coordinates, as rows, and their hint.
func learnSpectrum(ctx context.Context, activations *mat.Dense, rows *sample, found *groups, linear int, o Options) (kernel.Matrix, *viewfit.Hint, error) {
	graph, err := link(ctx, rows, found, o)
	if err != nil {
		return kernel.Matrix{}, nil, err
	}
	gamma, vectors, err := solve(takeRows(activations, found.kept), graph, o.Dims)
	if err != nil {
		return kernel.Matrix{}, nil, err
	}
	hint := viewfit.NewHint(gamma, min(o.Dims, len(gamma)), linear, found.Structure)
	return weighOutputs(vectors, hint.Weights), hint, nil
}

// weighOutputs returns a row for each weight: that column of vectors, times the weight.
func weighOutputs(vectors *mat.Dense, weights []float32) kernel.Matrix {
	nodes, _ := vectors.Dims()
	output := kernel.NewMatrix(len(weights), nodes)
	for c, weight := range weights {
		for node := range nodes {
			output.Row(c)[node] = weight * float32(vectors.At(node, c))
		}
	}
	return output
}

// learnParts returns the output weights that score each part, as rows.
func learnParts(activations *mat.Dense, found *groups) (kernel.Matrix, error) {
	if found.Parts == 0 {
		return kernel.Matrix{}, nil
	}
	_, nodes := activations.Dims()
	norm := mat.Norm(activations, 2)
	weights, err := elm.Classify(activations, found.ofRow, found.Parts, groupRidge*norm*norm/float64(nodes))
	if err != nil {
		return kernel.Matrix{}, err
	}
	return linalg.Narrow(weights.T()), nil
}

func takeRows(m *mat.Dense, rows []int) *mat.Dense {
	_, cols := m.Dims()
	taken := mat.NewDense(len(rows), cols, nil)
	for place, i := range rows {
		taken.SetRow(place, m.RawRowView(i))
	}
	return taken
}
