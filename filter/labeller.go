package filter

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/filter/internal/drift"
	"github.com/elmpipe/elmpipe/filter/internal/mapping"
	"github.com/elmpipe/elmpipe/filter/internal/pick"
	"github.com/elmpipe/elmpipe/internal/records"
	"github.com/elmpipe/elmpipe/internal/remedy"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Labeller is a model that is bound to one schema. [Model.Bind] returns one. It serves one goroutine at a time.
type Labeller struct {
	input, output *arrow.Schema
	options       ApplyOptions
	log           reporter

	marker *nullMarker
	// sources holds the position in the input of each column that the mapper reads.
	sources   []int
	mapper    *mapping.Mapper
	segments  []Segments
	monitor   *drift.Monitor
	rows      int64
	hasFailed bool
}

// Schema is that of the records that Label returns.
func (l *Labeller) Schema() *arrow.Schema { return l.output }

// Label returns a record of the bound schema with the model's columns appended, as Apply describes them. The caller
// releases both records. After an error, it can go on with other records.
func (l *Labeller) Label(ctx context.Context, rec arrow.Record) (arrow.Record, error) {
	if err := records.CheckTypes(l.input, rec); err != nil {
		return nil, err
	}
	rec = l.marker.mark(rec)
	defer rec.Release()
	in := columns.Batch{Rows: int(rec.NumRows()), Start: l.rows}
	for i, column := range rec.Columns() {
		in.Arrays = append(in.Arrays, columns.ForReading(l.output.Field(i), column))
	}
	defer in.Release()

	var out columns.Batch
	unlike, err := l.monitor.Watch(in, func(observe func(worker, step int, in, out stage.Block)) (err error) {
		out, err = l.mapper.Map(ctx, in.Pick(l.sources), observe)
		return err
	})
	if err != nil {
		l.hasFailed = true
		return nil, remedy.Error(err)
	}
	for _, segment := range l.segments {
		clusters := out.Arrays[slices.Index(pick.Names(l.mapper.Outputs()), segment.ClusterColumn)]
		out.Arrays = append(out.Arrays, segment.spell(clusters.(*array.Int32)))
	}
	out.Arrays = append(out.Arrays, columns.Flags(unlike))
	defer out.Release()

	l.rows += rec.NumRows()
	l.log.progress("labelling", l.rows, 0)
	return array.NewRecord(l.output, slices.Concat(rec.Columns(), out.Arrays), rec.NumRows()), nil
}

// Reset forgets the rows so far, so that later ones are numbered and judged as a new Labeller would.
func (l *Labeller) Reset() {
	l.rows = 0
	l.hasFailed = false
	l.mapper.Reset()
	l.monitor.Reset()
}

// Finish reports on all the rows so far, and returns a stage.GateError if they fail ApplyOptions.MaxDrift. After a
// record has failed it reports nothing, and returns an error, since that record's rows were counted only in part.
func (l *Labeller) Finish() error {
	if l.hasFailed {
		return &StepError{l.log.stage, errors.New("the drift cannot be judged, since a record has failed; call Reset")}
	}
	l.mapper.ReportNulls(l.log)
	if err := l.monitor.Conclude(); err != nil {
		return &StepError{l.log.stage, err}
	}
	return nil
}
