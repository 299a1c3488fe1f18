package main

import (
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"gonum.org/v1/gonum/stat"
)

// column holds either numbers, with NaN for a missing one, or texts.
type column struct {
	name    string
	numbers []float64
	texts   []string
}

type table []column

func (t table) rows() int { return max(len(t[0].numbers), len(t[0].texts)) }

// take copies the rows.
func (t table) take(rows []int) table {
	taken := make(table, len(t))
	for j, c := range t {
		taken[j] = column{name: c.name, numbers: take(c.numbers, rows), texts: take(c.texts, rows)}
	}
	return taken
}

func take[T any](values []T, rows []int) []T {
	if values == nil {
		return nil
	}
	taken := make([]T, len(rows))
	for i, row := range rows {
		taken[i] = values[row]
	}
	return taken
}

func (t table) reader() array.RecordReader {
	var fields []arrow.Field
	var arrays []arrow.Array
	for _, c := range t {
		arr := c.array()
		fields = append(fields, arrow.Field{Name: c.name, Type: arr.DataType(), Nullable: true})
		arrays = append(arrays, arr)
	}
	schema := arrow.NewSchema(fields, nil)
	reader, _ := array.NewRecordReader(schema, []arrow.Record{array.NewRecord(schema, arrays, -1)}) // the schemas are the same
	return reader
}

func (c column) array() arrow.Array {
	if c.texts != nil {
		builder := array.NewStringBuilder(memory.DefaultAllocator)
		builder.AppendValues(c.texts, nil)
		return builder.NewArray()
	}
	builder := array.NewFloat64Builder(memory.DefaultAllocator)
	builder.AppendValues(c.numbers, nil)
	return builder.NewArray()
}

// correlation is Pearson's, over the rows that have both numbers.
func correlation(a, b column) float64 {
	var xs, ys []float64
	for i, x := range a.numbers {
		if y := b.numbers[i]; !math.IsNaN(x + y) {
			xs = append(xs, x)
			ys = append(ys, y)
		}
	}
	return stat.Correlation(xs, ys, nil)
}
