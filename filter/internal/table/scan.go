package table

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// scanJob is one block of a scan. Merges run in block order: a job waits until turn is closed before it
// merges, and then closes done, which is the next job's turn.
type scanJob struct {
	spans      []columns.Span
	rows       int
	turn, done chan struct{}
	// In a weighted table, repeats counts the copies of each row of the spans, and firstCopy is the
	// number of the first among all copies.
	repeats   []int
	firstCopy int64
	// weights, if set, holds the weight of each row, which is then made only once.
	weights []int64
}

// send hands a full job to the workers, and starts the next.
func (job *scanJob) send(ctx context.Context, jobs chan<- scanJob) error {
	select {
	case jobs <- *job:
		*job = scanJob{firstCopy: job.firstCopy + int64(job.rows), turn: job.done, done: make(chan struct{})}
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func firstJob() scanJob {
	job := scanJob{turn: make(chan struct{}), done: make(chan struct{})}
	close(job.turn)
	return job
}

// Scan implements stage.Data.
func (v *View) Scan(fields []stage.Field, newVisitor func() stage.Visitor) error {
	if v.Weights == nil {
		return v.scan(v.cutBlocks, fields, newVisitor)
	}
	if most := max(scannedCopies, copiesPerRow*v.Table.Rows); v.Weights.copies > most {
		return tooManyCopies(v.Weights.column.Name, float64(v.Weights.copies), float64(most))
	}
	return v.scan(v.cutCopies, fields, newVisitor)
}

// ScanWeighted implements stage.Input's ScanWeighted. While the copies are cheap it makes them, since their sums
// then round just as those of the table of copies do.
func (v *View) ScanWeighted(fields []stage.Field, newVisitor func() stage.Visitor) error {
	if v.Rows() <= max(cheapCopies, copiesPerRow*v.Table.Rows) {
		return v.Scan(fields, newVisitor)
	}
	return v.scan(v.cutWeighted, fields, newVisitor)
}

// cutter sends the blocks of a scan, of size rows each.
type cutter func(ctx context.Context, wanted Columns, size int, jobs chan<- scanJob) error

func (v *View) scan(cut cutter, fields []stage.Field, newVisitor func() stage.Visitor) error {
	wanted, err := v.Columns.Named(fields)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(v.ctx)
	jobs := make(chan scanJob, v.Threads)
	group.Go(func() error {
		defer close(jobs)
		return cut(ctx, wanted, columns.RowsWithin(columns.BlockValues, fields, 8192), jobs)
	})
	for range v.Threads {
		reader := columns.NewReader(fields)
		visit := newVisitor()
		group.Go(func() error { return visitBlocks(ctx, jobs, reader, visit) })
	}
	return group.Wait()
}

// cutBlocks sends blocks of size rows, whatever the boundaries of the spooled batches.
func (v *View) cutBlocks(ctx context.Context, wanted Columns, size int, jobs chan<- scanJob) error {
	job := firstJob()
	return v.Table.each(ctx, wanted, func(b columns.Batch) error {
		for from := 0; from < b.Rows; {
			to := min(b.Rows, from+size-job.rows)
			b.Retain()
			job.spans = append(job.spans, b.Span(from, to))
			job.rows += to - from
			from = to
			if job.rows < size && b.Start+int64(to) < v.Table.Rows {
				continue
			}
			if err := job.send(ctx, jobs); err != nil {
				return err
			}
		}
		v.Progress(b.Start+int64(b.Rows), v.Table.Rows)
		return nil
	})
}

func visitBlocks(ctx context.Context, jobs <-chan scanJob, reader *columns.Reader, visit stage.Visitor) error {
	var copies stage.Block
	for job := range jobs {
		block, err := reader.Read(job.spans...)
		if err == nil && job.repeats != nil {
			job.expand(&copies, block)
			block = copies
		}
		var merge func()
		if err == nil {
			merge = visit(block)
		}
		select {
		case <-job.turn:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if err != nil {
			return err // only now, so that the error names the first bad row
		}
		if merge != nil {
			merge()
		}
		close(job.done)
		for _, span := range job.spans {
			columns.Batch{Arrays: span.Arrays}.Release()
		}
	}
	return nil
}
