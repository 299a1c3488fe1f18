package silhouette

import (
	"math"
	"slices"
	"testing"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
)

func TestClusteringsThatShareTheirDistancesKeepTheirOwnSilhouettes(t *testing.T) {
	points := kernel.Matrix{Rows: 4, Cols: 1, Data: []float32{0, 1, 4, 6}}
	got, err := OfEach(t.Context(), points, [][]int{{0, 0, 1, 1}, {5, 2, 2, -1}, {0, 0, 0, 0}}, 2)
	if err != nil {
		t.Fatal(err)
	}
	none := math.NaN()
	want := [][]float64{{4.0 / 5, 3.0 / 4, 1.5 / 3.5, 3.5 / 5.5}, {0, -2.0 / 3, 1.0 / 4, none}, {none, none, none, none}}
	for c := range want {
		if slices.Compare(got[c], want[c]) != 0 {
			t.Errorf("clustering %d has the silhouettes %v, not %v", c, got[c], want[c])
		}
	}
}
