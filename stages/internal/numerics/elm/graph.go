package elm

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
)

// Graph is a neighbour graph with a weight for each edge.
type Graph struct {
	Edges   []neighbors.Edge
	Weights []float64
}

// NewGraph links two points if either is among the other's nearest. The weights are left at 0.
func NewGraph(nearest [][]neighbors.Neighbor) Graph {
	edges := neighbors.Edges(nearest)
	return Graph{Edges: edges, Weights: make([]float64, len(edges))}
}

// Degrees returns the sum of the weights at each of that many points.
func (g Graph) Degrees(points int) []float64 {
	degrees := make([]float64, points)
	for i, e := range g.Edges {
		degrees[e.A] += g.Weights[i]
		degrees[e.B] += g.Weights[i]
	}
	return degrees
}

// Roughness returns HᵀLH, where L is the graph's Laplacian. For output weights v, vᵀHᵀLHv is the
// weighted sum of the squared differences of Hv along the edges.
func (g Graph) Roughness(h *mat.Dense) *mat.Dense {
	rows, nodes := h.Dims()
	incident := make([][]int, rows)
	for i, e := range g.Edges {
		incident[e.A] = append(incident[e.A], i)
		incident[e.B] = append(incident[e.B], i)
	}

	// A row of LH is finished before the next is begun, so that it stays in the cache.
	lh := mat.NewDense(rows, nodes, nil)
	for point, degree := range g.Degrees(rows) {
		row := floats.ScaleTo(lh.RawRowView(point), degree, h.RawRowView(point))
		for _, i := range incident[point] {
			other := g.Edges[i].A + g.Edges[i].B - point
			floats.AddScaled(row, -g.Weights[i], h.RawRowView(other))
		}
	}
	return kernel.SymmetricProduct(h, lh)
}
