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
	rows, _ := h.Dims()
	incident := neighbors.ListsFor[link](rows, g.Edges)
	for i, e := range g.Edges {
		incident[e.A] = append(incident[e.A], link{h.RawRowView(e.B), g.Weights[i]})
		incident[e.B] = append(incident[e.B], link{h.RawRowView(e.A), g.Weights[i]})
	}

	degrees := g.Degrees(rows)
	return kernel.SymmetricProduct(h, func(rowOfLH []float64, point int) {
		floats.ScaleTo(rowOfLH, degrees[point], h.RawRowView(point))
		subtractAll(rowOfLH, incident[point])
	})
}

// link is the row of H at the other end of an edge, and the edge's weight.
type link struct {
	row    []float64
	weight float64
}

// subtractAll takes four rows at a time, which spares most of the loads and stores of dst.
func subtractAll(dst []float64, links []link) {
	for ; len(links) >= 4; links = links[4:] {
		a, b, c, d := links[0].row[:len(dst)], links[1].row[:len(dst)], links[2].row[:len(dst)], links[3].row[:len(dst)]
		p, q, r, s := links[0].weight, links[1].weight, links[2].weight, links[3].weight
		for j := range dst {
			dst[j] -= (p*a[j] + q*b[j]) + (r*c[j] + s*d[j])
		}
	}
	for _, l := range links {
		floats.AddScaled(dst, -l.weight, l.row)
	}
}
