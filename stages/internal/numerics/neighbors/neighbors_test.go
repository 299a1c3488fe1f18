package neighbors

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/blobs"
)

func TestFindMatchesSorting(t *testing.T) {
	for _, rows := range []int{1, 4, 100, 700} {
		x, _ := blobs.Make(1, 3, 0, rows)
		found, err := Find(t.Context(), x, 6, 3)
		if err != nil {
			t.Fatal(err)
		}
		for i, nearest := range found {
			distances := make([]float64, rows)
			for j := range distances {
				for d, v := range x.Row(j) {
					distances[j] = math.Hypot(distances[j], float64(v-x.Row(i)[d]))
				}
			}
			want := slices.Sorted(slices.Values(distances))[1:min(7, rows)]
			if !slices.EqualFunc(nearest, want, func(n Neighbor, d float64) bool {
				return distances[n.Index] == d && math.Abs(n.Distance-d) < 1e-5
			}) {
				t.Fatalf("point %d of %d: got %v, want the distances %v", i, rows, nearest, want)
			}
		}
	}
}

// Wide points are screened. Far groups loosen the bounds, and rounding makes ties and copies.
func TestFindOnWidePointsIsExact(t *testing.T) {
	const k = 12
	for _, apart := range []float32{0, 30, 3000} {
		for _, step := range []float32{1e-3, 4} {
			x, _ := blobs.Make(1, 64, 0, 400)
			for at, v := range x.Data {
				group := at / x.Cols % 5
				x.Data[at] = step*float32(math.Round(float64(v/step))) + apart*float32(group)
			}
			found, err := Find(t.Context(), x, k, 2)
			if err != nil {
				t.Fatal(err)
			}
			err = EachRow(t.Context(), kernel.SquaredEuclidean, x, x, 1, func(i int, squares []float32, selector *Selector) {
				want := selector.Smallest(squares, i, k+1)[1:]
				if !slices.EqualFunc(found[i], want, func(n Neighbor, r Ranked) bool {
					return n == Neighbor{Index: int(r.Index), Distance: math.Sqrt(float64(r.Value))}
				}) {
					t.Errorf("groups %v apart, in steps of %v: point %d has %v, not %v", apart, step, i, found[i], want)
				}
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestEqualValuesAreTakenFromJustAfterSelf(t *testing.T) {
	var got []int
	for _, n := range new(Selector).Smallest(make([]float32, 500), 498, 4) {
		got = append(got, int(n.Index))
	}
	if !slices.Equal(got, []int{498, 499, 0, 1}) {
		t.Errorf("got %v", got)
	}
}

func TestSmallestAgreesWithASort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var selector Selector
	for range 300 {
		values := make([]float32, 1+random.IntN(2000))
		distinct := 1 + random.IntN(len(values))
		var want []Ranked
		for i := range values {
			values[i] = float32(random.IntN(distinct))
			want = append(want, Ranked{Index: int32(i), Value: values[i]})
		}
		first := random.IntN(len(values))
		k := 1 + random.IntN(min(len(values), 120))
		want = slices.Concat(want[first:], want[:first])
		slices.SortStableFunc(want, func(a, b Ranked) int { return int(a.Value - b.Value) })
		if got := selector.Smallest(values, first, k); !slices.Equal(got, want[:k]) {
			t.Fatalf("the %d least of %d values are %v, not %v", k, len(values), got, want[:k])
		}
	}
}
