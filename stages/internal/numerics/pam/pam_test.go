package pam

import (
	"context"
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/combin"
	"pgregory.net/rapid"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/blobs"
)

var (
	euclidean = kernel.Metric{Op: kernel.SquaredEuclidean, Root: true}
	metrics   = []kernel.Metric{euclidean, {Op: kernel.Manhattan}, {Op: kernel.SquaredEuclidean}}
)

// plainLoss uses no kernel.
func plainLoss(x kernel.Matrix, metric kernel.Metric, medoids []int) (loss float64) {
	for o := range x.Rows {
		least := math.Inf(1)
		for _, m := range medoids {
			var sum float64
			for j, v := range x.Row(o) {
				d := math.Abs(float64(v) - float64(x.Row(m)[j]))
				if metric.Op == kernel.SquaredEuclidean {
					d *= d
				}
				sum += d
			}
			least = min(least, sum)
		}
		if metric.Root {
			least = math.Sqrt(least)
		}
		loss += least
	}
	return loss
}

func TestTinyCasesMatchBruteForce(t *testing.T) {
	for seed := range uint64(60) {
		x, _ := blobs.Make(seed, 2, 2, 5, 4, 3)
		k := 1 + int(seed%4)
		metric := metrics[seed%3]
		want := math.Inf(1)
		for _, medoids := range combin.Combinations(x.Rows, k) {
			want = min(want, plainLoss(x, metric, medoids))
		}
		r, err := Search(t.Context(), x, k, Options{Metric: metric, Seed: seed})
		if got := plainLoss(x, metric, r.Medoids); err != nil || got > want*(1+1e-6) || math.Abs(r.Loss-got) > 1e-6*got {
			t.Errorf("seed %d: loss %v, reported as %v, want %v; error %v", seed, got, r.Loss, want, err)
		}
	}
}

// Few values make for many duplicates and ties.
func TestNoImprovingSwapIsLeft(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		x := kernel.NewMatrix(rapid.IntRange(1, 50).Draw(t, "rows"), rapid.IntRange(1, 3).Draw(t, "dims"))
		values := rapid.IntRange(0, rapid.SampledFrom([]int{1, 4, 1000}).Draw(t, "most"))
		distinct := map[[3]float32]bool{}
		for i := range x.Rows {
			var row [3]float32
			for j := range x.Cols {
				row[j] = float32(values.Draw(t, "value"))
			}
			copy(x.Row(i), row[:])
			distinct[row] = true
		}
		k := rapid.IntRange(1, 20).Draw(t, "k")
		metric := rapid.SampledFrom(metrics).Draw(t, "metric")
		r, err := Search(t.Context(), x, k, Options{Metric: metric})
		if err != nil || len(r.Medoids) != min(k, len(distinct)) {
			t.Fatalf("%d medoids of %d distinct rows; error %v", len(r.Medoids), len(distinct), err)
		}
		loss := plainLoss(x, metric, r.Medoids)
		for m := range r.Medoids {
			for row := range x.Rows {
				swapped := slices.Clone(r.Medoids)
				swapped[m] = row
				if plainLoss(x, metric, swapped) < loss*(1-1e-5) {
					t.Fatalf("%v is better than %v", swapped, r.Medoids)
				}
			}
		}
	})
}

func TestSwapsKeepEachRowsTwoNearestMedoids(t *testing.T) {
	for dims, k := range map[int]int{3: 9, 130: 35} { // the wide rows are screened
		x, _ := blobs.Make(1, dims, 8, slices.Repeat([]int{10}, 40)...)
		rows := kernel.NewCapped(x, euclidean)
		s := newSearch(rows, upTo(k), 1)
		for panel := range slices.Chunk(upTo(x.Rows), kernel.Panel) {
			s.trySwaps(t.Context(), panel)
			exact := kernel.NewMatrix(x.Rows, s.finder.Stride())
			euclidean.Pairwise(exact.Data, x, kernel.Pack(x.Take(s.medoids)))
			for o := range x.Rows {
				nearest, secondNearest, first, second := twoSmallest(exact.Row(o)[:k])
				if nearest != s.nearest[o] || secondNearest != s.secondNearest[o] || first != s.first[o] || second != s.second[o] {
					t.Fatalf("%d dimensions: row %d is stale after the candidates %v", dims, o, panel)
				}
			}
		}
		if slices.Equal(s.medoids, upTo(k)) {
			t.Error("nothing was swapped")
		}
	}
}

