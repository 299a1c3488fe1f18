// Package pam is k-medoids, or partitioning around medoids. Among n rows x of d coordinates it seeks
// the k rows m that minimise the loss
//
//	Σᵢ minⱼ distance(xᵢ, mⱼ).
//
// It starts from k-means++ seeds, and swaps a medoid for another row whenever that lowers the loss.
// As in FasterPAM (Schubert and Rousseeuw, arXiv 2008.05171), it keeps each row's nearest and
// second-nearest medoid, so that one pass over the rows, in O(n·d), evaluates all k swaps for a
// candidate. It measures a panel of 16 candidates at a time, so it needs no n × n matrix.
//
// Up to 3,000 rows every row is a candidate, and a sweep over them costs O(n²·d). Beyond that only
// shortlisted rows are: see shortlist.go and audition.go.
package pam

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/seeds"
)

const (
	// exhaustiveRows is the most rows for which every row is tried as a medoid.
	exhaustiveRows = 3000
	// coarseRows is the size of the subset on which a larger search starts.
	coarseRows = 2500
)

// Options tune a search. Threads never change its result.
type Options struct {
	Metric  kernel.Metric
	Seed    uint64
	Threads int
	// Rough asks for one brief search, for a caller that will refine the medoids on many more rows.
	Rough bool
	// Start may hold k points that are known to be good centres. One run from the rows nearest to them then replaces the restarts.
	Start kernel.Matrix
}

// Result is a set of medoids.
type Result struct {
	// Medoids are row numbers. No two of those rows coincide.
	Medoids []int
	// Loss is the sum of the rows' distances to their nearest medoid.
	Loss float64

	search *search
}

// Centers estimates, for each medoid's cluster, the point with the least total distance to its rows.
// The point need not be a row, but a better medoid is likely to lie close to it.
func (r Result) Centers() kernel.Matrix { return r.search.centers() }

// Search finds k medoids of the finite rows x, or as many as there are
// distinct rows. On small input no single swap improves the result.
func Search(ctx context.Context, x kernel.Matrix, k int, o Options) (Result, error) {
	strategy := shortlisted
	switch {
	case o.Rough:
		strategy = rough
	case o.Start.Rows == k:
		strategy = started
	case x.Rows <= exhaustiveRows:
		strategy = exhaustive
	}
	s, err := strategy(ctx, x, k, o)
	if err != nil {
		return Result{}, err
	}
	return Result{Medoids: s.medoids, Loss: s.loss, search: s}, nil
}

// started makes one run, from the rows nearest to o.Start.
func started(ctx context.Context, x kernel.Matrix, k int, o Options) (*search, error) {
	nearest, _ := neighbors.Nearest(o.Start, x)
	medoids := make([]int, k)
	for m, row := range nearest {
		medoids[m] = int(row)
	}
	if len(x.Take(medoids).DistinctRows()) < k {
		o.Start = kernel.Matrix{}
		found, err := Search(ctx, x, k, o)
		return found.search, err
	}

	random := rand.New(rand.NewPCG(o.Seed, 0))
	s := newSearch(kernel.NewCapped(x, o.Metric), medoids, o.Threads)
	if x.Rows <= exhaustiveRows {
		s.swapUntilOptimal(ctx, random.Perm(x.Rows))
	} else {
		s.swapShortlisted(ctx, fineSchedule(x, k), random)
	}
	return s, ctx.Err()
}

// exhaustive makes several runs in which every row is a candidate, and returns the best.
func exhaustive(ctx context.Context, x kernel.Matrix, k int, o Options) (*search, error) {
	const (
		budget  = 1e9
		maxRuns = 16
	)
	source := seeds.From(x, o.Metric, nil)
	rows := kernel.NewCapped(x, o.Metric)
	run := func(random *rand.Rand, threads int) *search {
		medoids := source.Pick(ctx, k, random)
		s := newSearch(rows, medoids, threads)
		s.swapUntilOptimal(ctx, random.Perm(x.Rows))
		return s
	}

	runs := affordableRuns(budget, x, x.Rows+8*k, maxRuns)
	searches, err := runAll(ctx, 0, runs, o, run)
	if err != nil {
		return nil, err
	}
	return best(searches), nil
}

