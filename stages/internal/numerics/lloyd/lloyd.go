// Package lloyd is k-means. For n rows x of d coordinates, with weights w, it seeks the k centres c
// that minimise the inertia
//
//	Σᵢ wᵢ · minⱼ ‖xᵢ - cⱼ‖².
//
// It starts from k-means++ seeds, and then alternates between assigning each row to its nearest
// centre and moving each centre to the mean of its rows (Lloyd, "Least squares quantization in PCM",
// 1982). An iteration costs O(n·k·d). The result is a local minimum, so Fit keeps the best of several
// runs, and Rebalance can improve on that by splitting and merging clusters.
package lloyd

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/seeds"
)

// Options tune a fit. Threads never change its result.
type Options struct {
	Seed       uint64
	Restarts   int // default 1
	Iterations int // the most in one run; default 100
	Threads    int
	// Weights are positive, one a row, or nil.
	Weights []float32

	// heat, if set, makes the runs race: after every so many iterations, the worse half of them is dropped.
	heat int
}

// Result is a clustering in which each row has its nearest centre, and each
// centre has a row.
type Result struct {
	// Centers has one centre in each row.
	Centers kernel.Matrix
	// Labels holds the index of each row's centre.
	Labels []int32
	// Inertia is the weighted sum of the squared distances of the rows to their centres.
	Inertia float64
}

// Fit returns the best of several runs. With fewer than k distinct rows it
// returns fewer centres.
func Fit(ctx context.Context, x kernel.Matrix, k int, o Options) (Result, error) {
	if err := check(x, k); err != nil {
		return Result{}, err
	}
	return Best(ctx, x, o, seeded(ctx, x, k, o.Weights))
}

// Race is Fit from 16 starts in a fraction of the time, by successive halving (Jamieson and Talwalkar, 2016): a run
// that is behind after a few iterations seldom wins. The runs first race in groups on a part of the rows, and
// then the groups' winners on all. It ignores all of o but the seed and the threads.
func Race(ctx context.Context, x kernel.Matrix, k int, o Options) (Result, error) {
	const (
		groupSize      = 4
		heat           = 3
		fewestRows     = 1000
		rowsPerCluster = 50
	)
	if err := check(x, k); err != nil {
		return Result{}, err
	}
	some := x.Thinned(max(fewestRows, rowsPerCluster*k))
	if some.Rows == x.Rows || len(some.DistinctRows()) < k {
		// So few rows need no race, or the part cannot stand for them.
		return Fit(ctx, x, k, Options{Seed: o.Seed, Threads: o.Threads, Restarts: groupSize * groupSize})
	}
	start := seeded(ctx, some, k, nil)
	winner := func(_ int, random *rand.Rand) kernel.Matrix {
		won, err := Best(ctx, some, Options{Seed: random.Uint64(), Restarts: groupSize, Iterations: 2 * heat, heat: heat}, start)
		if err != nil {
			return x.Take([]int{0}) // ctx has ended, which the outer race reports
		}
		return won.Centers
	}
	return Best(ctx, x, Options{Seed: o.Seed, Threads: o.Threads, Restarts: groupSize, heat: heat}, winner)
}

func check(x kernel.Matrix, k int) error {
	if k < 1 || !x.Valid() || !kernel.Within(x.Data, math.MaxFloat32) {
		return errors.New("k-means needs a positive k and at least one row, all finite")
	}
	return nil
}

// seeded returns a start for Best that picks rows by k-means++.
func seeded(ctx context.Context, x kernel.Matrix, k int, weights []float32) func(int, *rand.Rand) kernel.Matrix {
	source := seeds.From(x, kernel.Metric{Op: kernel.SquaredEuclidean}, weights)
	return func(_ int, random *rand.Rand) kernel.Matrix { return x.Take(source.Pick(ctx, k, random)) }
}

// Restarts returns the number of runs for a careful fit of x: as many as a fixed budget of
// arithmetic allows, so that small inputs get more.
func Restarts(x kernel.Matrix, k int) int {
	const (
		budget      = 1e8 // coordinates compared in one iteration of all the runs
		minRestarts = 2
		maxRestarts = 20
		// A distance has a fixed cost equal to that of this many coordinates.
		distanceOverhead = 8
		// Adding a row to its cluster's sum costs as much as this many distances.
		sumOverhead = 16
	)
	cost := float64(x.Rows) * float64(k+sumOverhead) * float64(x.Cols+distanceOverhead)
	return int(min(max(budget/cost, minRestarts), maxRestarts))
}

// Best makes o.Restarts runs, each from the centres that start returns, and keeps the one with the
// least inertia. Each run has its own random stream, so the order in which they finish does not matter.
func Best(ctx context.Context, x kernel.Matrix, o Options, start func(run int, random *rand.Rand) kernel.Matrix) (Result, error) {
	runs := make([]*run, max(o.Restarts, 1))
	// Each fails only when ctx ends, which the first round of the race reports.
	_ = parallel.Each(ctx, o.Threads, len(runs), func(_, i int) {
		runs[i] = newRun(x, start(i, rand.New(rand.NewPCG(o.Seed, uint64(i)))), o)
	})
	for {
		isFinal := o.heat == 0 || len(runs) == 1
		iterations := o.heat
		if isFinal {
			iterations = math.MaxInt
		}
		err := parallel.Each(ctx, o.Threads, len(runs), func(_, i int) { runs[i].iterate(ctx, iterations, o.Threads/len(runs)) })
		if err != nil {
			return Result{}, err
		}
		slices.SortStableFunc(runs, func(a, b *run) int { return cmp.Compare(a.Inertia, b.Inertia) })
		if isFinal {
			return runs[0].Result, nil
		}
		runs = runs[:(len(runs)+1)/2]
	}
}

// Refine runs Lloyd's iterations from the given centres, which it overwrites.
func Refine(ctx context.Context, x, centers kernel.Matrix, o Options) (Result, error) {
	r := newRun(x, centers, o)
	r.iterate(ctx, math.MaxInt, o.Threads)
	return r.Result, ctx.Err()
}