func TestAnAuditionPassesARareFarRow(t *testing.T) {
	x, _ := blobs.Make(1, 4, 0, 20_000)
	const far = 77
	x.Row(far)[0] = 1e5
	s := newSearch(kernel.NewCapped(x, euclidean), upTo(5), 1)
	for seed := range uint64(5) {
		finalists := s.auditionOnSample(t.Context(), upTo(128), rand.New(rand.NewPCG(seed, 0)))
		if len(finalists) != 128/drawnPerFinalist || finalists[0] != far {
			t.Errorf("seed %d passed %v", seed, finalists)
		}
	}
}

func TestARoughSearchFindsEachOfManyClusters(t *testing.T) {
	x, truth := blobs.Make(1, 64, 20, slices.Repeat([]int{20}, 60)...)
	r, err := Search(t.Context(), x, 60, Options{Metric: euclidean, Rough: true, Threads: 3})
	if err != nil || !blobs.Same(blobs.Nearest(x, x.Take(r.Medoids)), truth) {
		t.Errorf("a cluster was missed; error %v", err)
	}
}

func TestShortlistsComeCloseToTheExhaustiveSearch(t *testing.T) {
	x, _ := blobs.Make(2, 6, 2.5, 1500, 900, 600, 300, 200)
	for _, metric := range metrics {
		full := newSearch(kernel.NewCapped(x, metric), upTo(8), 1)
		full.swapUntilOptimal(t.Context(), rand.New(rand.NewPCG(1, 0)).Perm(x.Rows))
		one, err := Search(t.Context(), x, 8, Options{Metric: metric, Threads: 1})
		if err != nil || one.Loss > 1.005*full.loss {
			t.Errorf("%v: loss %v against %v; error %v", metric, one.Loss, full.loss, err)
		}
		if many, _ := Search(t.Context(), x, 8, Options{Metric: metric, Threads: 9}); !slices.Equal(one.Medoids, many.Medoids) {
			t.Errorf("%v: the threads changed the medoids", metric)
		}
	}
}

func TestASmallFarClusterKeepsItsMedoid(t *testing.T) {
	x, truth := blobs.Make(3, 8, 30, 3000, 2000, 100)
	for seed := range uint64(3) {
		r, err := Search(t.Context(), x, 3, Options{Metric: euclidean, Seed: seed})
		if err != nil || !blobs.Same(blobs.Nearest(x, x.Take(r.Medoids)), truth) {
			t.Errorf("seed %d missed a cluster; error %v", seed, err)
		}
	}
}

func TestRareRowsAmongManyDuplicatesBecomeMedoids(t *testing.T) {
	x := kernel.NewMatrix(20_000, 1)
	x.Data[17] = 1
	x.Data[9000] = 2
	if r, err := Search(t.Context(), x, 3, Options{Metric: euclidean}); err != nil || len(r.Medoids) != 3 || r.Loss != 0 {
		t.Errorf("medoids %v, loss %v, error %v", r.Medoids, r.Loss, err)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, rows := range []int{10, exhaustiveRows + 1} {
		x, _ := blobs.Make(1, 2, 0, rows)
		if _, err := Search(ctx, x, 2, Options{Metric: euclidean}); !errors.Is(err, context.Canceled) {
			t.Errorf("%d rows: %v", rows, err)
		}
	}
}

func TestAStartNeedNotBeGood(t *testing.T) {
	for _, size := range []int{50, exhaustiveRows} {
		x, truth := blobs.Make(1, 3, 20, size, size, size)
		for name, start := range map[string]kernel.Matrix{"in one blob": x.Slice(0, 3), "on one row": x.Take([]int{0, 0, 0})} {
			r, err := Search(t.Context(), x, 3, Options{Metric: euclidean, Start: start})
			if err != nil || !blobs.Same(blobs.Nearest(x, x.Take(r.Medoids)), truth) {
				t.Errorf("%d rows, starting %s: the clusters are not the blobs; error %v", x.Rows, name, err)
			}
		}
	}
}