// shortlisted runs several searches, each first on its own subset and then on
// all rows, and polishes the best. They are compared only on all rows, because
// a subset's loss says little about the final one.
func shortlisted(ctx context.Context, x kernel.Matrix, k int, o Options) (*search, error) {
	const (
		budget  = 4e9
		maxRuns = 4
	)
	fine := fineSchedule(x, k)
	central := fine.central
	audition := fine.audition
	coarse := schedule{rounds: 10, central: central / 2, drawn: 128 + k, tolerance: 1e-3, audition: audition}
	polish := schedule{rounds: 10, central: 3 * central, drawn: 256 + k, tolerance: 3e-4}
	if audition {
		polish.central = central // among narrow rows, those farther from a centre seldom win
	}

	rows := kernel.NewCapped(x, o.Metric)
	run := func(random *rand.Rand, threads int) *search {
		medoids := searchSubset(ctx, x, k, o.Metric, coarse, random, threads)
		s := newSearch(rows, medoids, threads)
		s.swapShortlisted(ctx, fine, random)
		return s
	}
	searches, err := runAll(ctx, 0, 2, o, run)
	if err != nil {
		return nil, err
	}
	// Two runs that end at the very same loss have found clear clusters, and more would add nothing.
	if searches[0].loss != searches[1].loss {
		runs := affordableRuns(budget, x, k*fine.central+fine.drawn, maxRuns)
		more, err := runAll(ctx, 2, runs, o, run)
		if err != nil {
			return nil, err
		}
		searches = append(searches, more...)
	}

	s := best(searches)
	s.threads = o.Threads
	random := rand.New(rand.NewPCG(o.Seed, maxRuns)) // a stream that no run has used
	s.swapShortlisted(ctx, polish, random)
	return s, ctx.Err()
}

// fineSchedule is that of a run on all the rows.
func fineSchedule(x kernel.Matrix, k int) schedule {
	return schedule{rounds: 10, central: centralCandidates(k, 3), drawn: 96 + k, tolerance: 3e-4, audition: x.Cols <= maxAuditionCols}
}

// rough makes one run of a few rounds. With few wide rows to a medoid, more would mostly fit their noise.
func rough(ctx context.Context, x kernel.Matrix, k int, o Options) (*search, error) {
	random := rand.New(rand.NewPCG(o.Seed, 0))
	rows := kernel.NewCapped(x, o.Metric)
	s := newSearch(rows, seeds.PickPooled(ctx, rows, k, random, o.Threads), o.Threads)
	s.swapShortlisted(ctx, schedule{rounds: 3, central: centralCandidates(k, 6), drawn: 256, tolerance: 1e-3}, random)
	return s, ctx.Err()
}

// centralCandidates is the length of each cluster's shortlist, which shrinks to least as k grows.
func centralCandidates(k, least int) int {
	return min(max(1024/k-1, least), kernel.Panel-1)
}

// searchSubset finds starting medoids cheaply, on a random subset. It returns row numbers of x.
func searchSubset(ctx context.Context, x kernel.Matrix, k int, metric kernel.Metric, plan schedule, random *rand.Rand, threads int) []int {
	size := min(max(coarseRows, 4*k), x.Rows)
	rows := random.Perm(x.Rows)[:size]
	subset := x.Take(rows)

	medoids := seeds.From(subset, metric, nil).Pick(ctx, k, random)
	if len(medoids) < k { // the subset has too few distinct rows
		return seeds.From(x, metric, nil).Pick(ctx, k, random)
	}
	s := newSearch(kernel.NewCapped(subset, metric), medoids, threads)
	s.swapShortlisted(ctx, plan, random)
	for m, row := range s.medoids {
		medoids[m] = rows[row]
	}
	return medoids
}

// affordableRuns returns how many runs fit in a budget, counted in coordinates compared, if each run
// measures all of x against that many candidates. The result is from 2 to maxRuns.
func affordableRuns(budget float64, x kernel.Matrix, candidates, maxRuns int) int {
	const overhead = 8 // a distance has a fixed cost equal to that of this many coordinates
	cost := float64(x.Rows) * float64(candidates) * float64(x.Cols+overhead)
	return int(max(min(budget/cost, float64(maxRuns)), 2))
}

// runAll makes the runs numbered from first to end-1, which share the threads. A run's number
// selects its random stream, so its result does not depend on which others are made.
func runAll(ctx context.Context, first, end int, o Options, run func(random *rand.Rand, threads int) *search) ([]*search, error) {
	searches := make([]*search, end-first)
	err := parallel.Each(ctx, o.Threads, len(searches), func(_, i int) {
		random := rand.New(rand.NewPCG(o.Seed, uint64(first+i)))
		searches[i] = run(random, o.Threads/len(searches))
	})
	return searches, err
}

func best(searches []*search) *search {
	return slices.MinFunc(searches, func(a, b *search) int { return cmp.Compare(a.loss, b.loss) })
}
