// Package typing holds what the readers share that must settle the types of columns: those of text, and of many files.
package typing

import (
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/internal/records"
)

// TextTable reads a format that states no types, so that they must be learnt from all the rows of all its files.
type TextTable interface {
	// Add reads all of one file. The name, which may be empty, is for the messages of Settle.
	Add(r io.Reader, file string, note, warn func(string)) error
	// Settle chooses the types, after the last Add.
	Settle(Listener) (*arrow.Schema, error)
	// IsBlank reports whether a column has no value at all, so that its type says nothing.
	IsBlank(column int) bool
	// Columns returns the positions of the columns that a file has. The others are null in its rows.
	Columns(file int) []int
	// Rows gives the batches of one file, and then nil, only once. Files are numbered as they were added.
	Rows(file int) func() (arrow.Record, error)
	// Close frees the spilled text.
	Close()
}

// ReadText reads r as the only file of an empty table, which it takes over.
func ReadText(t TextTable, r io.Reader, to Listener) (array.RecordReader, error) {
	if err := t.Add(r, "", to.Note, to.Warn); err != nil {
		t.Close()
		return nil, err
	}
	schema, err := t.Settle(to)
	if err != nil {
		t.Close()
		return nil, err
	}
	return records.NewReader(schema, t.Rows(0), t.Close), nil
}
