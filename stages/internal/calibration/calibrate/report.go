package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages/internal/calibration/corpus"
	"github.com/elmpipe/elmpipe/stages/internal/calibration/harness"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/separation"
	"github.com/elmpipe/elmpipe/stages/kmeans"
)

const reportTables = 600

// result is a table's outcome, beside that of plain k-means given k.
type result struct {
	table *corpus.Table
	harness.Outcome
	kmeans float64
}

func report(ctx context.Context, data string) error {
	tables, err := suites(ctx, reportSeed, reportTables, data)
	if err != nil {
		return err
	}
	results, err := harness.Each(ctx, len(tables), func(i int) (result, error) { return measure(ctx, tables[i]) })
	if err != nil {
		return err
	}
	page := fmt.Sprintf(reportPage, reportTables, accuracyTable(results), verdictTable(results))
	return publish("calibration.md", page, data != "")
}

const reportPage = `# Calibration of the choice of k

` + "`make calibrate DATA=dir`" + ` writes this page. It runs the default pipeline once on each of %d
[generated tables](../internals/calibration.md) that the scorer was not trained on, and on the [public sets](../reference/accuracy.md#regenerating-the-figures).

## Accuracy

Each figure is a mean adjusted Rand index. Single populations have none.

%s
## Verdict

What the clusterer said of the k that it chose, on the generated tables whose structure is known. Groups are *separate* if
each lies 6 deviations or more from its nearest. They *overlap* if none is nearer than 3, and half are within 3.8.

%s`

func measure(ctx context.Context, t *corpus.Table) (r result, err error) {
	r.table = t
	r.Outcome, err = harness.Measure(ctx, t, true, true)
	if err != nil {
		return r, err
	}
	run, err := harness.Fit(ctx, t, append(harness.Scaling(t), filter.Step{Stage: &kmeans.Options{K: t.K()}})...)
	if err != nil {
		return r, err
	}
	r.kmeans = harness.ARI(t.Groups, t.K(), run.Clusters[""])
	return r, nil
}

func accuracyTable(results []result) string {
	bySuite := map[string][]result{}
	for _, r := range results {
		if r.table.K() > 1 {
			bySuite[r.table.Suite] = append(bySuite[r.table.Suite], r)
		}
	}
	table := header("Suite", "Tables", "Without k", "Given k", "k-means given k", "Right k", "Over 0.2 below k-means, given k")
	for _, suite := range slices.Sorted(maps.Keys(bySuite)) {
		members := bySuite[suite]
		mean := func(figure func(result) float64) string {
			sum := 0.0
			for _, r := range members {
				sum += figure(r)
			}
			return fmt.Sprintf("%.3f", sum/float64(len(members)))
		}
		table += row(suite, strconv.Itoa(len(members)),
			mean(func(r result) float64 { return r.Chosen }),
			mean(func(r result) float64 { return r.Given }),
			mean(func(r result) float64 { return r.kmeans }),
			share(members, func(r result) bool { return r.K == r.table.K() }),
			share(members, func(r result) bool { return r.Given < r.kmeans-0.2 }))
	}
	return table
}

func verdictTable(results []result) string {
	verdicts := []separation.Verdict{separation.Separate, separation.Overlapping, separation.Slices}
	table := header("The table holds", "Tables", "Called separate", "Called overlapping", "Called one population", "k is 2 or 3")
	for _, truth := range []struct {
		corpus.Structure
		name string
	}{{corpus.Separate, "Separate groups"}, {corpus.Overlapping, "Overlapping groups"}, {corpus.OnePopulation, "One population"}} {
		members := slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.table.Structure != truth.Structure })
		cells := []string{truth.name, strconv.Itoa(len(members))}
		for _, verdict := range verdicts {
			cells = append(cells, share(members, func(r result) bool { return r.Verdict == verdict }))
		}
		table += row(append(cells, share(members, func(r result) bool { return r.K <= 3 }))...)
	}
	return table
}

// share is the percentage of the results of which something is true.
func share(results []result, isTrue func(result) bool) string {
	others := slices.DeleteFunc(slices.Clone(results), isTrue)
	return fmt.Sprintf("%.0f%%", 100-100*float64(len(others))/float64(len(results)))
}
