package table

import (
	"context"
	"slices"

	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// This file shows a weighted table to a stage as its copies: in the very blocks and samples that a table
// with each row repeated would give.
// The copies are made a block at a time, and never spooled. A stage that only counts can ask for the weights instead.

// eachWeighed visits, in order, each row that has copies. Its batch starts with the wanted columns.
func (v *View) eachWeighed(ctx context.Context, wanted Columns, visit func(b columns.Batch, row int, copies int64) error) error {
	fields := []stage.Field{v.Weights.column}
	weightColumn, err := v.Columns.Named(fields)
	if err != nil {
		return err
	}
	reader := columns.NewReader(fields)
	var done int64
	return v.Table.each(ctx, slices.Concat(wanted, weightColumn), func(b columns.Batch) error {
		if b.Rows == 0 {
			return nil
		}
		block, err := reader.Read(columns.Span{Arrays: b.Arrays[len(wanted):], To: b.Rows, BatchStart: b.Start})
		if err != nil {
			return err
		}
		for row, weight := range block.Columns[0].Float64 {
			copies := v.Weights.copiesOf(b.Start+int64(row), weight)
			if copies == 0 {
				continue
			}
			if err := visit(b, row, copies); err != nil {
				return err
			}
			done += copies
		}
		v.Progress(done, v.Weights.copies)
		return nil
	})
}

// cutCopies is cutBlocks for a weighted table. A job's spans hold each of its rows once.
func (v *View) cutCopies(ctx context.Context, wanted Columns, size int, jobs chan<- scanJob) error {
	job := firstJob()
	return v.eachWeighed(ctx, wanted, func(b columns.Batch, row int, copies int64) error {
		for copies > 0 {
			taken := min(copies, int64(size-job.rows))
			job.addCopies(b, row, int(taken))
			copies -= taken
			end := job.firstCopy + int64(job.rows)
			if job.rows < size && end < v.Weights.copies {
				continue
			}
			if err := job.send(ctx, jobs); err != nil {
				return err
			}
		}
		return nil
	})
}

// cutWeighted sends each row that has copies once, with their number as its weight.
func (v *View) cutWeighted(ctx context.Context, wanted Columns, size int, jobs chan<- scanJob) error {
	job := firstJob()
	unsent := v.Weights.copies
	return v.eachWeighed(ctx, wanted, func(b columns.Batch, row int, copies int64) error {
		job.addCopies(b, row, 1)
		job.weights = append(job.weights, copies)
		unsent -= copies
		if job.rows < size && unsent > 0 {
			return nil
		}
		return job.send(ctx, jobs)
	})
}

// addCopies puts a row of the batch, which follows the job's other rows, into the job count times.
func (job *scanJob) addCopies(b columns.Batch, row, count int) {
	last := len(job.spans) - 1
	if last >= 0 && job.spans[last].BatchStart == b.Start && job.spans[last].To == row {
		job.spans[last].To++
	} else {
		b.Retain()
		job.spans = append(job.spans, b.Span(row, row+1))
	}
	job.repeats = append(job.repeats, count)
	job.rows += count
}

// expand fills a block with the job's copies, given its spans as they were read.
func (job *scanJob) expand(copies *stage.Block, once stage.Block) {
	copies.Start = job.firstCopy
	copies.Weights = job.weights
	copies.SourceRows = copies.SourceRows[:0]
	places := make([]int, 0, job.rows)
	place := 0
	for _, span := range job.spans {
		for row := span.From; row < span.To; row++ {
			for range job.repeats[place] {
				places = append(places, place)
				copies.SourceRows = append(copies.SourceRows, span.BatchStart+int64(row))
			}
			place++
		}
	}
	copies.Gather(once, places)
}

// collectCopies reads the copies that have the given numbers, which rise.
func (v *View) collectCopies(wanted Columns, reader *columns.Reader, numbers []int64) (stage.Block, error) {
	var block stage.Block
	total := len(numbers)
	var sources []int64
	var end int64
	err := v.eachWeighed(v.ctx, wanted, func(b columns.Batch, row int, copies int64) (err error) {
		end += copies
		for len(numbers) > 0 && numbers[0] < end {
			block, err = reader.Collect(b, []int{row}, total)
			if err != nil {
				return err
			}
			sources = append(sources, b.Start+int64(row))
			numbers = numbers[1:]
		}
		return nil
	})
	block.SourceRows = sources
	return block, err
}
