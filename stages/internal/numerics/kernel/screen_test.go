package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// screenCases make coordinate j of vector i. Each strains the bounds in another way.
var screenCases = map[string]func(random *rand.Rand, i, j int) float64{
	"noise":        func(r *rand.Rand, _, _ int) float64 { return r.NormFloat64() },
	"large offset": func(r *rand.Rand, _, _ int) float64 { return 1e4 + r.NormFloat64() },
	"tight groups": func(r *rand.Rand, i, j int) float64 { return float64(i%7*j%5) + 1e-4*r.NormFloat64() },
	"duplicates":   func(_ *rand.Rand, i, j int) float64 { return float64(i % 11 * j % 13) },
	"one axis":     func(r *rand.Rand, _, j int) float64 { return r.NormFloat64() * math.Pow(1e-3, float64(min(j, 1))) },
	// All coordinates are rounded the same way, so their errors add up.
	"diagonal":   func(_ *rand.Rand, i, _ int) float64 { return math.Sin(float64(i)) },
	"all scales": func(r *rand.Rand, i, _ int) float64 { return r.NormFloat64() * math.Pow(10, float64(i%45-28)) },
	"underflow":  func(r *rand.Rand, _, _ int) float64 { return 1e-22 * r.NormFloat64() },
	"overflow":   func(r *rand.Rand, i, _ int) float64 { return r.NormFloat64() * math.Pow(1e19, float64(i%40/39)) },
	"a NaN row": func(r *rand.Rand, i, _ int) float64 {
		if i == 150 {
			return math.NaN()
		}
		return r.NormFloat64()
	},
}

func generated(rows, cols int, value func(random *rand.Rand, i, j int) float64) Matrix {
	random := rand.New(rand.NewPCG(1, 2))
	x := NewMatrix(rows, cols)
	for at := range x.Data {
		x.Data[at] = float32(value(random, at/cols, at%cols))
	}
	return x
}

// eachScreenCase runs check without a screen, and with each that this processor has. Some rows are targets too.
func eachScreenCase(t *testing.T, check func(t *testing.T, rows, targets Matrix)) {
	fastest := screen
	defer func() { screen = fastest }()
	for number, loops := range append(supportedScreens(), nil) {
		screen = loops
		for name, value := range screenCases {
			for _, shape := range [][2]int{{100, 48}, {70, 61}, {5, 384}, {20, 530}} {
				t.Run(fmt.Sprint(number, name, shape), func(t *testing.T) {
					x := generated(203, shape[1], value)
					check(t, x.Slice(2, x.Rows), x.Slice(0, shape[0]))
				})
			}
		}
	}
}

func TestFinderGivesTheResultsOfNearest(t *testing.T) {
	eachScreenCase(t, func(t *testing.T, rows, targets Matrix) {
		wantIndex := make([]int32, rows.Rows)
		want := make([]float32, rows.Rows)
		Nearest(SquaredEuclidean, rows, Pack(targets), wantIndex, want)
		index := make([]int32, rows.Rows)
		got := make([]float32, rows.Rows)
		NewFinder(SquaredEuclidean, targets).Nearest(rows, index, got)
		if !slices.Equal(index, wantIndex) || !slices.Equal(got, want) {
			t.Errorf("got %v at %v, want %v at %v", index, got, wantIndex, want)
		}
	})
}

func TestTwoNearestFollowsReplacedTargets(t *testing.T) {
	eachScreenCase(t, func(t *testing.T, rows, vectors Matrix) {
		finder := NewFinder(SquaredEuclidean, vectors)
		targets := vectors.Columns(0, vectors.Cols)
		for _, j := range []int{1, targets.Rows - 1} {
			copy(targets.Row(j), rows.Row(j+30))
			finder.Replace(j, targets.Row(j))
		}
		want := NewMatrix(rows.Rows, finder.Stride())
		Pairwise(SquaredEuclidean, want.Data, rows, Pack(targets))
		got := NewMatrix(rows.Rows, finder.Stride())
		finder.TwoNearest(got.Data, rows)
		for i := range rows.Rows {
			second := slices.Sorted(slices.Values(want.Row(i)[:targets.Rows]))[1]
			for j, exact := range want.Row(i)[:targets.Rows] {
				if d := got.Row(i)[j]; d != exact && (exact <= second || d <= second) {
					t.Fatalf("row %d, target %d: got %v, want %v; the second least is %v", i, j, d, exact, second)
				}
			}
		}
	})
}

