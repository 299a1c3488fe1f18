package arrowio

import (
	"cmp"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/arrowio/internal/ipc"
	"github.com/elmpipe/elmpipe/internal/remedy"
)

// WriteOptions configures NewWriter.
type WriteOptions struct {
	// Format defaults to Arrow.
	Format Format
	// Models says whether the output carries the stages' fitted models.
	Models Models
	// CSV and TSV get an apostrophe before text that a spreadsheet would run, such as =1+1 or @SUM(A1).
	// SpreadsheetSafe puts one before all text that starts like a formula, and otherwise KeepFormulas before none.
	SpreadsheetSafe, KeepFormulas bool
	// Width is the number of terminal columns that a Table may fill; 0 means 100.
	Width int
}

// Models is a choice of what Arrow and Parquet output keeps under MetadataKey. The models hold values of the
// rows that they were fitted on. Without them, it keeps the names and roles of the columns.
type Models int

// The choices of Models.
const (
	ModelsInStream Models = iota // only an Arrow stream keeps them, since that is how stages talk
	KeepModels
	DropModels
)

// KeptIn reports whether output in the format keeps the models.
func (m Models) KeptIn(format Format) bool {
	if format == Arrow {
		return m != DropModels
	}
	return m == KeepModels && (format == ArrowFile || format == Parquet)
}

// Writer writes record batches. It must end with either Close or Abort.
type Writer interface {
	// Write has delivered the whole batch when it returns, in the formats that can be streamed.
	Write(arrow.Record) error
	// Close marks the output as whole. It does not close the underlying io.Writer.
	Close() error
	// Abort ends the output so that its readers reject it.
	Abort(cause error)
}

// NewWriter returns a writer of batches that have the given schema. It may write a header to w at once.
// For Parquet, use package parquet.
func NewWriter(w io.Writer, schema *arrow.Schema, o WriteOptions) (Writer, error) {
	entry, _ := lookUpFormat(cmp.Or(o.Format, Arrow))
	if entry.newWriter == nil {
		return nil, fmt.Errorf("unknown output format %q", o.Format)
	}
	writer, err := entry.newWriter(w, schema, o)
	if err != nil {
		return nil, remedy.Error(err) // writer may hold a nil pointer, which as an interface is not nil
	}
	return writer, nil
}

// WriteFailure is Abort for a stage that fails before it has a schema: it writes output that
// every reader rejects. Any other binary format, such as Parquet, gets the same bytes as Arrow.
func WriteFailure(w io.Writer, f Format, cause error) {
	if entry, known := lookUpFormat(f); !known || entry.Binary {
		ipc.WriteFailure(w, cause)
		return
	}
	placeholder := arrow.NewSchema([]arrow.Field{{Name: "failed", Type: arrow.BinaryTypes.String}}, nil)
	if text, err := NewWriter(w, placeholder, WriteOptions{Format: f}); err == nil {
		text.Abort(cause)
	}
}
