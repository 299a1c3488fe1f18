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
	if k < 1 || !x.Valid() || !kernel.Within(x.Data, math.MaxFloat32) {
		return Result{}, errors.New("k-means needs a positive k and at least one row, all finite")
	}
	source := seeds.From(x, kernel.Metric{Op: kernel.SquaredEuclidean}, o.Weights)
	start := func(_ int, random *rand.Rand) kernel.Matrix {
		return x.Take(source.Pick(ctx, k, random))
	}
	return best(ctx, table{x: x, packed: source.Packed()}, o, start)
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
	return best(ctx, table{x: x}, o, start)
}

func best(ctx context.Context, t table, o Options, start func(run int, random *rand.Rand) kernel.Matrix) (Result, error) {
	results := make([]Result, max(o.Restarts, 1))
	perRun := o
	perRun.Threads = o.Threads / len(results)
	err := parallel.Each(ctx, o.Threads, len(results), func(_, run int) {
		random := rand.New(rand.NewPCG(o.Seed, uint64(run)))
		centers := start(run, random)
		// A run fails only when ctx ends, which Each reports.
		results[run], _ = t.iterate(ctx, centers, perRun)
	})
	if err != nil {
		return Result{}, err
	}
	return slices.MinFunc(results, func(a, b Result) int { return cmp.Compare(a.Inertia, b.Inertia) }), nil
}

// Refine runs Lloyd's iterations from the given centres, which it overwrites.
func Refine(ctx context.Context, x, centers kernel.Matrix, o Options) (Result, error) {
	return table{x: x}.iterate(ctx, centers, o)
}
