// Command library times one call of the Go library, for the sweep of `make bench`. It writes the file out, and prints its seconds.
//
//	library INPUT WORK OPTIONS
//
// INPUT is an Arrow stream. WORK is a stage's name, and OPTIONS its struct as JSON; or WORK is apply, and OPTIONS the
// ApplyOptions for model.json; or WORK is convert.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages"
	"github.com/elmpipe/elmpipe/stages/report"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: library INPUT WORK OPTIONS")
	}
	start := time.Now()
	if err := run(context.Background(), os.Args[1], os.Args[2], []byte(os.Args[3])); err != nil {
		log.Fatal(err)
	}
	fmt.Println(time.Since(start).Seconds())
}

func run(ctx context.Context, input, work string, options []byte) error {
	file, err := os.Open(input)
	if err != nil {
		return err
	}
	rows, err := arrowio.NewReader(file, arrowio.ReadOptions{})
	if err != nil {
		return err
	}
	switch work {
	case "convert":
		return write(rows, arrowio.WriteOptions{Format: arrowio.CSV})
	case "apply":
		return apply(ctx, rows, options)
	}
	return fit(ctx, rows, work, options)
}

func fit(ctx context.Context, rows array.RecordReader, name string, options []byte) error {
	for _, s := range append(stages.All(), &report.Options{}) {
		if s.About().Name != name {
			continue
		}
		if err := json.Unmarshal(options, s); err != nil {
			return err
		}
		result, err := filter.Fit(ctx, rows, filter.Config{Stages: stages.All()}, filter.Step{Stage: s})
		if err != nil {
			return err
		}
		if result.Document != nil {
			return os.WriteFile("out", result.Document, 0o600)
		}
		return write(result, arrowio.WriteOptions{})
	}
	return fmt.Errorf("there is no stage %q", name)
}

func apply(ctx context.Context, rows array.RecordReader, encoded []byte) error {
	var options filter.ApplyOptions
	if err := json.Unmarshal(encoded, &options); err != nil {
		return err
	}
	saved, err := os.Open("model.json")
	if err != nil {
		return err
	}
	model, err := filter.Load(saved, stages.All())
	if err != nil {
		return err
	}
	labelled, err := model.Apply(ctx, rows, filter.Config{}, options)
	if err != nil {
		return err
	}
	return write(labelled, arrowio.WriteOptions{})
}

func write(rows array.RecordReader, options arrowio.WriteOptions) error {
	file, err := os.Create("out")
	if err != nil {
		return err
	}
	writer, err := arrowio.NewWriter(file, rows.Schema(), options)
	if err != nil {
		return err
	}
	for rows.Next() {
		if err := writer.Write(rows.Record()); err != nil {
			return err
		}
	}
	return errors.Join(rows.Err(), writer.Close(), file.Close())
}
