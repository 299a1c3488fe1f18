// Package harness runs pipelines on labelled tables, through the real engine, and scores them. The calibration,
// the ablation and the tests of the traps all measure with it.
package harness

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/stages/internal/calibration/corpus"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/stability"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Run is the outcome of a pipeline.
type Run struct {
	// Clusters holds each cluster column, by its prefix. A row without a cluster has -1.
	Clusters map[string][]int
	// Messages has a line for each note and warning.
	Messages string
}

// Fit runs the steps on a table's rows, on one thread, since many tables run side by side.
func Fit(ctx context.Context, t *corpus.Table, steps ...filter.Step) (Run, error) {
	var messages strings.Builder
	config := filter.Config{Threads: 1, Log: func(_ string, _ filter.Level, message string) { messages.WriteString(message + "\n") }}
	result, err := filter.Fit(ctx, records(t), config, steps...)
	if err != nil {
		return Run{}, fmt.Errorf("%s, %s: %w", t.Suite, t.Name, err)
	}
	defer result.Release()

	run := Run{Clusters: map[string][]int{}}
	for result.Next() {
		for j, field := range result.Schema().Fields() {
			prefix, isCluster := strings.CutSuffix(field.Name, stage.RoleCluster)
			if !isCluster {
				continue
			}
			column := result.Record().Column(j).(*array.Int32)
			for i, cluster := range column.Int32Values() {
				if column.IsNull(i) {
					cluster = -1
				}
				run.Clusters[prefix] = append(run.Clusters[prefix], int(cluster))
			}
		}
	}
	run.Messages = messages.String()
	return run, result.Err()
}

func records(t *corpus.Table) array.RecordReader {
	var fields []arrow.Field
	var columns []arrow.Array
	for j := range t.Rows[0] {
		builder := array.NewFloat64Builder(memory.DefaultAllocator)
		for _, row := range t.Rows {
			builder.Append(row[j])
		}
		fields = append(fields, arrow.Field{Name: fmt.Sprint("x", j), Type: builder.Type()})
		columns = append(columns, builder.NewArray())
	}
	record := array.NewRecord(arrow.NewSchema(fields, nil), columns, -1)
	reader, _ := array.NewRecordReader(record.Schema(), []arrow.Record{record}) // the schemas are the same
	return reader
}

// ARI is the adjusted Rand index of clusters against the groups. It leaves out the rows that are noise.
func ARI(groups []int, k int, clusters []int) float64 {
	return stability.Compare(groups, k, [][]int{clusters}).Overall
}

// Each does count jobs on all cores, and returns their results in order.
func Each[T any](ctx context.Context, count int, job func(i int) (T, error)) ([]T, error) {
	results := make([]T, count)
	failures := make([]error, count)
	err := parallel.Each(ctx, runtime.GOMAXPROCS(0), count, func(_, i int) {
		results[i], failures[i] = job(i)
	})
	return results, cmp.Or(err, cmp.Or(failures...))
}
