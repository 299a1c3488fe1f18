package filter

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/filter/internal/mapping"
	"github.com/elmpipe/elmpipe/filter/internal/stream"
	"github.com/elmpipe/elmpipe/filter/internal/table"
	"github.com/elmpipe/elmpipe/internal/sequence"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// appending is the columns that a model appends, before they are computed.
type appending struct {
	*mapping.Mapper
	sources table.Columns
}

func newAppending(mapper *mapping.Mapper, visible table.Columns) (*appending, error) {
	sources, err := visible.Named(mapper.Inputs())
	return &appending{mapper, sources}, err
}

// spool computes the columns into the table's spool, as the given fields.
func (a *appending) spool(ctx context.Context, t *table.Table, fields []stage.Field, log reporter) (table.Columns, error) {
	return t.Derive(ctx, a.sources, fields, a.PieceRows(), func(b columns.Batch) (columns.Batch, error) {
		log.progress("mapping", b.Start, t.Rows)
		return a.Map(ctx, b, nil)
	})
}

// emit returns the summary, or else replays the table. The last step's columns, which may be nil, are computed as
// the result is read. Either way the table is closed in the end.
func (f *fitting) emit(ctx context.Context, last *plan, appended *appending) (*Result, error) {
	if f.summary != nil {
		f.table.Close()
		records := tableReader(ctx, cmp.Or(f.summary.Table, &stage.Table{}), f.gate)
		return &Result{RecordReader: records, Prose: f.summary.Prose, Document: f.summary.Document}, nil
	}
	if appended == nil {
		appended = &appending{Mapper: mapping.New(sequence.New(), mapping.Options{Threads: 1})}
	}
	stored := slices.DeleteFunc(f.table.Columns, func(c table.Column) bool { return !last.writes(c.Field) })
	fields := stored.ArrowFields()
	for _, output := range appended.Outputs() {
		fields = append(fields, columns.ArrowField(output))
	}
	schema, err := f.chain.Schema(fields, f.metadata)
	if err != nil {
		f.table.Close()
		return nil, err
	}
	records := stream.New(ctx, schema, func(ctx context.Context, send stream.Emit) error {
		err := f.table.Drain(ctx, slices.Concat(stored, appended.sources), appended.PieceRows(), func(b columns.Batch) error {
			last.log.progress("writing", b.Start, f.table.Rows)
			rec, err := appended.extend(ctx, schema, b)
			if err != nil {
				return &StepError{last.log.stage, err}
			}
			return send(rec)
		})
		if err != nil {
			return err
		}
		appended.ReportNulls(last.log)
		return f.gate
	})
	return &Result{RecordReader: records}, nil
}

// extend makes a record of a batch that has the stored columns, and then the sources of the appended ones.
func (a *appending) extend(ctx context.Context, schema *arrow.Schema, b columns.Batch) (arrow.Record, error) {
	arrays := make([]arrow.Array, len(b.Arrays)-len(a.sources))
	for i := range arrays {
		arrays[i] = columns.ForWriting(b.Arrays[i])
	}
	b.Arrays = b.Arrays[len(arrays):]
	mapped, err := a.Map(ctx, b, nil)
	if err != nil {
		return nil, err
	}
	defer mapped.Release()
	return array.NewRecord(schema, append(arrays, mapped.Arrays...), int64(b.Rows)), nil
}
