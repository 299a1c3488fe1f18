package parquet

import (
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/internal/flat"
	"github.com/elmpipe/elmpipe/internal/records"
	"github.com/elmpipe/elmpipe/internal/remedy"
)

// Batches are cut to about this size, whatever the size of the row groups.
const (
	batchRows  = 1 << 16
	batchBytes = 4 << 20
)

// NewReader reads a Parquet file of the given size, batch by batch. It fits arrowio.ReadOptions.Parquet.
// A file is read whole, or Err says why not.
func NewReader(r io.ReaderAt, size int64) (_ array.RecordReader, err error) {
	defer catch(&err, damaged)
	footer, err := readFooter(r, size)
	if err != nil {
		return nil, remedy.Error(err)
	}
	f := &reader{groups: footer.groups}
	f.schema, f.columns, f.leaves, err = readSchema(r, footer)
	if err != nil {
		return nil, err
	}
	return records.NewReader(f.schema, f.next, func() {}), nil
}

type reader struct {
	schema  *arrow.Schema
	columns []*node
	leaves  []*node

	groups         []rowGroup // those not yet opened
	rowsLeft, step int64      // in the current row group
	rowBytes       float64    // about the size of its rows
}

func (f *reader) next() (_ arrow.Record, err error) {
	defer catch(&err, damaged)
	for f.rowsLeft == 0 {
		if len(f.groups) == 0 {
			*f = reader{} // its pages would otherwise stay in memory throughout a fit
			return nil, nil
		}
		f.openGroup(f.groups[0])
		f.groups = f.groups[1:]
	}
	rows := min(f.step, f.rowsLeft)
	f.rowsLeft -= rows
	size := int(float64(rows) * f.rowBytes)
	failed, err := eachColumn(len(f.leaves), size, func(i int) error {
		return f.leaves[i].values.load(int(rows), f.rowsLeft == 0)
	})
	if err != nil {
		return nil, inColumn(f.leaves[failed].column, err)
	}
	columns := make([]*array.Data, len(f.columns))
	failed, err = eachColumn(len(columns), size, func(i int) (err error) {
		columns[i], err = f.columns[i].assemble(slots{})
		if err != nil {
			return err
		}
		return flat.Validate(columns[i])
	})
	if err != nil {
		return nil, inColumn(f.columns[failed].column, err)
	}
	return flat.NewRecord(f.schema, columns, int(rows)), nil
}

func (f *reader) openGroup(group rowGroup) {
	var size float64
	for i, c := range group.chunks {
		f.leaves[i].values.open(c)
		size += max(8*float64(c.entries), float64(c.plainSize), 1)
	}
	f.rowsLeft = group.rows
	f.rowBytes = size / float64(max(1, group.rows))
	f.step = int64(max(1, min(batchRows, batchBytes/f.rowBytes)))
}
