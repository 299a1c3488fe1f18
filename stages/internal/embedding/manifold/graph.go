package manifold

import (
	"context"
	"math"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/elm"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
)

// An edge weighs exp(-edgeDecay) if it is as long as the radius of the neighbourhood at its denser end. Only the
// very nearest then count along a curve, and a sparse fringe does not bridge two clusters.
const edgeDecay = 4

// link returns the neighbour graph of the kept rows. No edge joins two groups, so the first spectral
// coordinates tell the groups apart, and the later ones cut them up.
func link(ctx context.Context, rows *sample, found *groups, o Options) (elm.Graph, error) {
	nearest := found.field.Nearest(o.Neighbors)
	if len(nearest) < len(found.kept) { // the search for groups left out some rows, or did not go so far
		var err error
		nearest, err = neighbors.Find(ctx, rows.dithered.Take(found.kept), o.Neighbors, o.Threads)
		if err != nil {
			return elm.Graph{}, err
		}
	}
	graph := elm.NewGraph(nearest)
	radii := neighbors.Radii(nearest, o.Neighbors)
	for i, e := range graph.Edges {
		if found.ofRow[found.kept[e.A]] == found.ofRow[found.kept[e.B]] {
			length := e.Length / min(radii[e.A], radii[e.B])
			// The ridge keeps an outlier attached, so that it claims no coordinate of its own.
			graph.Weights[i] = math.Exp(-edgeDecay*length*length) + ridge
		}
	}
	return graph, nil
}
