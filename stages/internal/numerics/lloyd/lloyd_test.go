package lloyd

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/blobs"
)

func column(values ...float32) kernel.Matrix {
	return kernel.Matrix{Rows: len(values), Cols: 1, Data: values}
}

func TestSmallCasesByHand(t *testing.T) {
	for name, c := range map[string]struct {
		x, weights, centers []float32
		k                   int
		inertia             float64
	}{
		"two pairs":         {x: []float32{0, 2, 10, 14}, k: 2, centers: []float32{1, 12}, inertia: 10},
		"one cluster":       {x: []float32{0, 2, 10}, k: 1, centers: []float32{4}, inertia: 56},
		"one row":           {x: []float32{3}, k: 1, centers: []float32{3}},
		"too few distinct":  {x: []float32{5, 7, 5, 7, 7}, k: 4, centers: []float32{5, 7}},
		"weights pull":      {x: []float32{0, 4, 100}, weights: []float32{3, 1, 1}, k: 2, centers: []float32{1, 100}, inertia: 12},
		"weights decide":    {x: []float32{0, 2, 7}, weights: []float32{99, 99, 1}, k: 2, centers: []float32{0, 2.05}, inertia: 24.75},
		"squares overflow":  {x: []float32{-3e20, 0, 3e20}, k: 3, centers: []float32{-3e20, 0, 3e20}},
		"squares underflow": {x: []float32{0, 1e-30}, k: 2, centers: []float32{5e-31}},
	} {
		r, err := Fit(t.Context(), column(c.x...), c.k, Options{Restarts: 4, Weights: c.weights})
		slices.Sort(r.Centers.Data)
		if err != nil || !slices.Equal(r.Centers.Data, c.centers) || math.Abs(r.Inertia-c.inertia) > 1e-4 {
			t.Errorf("%s: centres %v, inertia %v, error %v", name, r.Centers.Data, r.Inertia, err)
		}
	}
}

func TestFindsUnevenClustersOnAnyNumberOfThreads(t *testing.T) {
	x, truth := blobs.Make(1, 5, 20, 2000, 900, 60, 40)
	for seed := range uint64(5) {
		one, err := Fit(t.Context(), x, 4, Options{Seed: seed, Restarts: 3, Threads: 1})
		if err != nil || !blobs.Same(one.Labels, truth) {
			t.Fatalf("seed %d missed the clusters; error %v", seed, err)
		}
		if many, _ := Fit(t.Context(), x, 4, Options{Seed: seed, Restarts: 3, Threads: 7}); !reflect.DeepEqual(one, many) {
			t.Errorf("seed %d: the threads changed the result", seed)
		}
	}
}

func TestEmptyClustersAreRelocatedOrDropped(t *testing.T) {
	r, err := Refine(t.Context(), column(0, 1, 10, 11, 30, 30), column(5, 500, 600), Options{})
	slices.Sort(r.Centers.Data)
	if err != nil || !slices.Equal(r.Centers.Data, []float32{0.5, 10.5, 30}) {
		t.Errorf("centres %v, error %v", r.Centers.Data, err)
	}
	r, _ = Refine(t.Context(), column(1, 1, 2), column(0, 0, 0), Options{})
	if r.Centers.Rows != 2 || r.Inertia != 0 {
		t.Errorf("two distinct rows gave %+v", r)
	}
}

func TestRebalanceMovesASpareCentreToWhereItIsNeeded(t *testing.T) {
	x := column(0, 1, 100, 102, 120, 122)
	stuck, _ := Refine(t.Context(), x, column(0, 1, 111), Options{})
	r, err := Rebalance(t.Context(), x, stuck, Options{})
	slices.Sort(r.Centers.Data)
	if stuck.Inertia != 404 || err != nil || !slices.Equal(r.Centers.Data, []float32{0.5, 101, 121}) {
		t.Errorf("from an inertia of %v to the centres %v; error %v", stuck.Inertia, r.Centers.Data, err)
	}
}

func TestRefusals(t *testing.T) {
	for _, x := range []kernel.Matrix{column(), column(1, float32(math.NaN()))} {
		if _, err := Fit(t.Context(), x, 2, Options{}); err == nil {
			t.Errorf("%v was clustered", x.Data)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(ctx, column(1, 2), 2, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled fit gave %v", err)
	}
}

func TestWideNoisyRowsStarveNoCentreButAnOutliers(t *testing.T) {
	x, _ := blobs.Make(1, 200, 30, 800, 800)
	x.Row(0)[5] = 1000
	centers, err := Rough(t.Context(), x, 60, Options{})
	if err != nil {
		t.Fatal(err)
	}
	found := Result{Centers: centers, Labels: blobs.Nearest(x, centers)}
	starved := slices.DeleteFunc(membersOf(found), func(rows []int) bool { return len(rows) > starvedRows })
	if len(starved) > 3 || !slices.ContainsFunc(starved, func(rows []int) bool { return rows[0] == 0 }) {
		t.Errorf("the clusters of one or two rows are %v", starved)
	}
}

// A starved centre that has just been given half of a large cluster must not be split by its old rows.
func TestFeedingManyStarvedCentresNeverRaisesTheInertia(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		x := kernel.NewMatrix(60, 8)
		for cell := range x.Data {
			x.Data[cell] = float32(random.NormFloat64())
		}
		stuck, _ := Refine(t.Context(), x, x.Slice(0, 15).Clone(), Options{})
		fed, err := Rebalance(t.Context(), x, stuck, Options{})
		if err != nil || fed.Inertia > stuck.Inertia {
			t.Errorf("seed %d: the inertia went from %g to %g; error %v", seed, stuck.Inertia, fed.Inertia, err)
		}
	}
}

func TestUpdatedSumsLeaveEachCentreAtItsMean(t *testing.T) {
	x, _ := blobs.Make(1, 5, 1, 40, 30, 31)
	r, err := Fit(t.Context(), x, 4, Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	if means := Centroids(x, r.Labels); !slices.Equal(r.Centers.Data, means.Data) {
		t.Errorf("the centres are %v, but the means %v", r.Centers.Data, means.Data)
	}
	if threaded, _ := Fit(t.Context(), x, 4, Options{Seed: 1, Threads: 3}); !reflect.DeepEqual(threaded, r) {
		t.Error("threads changed the result")
	}
}