func TestCappedIsExactUpToTheCap(t *testing.T) {
	eachScreenCase(t, func(t *testing.T, rows, vectors Matrix) {
		for _, metric := range []Metric{{Op: SquaredEuclidean}, {Op: SquaredEuclidean, Root: true}} {
			want := NewMatrix(rows.Rows, roundUp(vectors.Rows, Panel))
			metric.Pairwise(want.Data, rows, Pack(vectors))
			caps := make([]float32, rows.Rows)
			for i := range caps {
				caps[i] = slices.Sorted(slices.Values(want.Row(i)))[i%3]
			}

			capped := NewCapped(rows, metric)
			var targets Targets
			capped.Prepare(&targets, vectors)
			got := NewMatrix(want.Rows, want.Cols)
			capped.Pairwise(got.Data, 0, 5, &targets, caps)
			capped.Pairwise(got.Data, 5, rows.Rows, &targets, caps)
			for i, limit := range caps {
				for j, exact := range want.Row(i)[:vectors.Rows] {
					d := got.Row(i)[j]
					if d != exact && (exact <= limit || d <= limit) {
						t.Fatalf("%v: row %d, target %d: got %v, want %v under the cap %v", metric, i, j, d, exact, limit)
					}
				}
			}
		}
	})
}

func TestTightenedBoundsAreTheSums(t *testing.T) {
	eachScreenCase(t, func(t *testing.T, rows, targets Matrix) {
		finder := NewFinder(SquaredEuclidean, targets)
		want := NewMatrix(rows.Rows, finder.Stride())
		Pairwise(SquaredEuclidean, want.Data, rows, Pack(targets))
		var bounds Bounds
		bounds.Reset(finder, rows)
		for i := range rows.Rows {
			// The later rows ask for so many that all are measured.
			chosen := make([]int32, 1+i*targets.Rows/rows.Rows)
			for j := range chosen {
				chosen[j] = int32((i + j) % targets.Rows)
			}
			bounds.Tighten(i, chosen)
			for j, exact := range want.Row(i)[:targets.Rows] {
				got := bounds.Row(i)[j]
				if got < 0 || got > exact || got < exact && slices.Contains(chosen, int32(j)) {
					t.Fatalf("row %d, target %d: got %v for the sum %v", i, j, got, exact)
				}
			}
		}
	})
}

func screenedBounds(rows, vectors Matrix) (bounds, exact Matrix) {
	var targets Targets
	targets.reset(vectors, roughMean(vectors))
	var r rounded
	r.reset(rows, targets.origin)
	bounds = NewMatrix(rows.Rows, targets.Stride())
	targets.lowerBounds(bounds.Data, r)
	exact = NewMatrix(rows.Rows, targets.Stride())
	Pairwise(SquaredEuclidean, exact.Data, rows, &targets.packed)
	return bounds, exact
}

func TestNoBoundExceedsItsDistance(t *testing.T) {
	eachScreenCase(t, func(t *testing.T, rows, vectors Matrix) {
		if screen == nil {
			t.Skip("there are no bounds without a screen")
		}
		bounds, exact := screenedBounds(rows, vectors)
		for at, bound := range bounds.Data {
			if at%bounds.Cols < vectors.Rows && bound > exact.Data[at] {
				t.Fatalf("pair %d: the bound %v is above the distance %v", at, bound, exact.Data[at])
			}
		}
	})
}

func TestBoundsAreTightFarFromZero(t *testing.T) {
	if screen == nil {
		t.Skip("there are no bounds without a screen")
	}
	x := generated(128, 384, screenCases["large offset"])
	bounds, exact := screenedBounds(x.Slice(0, 64), x.Slice(64, 128))
	for at, bound := range bounds.Data {
		if bound < 0.998*exact.Data[at] {
			t.Fatalf("pair %d: the bound %v is far below the distance %v", at, bound, exact.Data[at])
		}
	}
}
