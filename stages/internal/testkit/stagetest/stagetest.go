// Package stagetest runs stages through the real engine, on tables built in memory.
package stagetest

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/internal/remedy"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Tests match messages as they are written. Package remedy tests what a Go caller gets.
func init() { remedy.KeepFlags() }

// Column is a named []float64, []int64, []string, []arrow.Date32, []arrow.Duration (in seconds) or kernel.Matrix.
// An empty string is null.
type Column struct {
	Name   string
	Values any
}

// Table builds a record of the columns.
func Table(columns ...Column) arrow.Record {
	var fields []arrow.Field
	var arrays []arrow.Array
	for _, c := range columns {
		arr := build(c.Values)
		fields = append(fields, arrow.Field{Name: c.Name, Type: arr.DataType(), Nullable: true})
		arrays = append(arrays, arr)
	}
	return array.NewRecord(arrow.NewSchema(fields, nil), arrays, -1)
}

func build(values any) arrow.Array {
	switch v := values.(type) {
	case []float64:
		return fill(array.NewFloat64Builder(memory.DefaultAllocator), v, nil)
	case []int64:
		return fill(array.NewInt64Builder(memory.DefaultAllocator), v, nil)
	case []arrow.Date32:
		return fill(array.NewDate32Builder(memory.DefaultAllocator), v, nil)
	case []arrow.Duration:
		return fill(array.NewDurationBuilder(memory.DefaultAllocator, &arrow.DurationType{Unit: arrow.Second}), v, nil)
	case []string:
		valid := make([]bool, len(v))
		for i, text := range v {
			valid[i] = text != ""
		}
		return fill(array.NewStringBuilder(memory.DefaultAllocator), v, valid)
	}
	m := values.(kernel.Matrix)
	b := array.NewFixedSizeListBuilder(memory.DefaultAllocator, int32(m.Cols), arrow.PrimitiveTypes.Float32)
	for range m.Rows {
		b.Append(true)
	}
	b.ValueBuilder().(*array.Float32Builder).AppendValues(m.Data, nil)
	return b.NewArray()
}

func fill[T any](b interface {
	AppendValues([]T, []bool)
	NewArray() arrow.Array
}, values []T, valid []bool) arrow.Array {
	b.AppendValues(values, valid)
	return b.NewArray()
}

// Columns splits a matrix into the float64 columns x0, x1...
func Columns(m kernel.Matrix) []Column {
	columns := make([]Column, m.Cols)
	for j := range columns {
		values := make([]float64, m.Rows)
		for i := range values {
			values[i] = float64(m.Row(i)[j])
		}
		columns[j] = Column{fmt.Sprint("x", j), values}
	}
	return columns
}

// Batches returns a reader of the table, in batches of at most size rows.
func Batches(table arrow.Record, size int64) array.RecordReader {
	var batches []arrow.Record
	for from := int64(0); from < table.NumRows(); from += size {
		batches = append(batches, table.NewSlice(from, min(from+size, table.NumRows())))
	}
	reader, _ := array.NewRecordReader(table.Schema(), batches) // they share its schema
	return reader
}

// Output is all that a run produced.
type Output struct {
	arrow.Record
	Prose    string
	Document []byte
	// Messages has a line for each note, caution and warning.
	Messages string
	// Model is the saved chain.
	Model []byte
}

// Run fits the stages with the engine's defaults, and fails the test on an error.
func Run(t testing.TB, table arrow.Record, stages ...stage.Stage) *Output {
	t.Helper()
	steps := make([]filter.Step, len(stages))
	for i, s := range stages {
		steps[i].Stage = s
	}
	return RunSteps(t, table, steps...)
}

