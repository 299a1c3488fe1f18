// Package records does the bookkeeping that every reader and writer of record batches needs.
package records

import (
	"fmt"
	"sync/atomic"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/internal/remedy"
)

// NewReader returns a reader that calls next until that gives no record or fails. It releases each
// record when the next is read, and calls done on its own last Release.
func NewReader(schema *arrow.Schema, next func() (arrow.Record, error), done func()) array.RecordReader {
	r := &reader{schema: schema, next: next, done: done}
	r.references.Store(1)
	return r
}

type reader struct {
	schema     *arrow.Schema
	next       func() (arrow.Record, error)
	done       func()
	references atomic.Int64
	record     arrow.Record
	err        error
	ended      bool
}

func (r *reader) Schema() *arrow.Schema { return r.schema }
func (r *reader) Record() arrow.Record  { return r.record }
func (r *reader) Err() error            { return remedy.Error(r.err) }
func (r *reader) Retain()               { r.references.Add(1) }

func (r *reader) Next() bool {
	r.dropRecord()
	if !r.ended {
		r.record, r.err = r.next()
		r.ended = r.record == nil
	}
	return !r.ended
}

func (r *reader) Release() {
	if r.references.Add(-1) == 0 {
		r.dropRecord()
		r.ended = true
		r.done()
	}
}

func (r *reader) dropRecord() {
	if r.record != nil {
		r.record.Release()
		r.record = nil
	}
}

// Batches is the reverse of NewReader: it returns a function that gives r's records, retained, and then nil.
func Batches(r array.RecordReader) func() (arrow.Record, error) {
	return func() (arrow.Record, error) {
		if !r.Next() {
			return nil, r.Err()
		}
		r.Record().Retain()
		return r.Record(), nil
	}
}

// CheckTypes keeps a writer from putting a batch under a schema that does not describe it.
func CheckTypes(schema *arrow.Schema, record arrow.Record) error {
	if record.Schema() == schema {
		return nil
	}
	if int(record.NumCols()) != schema.NumFields() {
		return fmt.Errorf("a batch has %d columns where its schema has %d", record.NumCols(), schema.NumFields())
	}
	for i, column := range record.Columns() {
		if field := schema.Field(i); field.Type != column.DataType() && !arrow.TypeEqual(field.Type, column.DataType()) {
			return fmt.Errorf("column %q of a batch is %s where its schema says %s", field.Name, column.DataType(), field.Type)
		}
	}
	return nil
}
