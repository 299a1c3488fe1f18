// Package table holds the rows of a fit in a spool, and shows them to a stage as scans and samples.
package table

import (
	"cmp"
	"context"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"golang.org/x/sync/errgroup"

	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/filter/internal/pick"
	"github.com/elmpipe/elmpipe/internal/spool"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// A spooled batch has at most batchRows rows and, unless its rows are huge, batchValues values.
const (
	batchRows   = 1 << 14
	batchValues = 1 << 21
)

// Table is the spooled input and the columns appended to it so far. Each stage's columns are a
// layer of the one spool, whose batches are smaller if the columns are wide.
type Table struct {
	Columns Columns
	Rows    int64
	// Fractional names the columns with a fraction in their first rows, which rules out an identifier.
	Fractional map[string]bool

	spool  *spool.Spool
	layers int
	// unread is the input from Open until Load.
	unread array.RecordReader
}

// Column is a column of a table, and where the spool has it.
type Column struct {
	stage.Field
	Arrow        arrow.Field
	layer, index int
}

// Columns are some columns of one table, in order.
type Columns []Column

// Fields describes the columns as a stage sees them.
func (list Columns) Fields() []stage.Field {
	fields := make([]stage.Field, len(list))
	for i, c := range list {
		fields[i] = c.Field
	}
	return fields
}

// ArrowFields describes the columns as they are written.
func (list Columns) ArrowFields() []arrow.Field {
	fields := make([]arrow.Field, len(list))
	for i, c := range list {
		fields[i] = c.Arrow
	}
	return fields
}

// Named finds the column of each field, by name.
func (list Columns) Named(fields []stage.Field) (Columns, error) {
	index := pick.NewIndex(list.Fields())
	found := make(Columns, len(fields))
	for j, f := range fields {
		i, err := index.Position(f.Name)
		if err != nil {
			return nil, err
		}
		found[j] = list[i]
	}
	return found, nil
}

func newTable(tmpDir string, fields []stage.Field, schema *arrow.Schema) *Table {
	t := &Table{Fractional: map[string]bool{}, spool: spool.New(tmpDir), layers: 1}
	for i, f := range fields {
		t.Columns = append(t.Columns, Column{Field: f, Arrow: schema.Field(i), index: i})
	}
	return t
}

// Close frees the spool. Nothing that was only read can be lost, so it has no error to tell.
func (t *Table) Close() {
	if t.unread != nil {
		t.unread.Release()
		t.unread = nil
	}
	_ = t.spool.Close()
}

// Derive spools the fields that derive makes of each batch of sources, and returns them. It does not add them to
// Columns. No batch has more than mostRows.
func (t *Table) Derive(ctx context.Context, sources Columns, fields []stage.Field, mostRows int, derive func(columns.Batch) (columns.Batch, error)) (Columns, error) {
	added := make(Columns, len(fields))
	for i, f := range fields {
		added[i] = Column{Field: f, Arrow: columns.ArrowField(f), layer: t.layers, index: i}
	}
	schema := arrow.NewSchema(added.ArrowFields(), nil)
	layer := t.layers
	t.layers++
	// One batch is spooled while the next is derived.
	spooling, ctx := errgroup.WithContext(ctx)
	spooling.SetLimit(1)
	err := t.replay(ctx, t.readAhead, sources, mostRows, func(b columns.Batch) error {
		derived, err := derive(b)
		if err != nil {
			return err
		}
		defer derived.Release()
		rec := array.NewRecord(schema, derived.Arrays, int64(b.Rows))
		spooling.Go(func() error {
			defer rec.Release()
			return t.spool.Append(layer, rec)
		})
		return nil
	})
	return added, cmp.Or(spooling.Wait(), err)
}
