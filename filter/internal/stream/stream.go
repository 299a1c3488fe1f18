// Package stream makes record readers that run one record ahead, on a goroutine of their own. Chained, they overlap
// reading, computing and writing.
package stream

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/internal/records"
)

// Emit sends a record, and takes over its reference.
type Emit = func(arrow.Record) error

// Producer makes a stream's records.
type Producer func(ctx context.Context, emit Emit) error

// New starts the producer. The error that it returns becomes the reader's.
func New(ctx context.Context, schema *arrow.Schema, produce Producer) array.RecordReader {
	ctx, cancel := context.WithCancel(ctx)
	produced := make(chan arrow.Record)
	emit := func(rec arrow.Record) error {
		select {
		case produced <- rec:
			return nil
		case <-ctx.Done():
			rec.Release()
			return context.Cause(ctx)
		}
	}
	var outcome error // the producer's, set before produced is closed
	go func() {
		defer close(produced)
		outcome = produce(ctx, emit)
	}()

	next := func() (rec arrow.Record, err error) {
		select {
		case rec = <-produced:
			if rec == nil {
				err = outcome
			}
		case <-ctx.Done():
		}
		if ctx.Err() == nil {
			return rec, err
		}
		if rec != nil {
			rec.Release()
		}
		return nil, context.Cause(ctx)
	}
	return records.NewReader(schema, next, cancel)
}

// ReadAhead reads in on a goroutine of its own. A cancelled context then ends the wait for the next
// record, even though in takes no context.
func ReadAhead(ctx context.Context, in array.RecordReader) array.RecordReader {
	in.Retain()
	return New(ctx, in.Schema(), func(_ context.Context, emit Emit) error {
		defer in.Release()
		for in.Next() {
			in.Record().Retain()
			if err := emit(in.Record()); err != nil {
				return err
			}
		}
		return in.Err()
	})
}

// Each returns the records that visit emits, for each of in's in turn, and ends with the error of finish. visit only
// borrows its record.
func Each(ctx context.Context, in array.RecordReader, schema *arrow.Schema, visit func(context.Context, arrow.Record, Emit) error, finish func() error) array.RecordReader {
	readCtx, stopReading := context.WithCancel(ctx)
	ahead := ReadAhead(readCtx, in)
	return New(ctx, schema, func(ctx context.Context, emit Emit) error {
		defer ahead.Release()
		defer stopReading()
		defer context.AfterFunc(ctx, stopReading)()
		for ahead.Next() {
			if err := visit(ctx, ahead.Record(), emit); err != nil {
				return err
			}
		}
		if err := ahead.Err(); err != nil {
			return err
		}
		return finish()
	})
}

// Map returns the new record that change makes of each of in's.
func Map(ctx context.Context, in array.RecordReader, schema *arrow.Schema, change func(arrow.Record) arrow.Record) array.RecordReader {
	visit := func(_ context.Context, rec arrow.Record, emit Emit) error { return emit(change(rec)) }
	return Each(ctx, in, schema, visit, func() error { return nil })
}
