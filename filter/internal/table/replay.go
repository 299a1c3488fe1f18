package table

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/filter/internal/stream"
)

// each replays the wanted columns. A batch is valid until visit returns, unless retained.
func (t *Table) each(ctx context.Context, wanted Columns, visit func(columns.Batch) error) error {
	return t.replay(ctx, t.spool.Replay, wanted, batchRows, visit)
}

// Drain is the last pass, which frees the spool as it reads. No batch has more than mostRows.
func (t *Table) Drain(ctx context.Context, wanted Columns, mostRows int, visit func(columns.Batch) error) error {
	defer t.Close()
	return t.replay(ctx, t.spool.Drain, wanted, mostRows, visit)
}

// readAhead replays a layer on a goroutine of its own, for a pass that would otherwise leave a core idle while it reads.
func (t *Table) readAhead(layer int, indices []int) array.RecordReader {
	records := t.spool.Replay(layer, indices)
	defer records.Release()
	// The pass watches its own context, and releases the reader when it ends.
	return stream.ReadAhead(context.Background(), records)
}

// layerOpener returns some columns of one layer of the spool.
type layerOpener func(layer int, indices []int) array.RecordReader

// replay ends a batch after mostRows, and wherever one of the layers that it comes from has a boundary.
func (t *Table) replay(ctx context.Context, open layerOpener, wanted Columns, mostRows int, visit func(columns.Batch) error) error {
	cursors, places := openLayers(open, wanted)
	for _, cursor := range cursors {
		defer cursor.Release()
	}
	for start := int64(0); start < t.Rows; {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		b := columns.Batch{Arrays: make([]arrow.Array, len(wanted)), Rows: mostRows, Start: start}
		for _, cursor := range cursors {
			if !cursor.fill() {
				return fmt.Errorf("cannot read the spooled input back after row %d: %w", start, cursor.Err())
			}
			b.Rows = min(b.Rows, cursor.left)
		}
		for i, c := range wanted {
			stored := cursors[c.layer].column(places[i], b.Rows)
			b.Arrays[i] = columns.ForReading(c.Arrow, stored)
			stored.Release()
		}
		err := visit(b)
		b.Release()
		if err != nil {
			return err
		}
		for _, cursor := range cursors {
			cursor.left -= b.Rows
		}
		start += int64(b.Rows)
	}
	return nil
}

// openLayers returns a cursor for each layer that has wanted columns, and each column's place in its
// cursor's records.
func openLayers(open layerOpener, wanted Columns) (cursors map[int]*layerCursor, places []int) {
	indices := map[int][]int{}
	for _, c := range wanted {
		place := slices.Index(indices[c.layer], c.index)
		if place < 0 {
			place = len(indices[c.layer])
			indices[c.layer] = append(indices[c.layer], c.index)
		}
		places = append(places, place)
	}
	if len(wanted) == 0 {
		indices[0] = []int{}
	}
	cursors = map[int]*layerCursor{}
	for layer, index := range indices {
		cursors[layer] = &layerCursor{RecordReader: open(layer, index)}
	}
	return cursors, places
}

// layerCursor is a place within the records of one layer.
type layerCursor struct {
	array.RecordReader
	// left counts the rows of the current record that have not been visited.
	left int
}

// fill moves to the next record if the current one is used up.
func (c *layerCursor) fill() bool {
	if c.left > 0 {
		return true
	}
	if !c.Next() {
		return false
	}
	c.left = int(c.Record().NumRows())
	return true
}

// column returns the next rows of a column, which the caller releases.
func (c *layerCursor) column(place, rows int) arrow.Array {
	whole := c.Record().Column(place)
	if rows == whole.Len() {
		whole.Retain()
		return whole
	}
	from := int64(whole.Len() - c.left)
	return array.NewSlice(whole, from, from+int64(rows))
}
