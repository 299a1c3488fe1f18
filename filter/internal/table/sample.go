package table

import (
	"math/rand/v2"

	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Sample implements stage.Data.
func (v *View) Sample(fields []stage.Field, n int) (stage.Block, []int64, error) {
	wanted, err := v.Columns.Named(fields)
	if err != nil {
		return stage.Block{}, nil, err
	}
	if err := checkSampleSize(fields, min(int64(n), v.Rows())); err != nil {
		return stage.Block{}, nil, err
	}
	rows := sampleRows(v.Rows(), n, v.Seed)
	reader := columns.NewReader(fields)
	if v.Weights != nil {
		block, err := v.collectCopies(wanted, reader, rows)
		return block, rows, err
	}
	unread := rows
	var block stage.Block
	err = v.Table.replay(v.ctx, v.Table.readAhead, wanted, batchRows, func(b columns.Batch) (err error) {
		end := b.Start + int64(b.Rows)
		var picked []int
		for ; len(unread) > 0 && unread[0] < end; unread = unread[1:] {
			picked = append(picked, int(unread[0]-b.Start))
		}
		block, err = reader.Collect(b, picked, len(rows))
		v.Progress(end, v.Table.Rows)
		return err
	})
	return block, rows, err
}

// maxSampleValues is 2 GiB of vectors or 4 GiB of scalars, of which a fit holds a few copies.
const maxSampleValues = 1 << 29

func checkSampleSize(fields []stage.Field, rows int64) error {
	width := int64(columns.Width(fields))
	if rows*width <= maxSampleValues {
		return nil
	}
	return stage.Usagef("a sample of %d rows of %d values is above the limit of %d values in memory; give --sample %d or less",
		rows, width, maxSampleValues, maxSampleValues/width)
}

// sampleRows draws one row from each of n equal stretches, so that sorted input is sampled evenly.
func sampleRows(total int64, n int, seed uint64) []int64 {
	count := min(int64(max(n, 1)), total)
	random := rand.NewPCG(seed, uint64(count))
	// bound is i × total / count, computed so that it cannot overflow.
	bound := func(i int64) int64 { return i*(total/count) + i*(total%count)/count }
	rows := make([]int64, count)
	for i := range count {
		rows[i] = bound(i) + int64(random.Uint64()%uint64(bound(i+1)-bound(i)))
	}
	return rows
}
