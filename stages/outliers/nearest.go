package outliers

import (
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
)

const (
	// The reference is cut into cells of about this many points.
	cellPoints = 100
	// A cell keeps a list of its own only if that is at most 1/leastSaving of the reference.
	leastSaving = 4
	// slack covers the rounding of float32 distances.
	slack = 1.001
	// rowsPerStep keeps the distances that are being searched within a core's cache.
	rowsPerStep = 8
)

// nearestOthers returns a row's k nearest points, nearest first, given its squared distances to more than k.
//
// One point at distance 0 is taken for the row itself, and left out. A sampled row thus does not vouch
// for itself, and yet its score depends on nothing but its values.
func nearestOthers(selector *neighbors.Selector, squares []float32, k int) []neighbors.Ranked {
	best := selector.Smallest(squares, 0, k+1)
	if best[0].Value == 0 {
		return best[1:]
	}
	return best[:k]
}

// index spares comparing a row with the far parts of the reference, and changes no result.
//
// Each cell holds the points nearest to its pivot, and has the radius r. If k+1 points lie within s of the pivot, then
// a row within r of it has k+1 within r+s. So its neighbours lie within 2r+s of the pivot.
type index struct {
	pivots *kernel.Packed
	// cells has one for each pivot, and then one whose candidates are all the points.
	cells []cell
}

// cell holds the points that may be neighbours of a row within its radius. Its zero value serves no row.
type cell struct {
	squaredRadius float32
	candidates    *kernel.Packed
	// places holds the candidates' places in the reference, rising.
	places []int
}

func newIndex(points kernel.Matrix, k int) *index {
	pivots := points.Thinned(points.Rows/cellPoints + 1)
	x := &index{pivots: kernel.Pack(pivots), cells: make([]cell, pivots.Rows)}
	squaredRadii := make([]float32, pivots.Rows)
	nearest, squares := neighbors.Nearest(points, pivots)
	for i, pivot := range nearest {
		squaredRadii[pivot] = max(squaredRadii[pivot], squares[i])
	}

	whole := cell{candidates: kernel.Pack(points)}
	for place := range points.Rows {
		whole.places = append(whole.places, place)
	}
	var selector neighbors.Selector
	squares = make([]float32, whole.candidates.Stride())
	for c, squaredRadius := range squaredRadii {
		kernel.Pairwise(kernel.SquaredEuclidean, squares, pivots.Slice(c, c+1), whole.candidates)
		last := selector.Smallest(squares[:points.Rows], 0, k+1)[k]
		diameter := float32(2 * root(squaredRadius))
		// Squares so small that they underflow are no guide to a distance.
		reach := float32(slack*(diameter+root(last.Value))) + root(math.SmallestNonzeroFloat32*0x1p40)
		places := slices.DeleteFunc(slices.Clone(whole.places), func(place int) bool { return root(squares[place]) > reach })
		if leastSaving*len(places) <= points.Rows {
			x.cells[c] = cell{squaredRadius: squaredRadius, candidates: kernel.Pack(points.Take(places)), places: places}
		}
	}
	x.cells = append(x.cells, whole)
	return x
}

// newSearch returns a function, for one goroutine, that shows visit the nearestOthers of each row, in no set order.
func (x *index) newSearch(k int) func(rows kernel.Matrix, visit func(row int, nearest []neighbors.Ranked)) {
	var selector neighbors.Selector
	var step, squares kernel.Matrix
	return func(rows kernel.Matrix, visit func(int, []neighbors.Ranked)) {
		for c, members := range x.deal(rows) {
			cell := x.cells[c]
			for chunk := range slices.Chunk(members, rowsPerStep) {
				step.Gather(rows, chunk)
				squares.Resize(step.Rows, cell.candidates.Stride())
				kernel.Pairwise(kernel.SquaredEuclidean, squares.Data, step, cell.candidates)
				for i, row := range chunk {
					nearest := nearestOthers(&selector, squares.Row(i)[:len(cell.places)], k)
					for rank, n := range nearest {
						nearest[rank].Index = int32(cell.places[n.Index])
					}
					visit(row, nearest)
				}
			}
		}
	}
}

// deal lists the rows that each cell serves.
func (x *index) deal(rows kernel.Matrix) [][]int {
	pivots := make([]int32, rows.Rows)
	squares := make([]float32, rows.Rows)
	kernel.Nearest(kernel.SquaredEuclidean, rows, x.pivots, pivots, squares)
	members := make([][]int, len(x.cells))
	for row, pivot := range pivots {
		c := int(pivot)
		if x.cells[c].places == nil || squares[row] > x.cells[c].squaredRadius {
			c = len(x.cells) - 1
		}
		members[c] = append(members[c], row)
	}
	return members
}
