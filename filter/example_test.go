package filter_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages"
	"github.com/elmpipe/elmpipe/stages/kmedoids"
	"github.com/elmpipe/elmpipe/stages/normalize"
	"github.com/elmpipe/elmpipe/stages/score"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const today = "visits,spend\n1,10.5\n2,12\n1,9\n30,800\n28,750\n"

func csvRows(text string) array.RecordReader {
	rows, err := arrowio.NewReader(strings.NewReader(text), arrowio.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	return rows
}

func printClusters(rows array.RecordReader) {
	defer rows.Release()
	for rows.Next() {
		fmt.Println(rows.Record().Column(rows.Schema().FieldIndices("cluster")[0]))
	}
	if err := rows.Err(); err != nil {
		log.Fatal(err)
	}
}

func ExampleFit() {
	labelled, err := filter.Fit(context.Background(), csvRows(today), filter.Config{},
		filter.Step{Stage: &normalize.Options{Log: []string{"spend"}}},
		filter.Step{Stage: &kmedoids.Options{K: 2}},
	)
	if err != nil {
		log.Fatal(err)
	}
	printClusters(labelled)
	// Output: [0 0 0 1 1]
}

func ExampleModel_Apply() {
	ctx := context.Background()
	var saved bytes.Buffer
	fitted, err := filter.Fit(ctx, csvRows(today), filter.Config{},
		filter.Step{Stage: &normalize.Options{}},
		filter.Step{Stage: &kmedoids.Options{K: 2}, SaveModel: &saved},
	)
	if err != nil {
		log.Fatal(err)
	}
	fitted.Release()

	model, err := filter.Load(&saved, stages.All())
	if err != nil {
		log.Fatal(err)
	}
	labelled, err := model.Apply(ctx, csvRows("spend,visits\n770,29\n11,2\n"), filter.Config{}, filter.ApplyOptions{})
	if err != nil {
		log.Fatal(err)
	}
	printClusters(labelled)
	// Output: [1 0]
}

// A failed gate is reported after the output, which is whole.
func ExampleResult() {
	scores, err := filter.Fit(context.Background(), csvRows(today), filter.Config{},
		filter.Step{Stage: &kmedoids.Options{K: 2}},
		filter.Step{Stage: &score.Options{Min: map[string]float64{"k": 3}}},
	)
	if err != nil {
		log.Fatal(err)
	}
	defer scores.Release()
	for scores.Next() {
		fmt.Println(scores.Record().ColumnName(1), scores.Record().Column(1))
	}
	if gate, failed := errors.AsType[stage.GateError](scores.Err()); failed {
		fmt.Println(gate)
	}
	// Output:
	// k [2]
	// k is 2, below Options.Min 3
}

func ExampleConfig_log() {
	config := filter.Config{Log: func(stage string, _ filter.Level, message string) { fmt.Println(stage+":", message) }}
	scaled, err := filter.Fit(context.Background(), csvRows(today), config, filter.Step{Stage: &normalize.Options{}})
	if err != nil {
		log.Fatal(err)
	}
	scaled.Release()
	// Output: normalize: using "visits", "spend"
}

func ExampleMarkNulls() {
	marked, err := filter.MarkNulls(context.Background(), csvRows("spend\n10.5\n-999.0\n"), []string{"-999"})
	if err != nil {
		log.Fatal(err)
	}
	defer marked.Release()
	for marked.Next() {
		fmt.Println(marked.Record().Column(0))
	}
	// Output: [10.5 (null)]
}
