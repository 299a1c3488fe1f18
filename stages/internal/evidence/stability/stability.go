// Package stability measures how well a clustering repeats when it is fitted again, on other rows and with
// other seeds. Each refit labels the same sample, and those labels are compared with the clustering's own.
//
// The figure for a whole clustering is the mean adjusted Rand index. That for one cluster is the mean of
// its best Jaccard match, |A ∩ B| / |A ∪ B| over the refit's clusters B (Hennig, 2007).
//
// A refit draws a sample of the input, and otherwise costs what a fit on at most 5,000 rows does.
package stability

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Stable is the stability from which a cluster, or a clustering, counts as repeatable.
const Stable = 0.8

const (
	refits = 10
	// A refit sees this share of the rows, up to refitRows.
	refitShare = 0.8
	refitRows  = 5000
	// comparedRows is the size of the sample that every refit labels.
	comparedRows = 10_000
)

// Measure refits the stream's chain, and returns the stability of the clusters, which are numbered as in the
// crosstab. The stage must declare FitsSubsets.
func Measure(ctx context.Context, in *stage.Input, counted *crosstab.Counts) (Result, error) {
	own, err := counted.Sample(in, SampleSize(in))
	if err != nil {
		return Result{}, err
	}
	isCounted := func(f stage.Field) bool { return f.Name == counted.Column.Name }
	clusterings, err := Refit(ctx, in, stage.Subset{Upstream: true}, isCounted)
	if err != nil {
		return Result{}, err
	}
	if len(clusterings) == 0 {
		return Result{}, fmt.Errorf("no stage in the input's metadata made column %q, so it cannot be fitted again; pipe Arrow straight from a clusterer", counted.Column.Name)
	}
	return Compare(own, len(counted.Sizes), clusterings[0]), nil
}

// SampleSize is the size to give Input.Sample for the rows that Refit labels.
func SampleSize(in *stage.Input) int { return featurespace.SampleSize(in, comparedRows) }

// Refit fits the subset's stages several times, each on its own subsample and with its own seed. For each
// wanted output it returns the clusters that every refit gives the sampled rows, as [output][refit][row].
func Refit(ctx context.Context, in *stage.Input, subset stage.Subset, wanted func(stage.Field) bool) ([][][]int, error) {
	subset.MaxRows = max(min(int(refitShare*float64(in.Rows())), cmp.Or(in.SampleLimit, refitRows)), 1)
	// Whole refits share the threads better than the steps of one small fit do.
	subset.Threads = (in.Threads + refits - 1) / refits

	byRefit := make([][][]int, refits)
	errs := make([]error, refits)
	in = featurespace.Remembering(in) // nearly always, all the refits label the same columns
	countRefit := startProgress(in)
	err := parallel.Each(ctx, in.Threads, refits, func(_, refit int) {
		seeded := subset
		seeded.Seed = rand.NewPCG(in.Seed, uint64(refit)).Uint64()
		byRefit[refit], errs[refit] = refitOnce(ctx, in, seeded, wanted)
		countRefit()
	})
	if err != nil {
		return nil, err
	}
	if failed := slices.IndexFunc(errs, func(err error) bool { return err != nil }); failed >= 0 {
		return nil, fmt.Errorf("cannot refit on %d rows to measure stability: %w", subset.MaxRows, errs[failed])
	}
	in.Notef("stability is over %d refits, each on %d of the %d rows (--sample changes it)", refits, subset.MaxRows, in.Rows())

	byOutput := make([][][]int, len(byRefit[0]))
	for _, outputs := range byRefit {
		for output, clusters := range outputs {
			byOutput[output] = append(byOutput[output], clusters)
		}
	}
	return byOutput, nil
}

// startProgress shows that no refit is done yet, and returns a function that counts one more.
func startProgress(in *stage.Input) func() {
	const task = "refitting"
	var mu sync.Mutex // keeps the counts in rising order
	var done int64
	in.Progress(task, done, refits)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		in.Progress(task, done, refits)
	}
}

func refitOnce(ctx context.Context, in *stage.Input, subset stage.Subset, wanted func(stage.Field) bool) ([][]int, error) {
	model, err := in.FitSubset(ctx, subset)
	if err != nil {
		return nil, err
	}
	return Clusterings(in, model, SampleSize(in), wanted)
}
