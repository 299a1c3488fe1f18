package outliers

import (
	"slices"
	"testing"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/blobs"
)

func TestTheIndexFindsWhatAFullSearchDoes(t *testing.T) {
	const k = 20
	for _, dims := range []int{1, 2, 8} {
		points, _ := blobs.Make(1, dims, 30, 500, 500, 400, 300, 300, 200, 200, 15)
		rows, _ := blobs.Make(2, dims, 29, 100, 100, 100, 100, 100, 100, 100, 100, 100)
		copy(rows.Data, points.Slice(0, 50).Data)
		x := newIndex(points, k)
		if served := x.deal(rows); len(served[len(served)-1]) == rows.Rows {
			t.Errorf("%d columns: no cell serves a row", dims)
		}
		got := make([][]neighbors.Ranked, rows.Rows)
		x.newSearch(k)(rows, func(row int, nearest []neighbors.Ranked) { got[row] = slices.Clone(nearest) })
		err := neighbors.EachRow(t.Context(), kernel.SquaredEuclidean, rows, points, 1, func(row int, squares []float32, selector *neighbors.Selector) {
			if want := nearestOthers(selector, squares, k); !slices.Equal(got[row], want) {
				t.Errorf("%d columns: row %d has the neighbours %v, not %v", dims, row, got[row], want)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
