// Package ndjson reads and writes record batches as one JSON object a line.
//
// Reading takes two passes, as for CSV, each over several chunks side by side. The first parses the lines, learns the
// shape of every key's values, and saves them as tokens on a tape. The second converts those to record batches.
package ndjson

import (
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/arrowio/internal/cell"
	"github.com/elmpipe/elmpipe/internal/opaque"
)

// abortMark starts the line that ends the output of a failed run.
const abortMark = "{elmpipe failed"

// Writer writes valid JSON for columns of every type.
type Writer struct {
	lines  cell.Lines
	fields []arrow.Field
}

// NewWriter returns a writer of batches that have the given schema.
func NewWriter(w io.Writer, schema *arrow.Schema) (*Writer, error) {
	return &Writer{lines: cell.Lines{Out: w}, fields: schema.Fields()}, nil
}

// Write delivers the whole batch before it returns.
func (w *Writer) Write(batch arrow.Record) error {
	columns, release := opaque.RevealAll(w.fields, batch.Columns())
	defer release()
	return w.lines.Write(int(batch.NumRows()), cell.Objects(w.fields, columns))
}

// Close has nothing left to write, and leaves the underlying writer open.
func (w *Writer) Close() error { return nil }

// Abort ends the output with a line that is not JSON, so that no reader takes it for whole.
func (w *Writer) Abort(cause error) {
	// The cause is what gets reported; a failure to write it adds nothing.
	_, _ = fmt.Fprintf(w.lines.Out, "%s, so this output is incomplete: %q\n", abortMark, fmt.Sprint(cause))
}
