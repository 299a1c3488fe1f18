package table

import (
	"errors"
	"slices"

	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Subset copies some columns of the subset's rows into a table of their own. The view must have the subset's seed.
func (v *View) Subset(fields []stage.Field, subset stage.Subset, tmpDir string) (*Table, error) {
	builder := columns.NewBuilder(fields)
	t := newTable(tmpDir, fields, builder.Schema())
	var spoolErr error
	flush := func() {
		rec := builder.NewRecord()
		defer rec.Release()
		if spoolErr == nil {
			spoolErr = t.append(rec, nil)
		}
	}
	// Several subsets are held at once, so their batches are small.
	fullBatch := columns.RowsWithin(batchValues/4, fields, batchRows)
	err := v.eachSampled(fields, subset, func(b stage.Block, rows []int) {
		for len(rows) > 0 {
			count := min(len(rows), fullBatch-builder.Rows())
			builder.Append(b, rows[:count])
			rows = rows[count:]
			if builder.Rows() == fullBatch {
				flush()
			}
		}
	})
	flush()
	err = errors.Join(err, spoolErr)
	if err == nil && t.Rows == 0 {
		err = errors.New("the subset has no rows")
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// eachSampled visits, in order, the blocks that hold the rows of the subset.
func (v *View) eachSampled(fields []stage.Field, subset stage.Subset, visit func(b stage.Block, rows []int)) error {
	if subset.MaxRows == 0 {
		return v.eachMatch(fields, subset, visit)
	}
	if subset.Where == nil {
		// With no condition to test, the rows outside the sample need not be decoded.
		block, _, err := v.Sample(fields, subset.MaxRows)
		if err == nil {
			visit(block, matching(block, subset))
		}
		return err
	}

	var matches int64
	if err := v.eachMatch(nil, subset, func(_ stage.Block, rows []int) { matches += int64(len(rows)) }); err != nil {
		return err
	}
	unvisited := sampleRows(matches, subset.MaxRows, v.Seed)
	var first int64
	return v.eachMatch(fields, subset, func(b stage.Block, rows []int) {
		var drawn []int
		for ; len(unvisited) > 0 && unvisited[0] < first+int64(len(rows)); unvisited = unvisited[1:] {
			drawn = append(drawn, rows[unvisited[0]-first])
		}
		first += int64(len(rows))
		visit(b, drawn)
	})
}

// eachMatch visits each block in order, with its rows that meet the subset's condition. A block starts with the fields.
func (v *View) eachMatch(fields []stage.Field, subset stage.Subset, visit func(b stage.Block, rows []int)) error {
	scanned := slices.Clone(fields)
	if subset.Where != nil {
		scanned = append(scanned, *subset.Where)
	}
	return v.Scan(scanned, func() stage.Visitor {
		return func(b stage.Block) func() {
			rows := matching(b, subset)
			return func() { visit(b, rows) }
		}
	})
}

// matching lists the rows that meet the subset's condition, if it has one. That is on the block's last column.
func matching(b stage.Block, subset stage.Subset) (rows []int) {
	for row := range b.Rows {
		if subset.Where == nil || b.Columns[len(b.Columns)-1].At(row) == subset.Equals {
			rows = append(rows, row)
		}
	}
	return rows
}
