package outliers

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// A reference starts from keptRows rows. The model carries it, so for wide rows it is cut to
	// keptValues, but not below fewestKeptRows.
	keptRows       = 5000
	keptValues     = 1 << 19
	fewestKeptRows = 64

	// A row lies in a group that the reference all but missed if its neighbours in the sample are this many
	// times closer than those in the reference. Ten times the rows on an even plane bring them √10 closer.
	tightness = 4
)

// keptSize is the number of the sample's rows that a reference starts from.
func keptSize(sample kernel.Matrix) int {
	return min(sample.Rows, keptRows, max(keptValues/sample.Cols, fewestKeptRows))
}

// chooseReference fits a reference to a random part of the sample, which keeps scoring cheap. A small group
// has too few rows there to vouch for each other, so the rest of its rows in the sample then join them.
func chooseReference(ctx context.Context, in *stage.Input, sample kernel.Matrix, k int) (*reference, error) {
	order := rand.New(rand.NewPCG(in.Seed, 0)).Perm(sample.Rows)
	kept := slices.Sorted(slices.Values(order[:keptSize(sample)]))
	r, err := fitReference(ctx, sample.Take(kept), k, in.Threads)
	if err != nil || len(kept) == sample.Rows {
		return r, err
	}

	grouped, err := r.smallGroups(ctx, sample, in.Threads)
	if err != nil || len(grouped) == 0 {
		return r, err
	}
	kept = append(kept, grouped...)
	slices.Sort(kept)
	return fitReference(ctx, sample.Take(slices.Compact(kept)), k, in.Threads)
}

// smallGroups returns the rows of the sample that lie where the reference is thinnest, and yet in tight,
// separate groups of more than Neighbors. It returns no more rows than the reference has.
func (r *reference) smallGroups(ctx context.Context, sample kernel.Matrix, threads int) ([]int, error) {
	reaches := make([]float64, sample.Rows)
	err := neighbors.EachRow(ctx, kernel.SquaredEuclidean, sample, r.Points, threads, func(i int, squares []float32, selector *neighbors.Selector) {
		reaches[i] = r.reach(nearestOthers(selector, squares, r.Neighbors))
	})
	if err != nil {
		return nil, err
	}

	sparsest := highest(reaches, r.Points.Rows)
	inGroup := make([]bool, len(sparsest))
	err = neighbors.EachRow(ctx, kernel.SquaredEuclidean, sample.Take(sparsest), sample, threads, func(i int, squares []float32, selector *neighbors.Selector) {
		last := nearestOthers(selector, squares, r.Neighbors)[r.Neighbors-1]
		isTight := tightness*float64(root(last.Value)) < reaches[sparsest[i]]
		inGroup[i] = isTight && isCutOff(squares, last.Value)
	})
	var grouped []int
	for i, row := range sparsest {
		if inGroup[i] {
			grouped = append(grouped, row)
		}
	}
	return grouped, err
}

// isCutOff reports whether few rows lie from two to four radii away, given the squares of their distances
// and of the radius. On even ground that ring holds at least as many rows as lie inside it. A patch of such
// ground must not join the reference, since the rows around it would then look thin.
func isCutOff(squares []float32, squaredRadius float32) bool {
	var inside, ring int
	for _, square := range squares {
		switch {
		case square <= 4*squaredRadius:
			inside++
		case square <= 16*squaredRadius:
			ring++
		}
	}
	return 4*ring < inside
}

// highest returns the places of that many of the highest values.
func highest(values []float64, count int) []int {
	places := make([]int, len(values))
	for i := range places {
		places[i] = i
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return places[:count]
}