// RunSteps fits the steps on the table as one batch, and fails the test on an error.
func RunSteps(t testing.TB, table arrow.Record, steps ...filter.Step) *Output {
	t.Helper()
	out, err := Try(t, table, steps...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// Label applies a saved chain of the known stages with the default options, and fails the test on an error.
func Label(t testing.TB, saved []byte, in array.RecordReader, known ...stage.Stage) *Output {
	t.Helper()
	out, err := Apply(t, saved, in, filter.ApplyOptions{}, known...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// Try fits the steps on the table as one batch, and returns an error in place of failing the test.
func Try(t testing.TB, table arrow.Record, steps ...filter.Step) (*Output, error) {
	return Fit(t, Batches(table, max(1, table.NumRows())), 0, steps...)
}

// Fit fits the steps on the given number of threads, or on all if that is 0. If the last step is a
// Fitter, it saves the chain in Output.Model. After a failed gate it returns both output and error.
func Fit(t testing.TB, in array.RecordReader, threads int, steps ...filter.Step) (*Output, error) {
	var model bytes.Buffer
	if _, fits := steps[len(steps)-1].Stage.(stage.Fitter); fits {
		steps[len(steps)-1].SaveModel = &model
	}
	var log messages
	result, err := filter.Fit(t.Context(), in, filter.Config{Threads: threads, Log: log.add}, steps...)
	if err != nil {
		return nil, err
	}
	out := &Output{Prose: result.Prose, Document: result.Document, Model: model.Bytes()}
	out.Record, err = readAll(result)
	out.Messages = log.text.String()
	return out, err
}

// Apply loads a saved chain of the known stages, and applies it. After a failed gate it returns both
// output and error.
func Apply(t testing.TB, saved []byte, in array.RecordReader, options filter.ApplyOptions, known ...stage.Stage) (*Output, error) {
	model, err := filter.Load(bytes.NewReader(saved), known)
	if err != nil {
		return nil, err
	}
	var log messages
	records, err := model.Apply(t.Context(), in, filter.Config{Log: log.add}, options)
	if err != nil {
		return nil, err
	}
	all, err := readAll(records)
	return &Output{Record: all, Messages: log.text.String()}, err
}

// messages collects the engine's log, which several goroutines may write to.
type messages struct {
	mu   sync.Mutex
	text strings.Builder
}

func (m *messages) add(stage string, _ filter.Level, message string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	fmt.Fprintf(&m.text, "%s: %s\n", stage, message)
}

// readAll joins all batches into one record, and releases the reader.
func readAll(records array.RecordReader) (arrow.Record, error) {
	defer records.Release()
	chunks := make([][]arrow.Array, records.Schema().NumFields())
	// Each column starts with an empty array, since Concatenate needs one even if there is no batch.
	for j := range chunks {
		chunks[j] = []arrow.Array{array.MakeArrayOfNull(memory.DefaultAllocator, records.Schema().Field(j).Type, 0)}
	}
	for records.Next() {
		records.Record().Retain()
		for j, arr := range records.Record().Columns() {
			chunks[j] = append(chunks[j], arr)
		}
	}
	arrays := make([]arrow.Array, len(chunks))
	for j := range arrays {
		var err error
		arrays[j], err = array.Concatenate(chunks[j], memory.DefaultAllocator)
		if err != nil {
			return nil, err
		}
	}
	return array.NewRecord(records.Schema(), arrays, -1), records.Err()
}

// Named returns the column of that name.
func (o *Output) Named(name string) arrow.Array {
	return o.Column(o.Schema().FieldIndices(name)[0])
}

// Numbers returns a numeric or boolean column, with NaN for null.
func (o *Output) Numbers(name string) []float64 {
	arr := o.Named(name)
	values := make([]float64, arr.Len())
	for i := range values {
		switch v := arr.GetOneForMarshal(i).(type) {
		case float64:
			values[i] = v
		case int32:
			values[i] = float64(v)
		case int64:
			values[i] = float64(v)
		case bool:
			if v {
				values[i] = 1
			}
		default:
			values[i] = math.NaN()
		}
	}
	return values
}

// Clusters returns the cluster column, with -1 for null.
func (o *Output) Clusters() []int32 {
	var clusters []int32
	for _, v := range o.Numbers(stage.RoleCluster) {
		if math.IsNaN(v) {
			v = -1
		}
		clusters = append(clusters, int32(v))
	}
	return clusters
}

// Vectors returns a vector column.
func (o *Output) Vectors(name string) kernel.Matrix {
	list := o.Named(name).(*array.FixedSizeList)
	values := list.ListValues().(*array.Float32).Float32Values()
	return kernel.Matrix{Rows: list.Len(), Cols: len(values) / list.Len(), Data: values}
}
