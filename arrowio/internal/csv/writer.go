package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/arrowio/internal/cell"
	"github.com/elmpipe/elmpipe/internal/opaque"
)

// abortMark opens the last line of a failed run's output.
const abortMark = "elmpipe failed, so this output is incomplete"

// Writer writes columns of every type. It quotes for itself, since encoding/csv needs a string
// for each cell and cannot tell an empty text from a null.
type Writer struct {
	lines           cell.Lines
	columns         []arrow.Field
	delimiter       []byte
	special         [256]bool // bytes that call for quotes
	needsApostrophe func(text []byte) bool
	defused         atomic.Int64
}

// NewWriter writes the header. needsApostrophe, which may be nil, picks the names and the text that get a
// leading apostrophe, so that a spreadsheet takes them for text.
func NewWriter(w io.Writer, schema *arrow.Schema, delimiter rune, needsApostrophe func(text []byte) bool) (*Writer, error) {
	if err := (Options{Delimiter: string(delimiter)}).Check(); err != nil {
		return nil, err
	}
	if schema.NumFields() == 0 {
		return nil, errors.New("CSV cannot hold a table with no columns; use --to arrow")
	}
	writer := &Writer{
		lines:           cell.Lines{Out: w},
		columns:         schema.Fields(),
		delimiter:       []byte(string(delimiter)),
		needsApostrophe: needsApostrophe,
	}
	// Quoting the other usual delimiters too leaves a reader no doubt about which one is in use.
	for _, b := range append([]byte("\"\r\n,;|\t"), writer.delimiter[0]) {
		writer.special[b] = true
	}
	return writer, writer.lines.Write(1, func(dst []byte, _ int) []byte { return writer.appendHeader(dst, schema) })
}

func (w *Writer) appendHeader(dst []byte, schema *arrow.Schema) []byte {
	for c, field := range schema.Fields() {
		if c > 0 {
			dst = append(dst, w.delimiter...)
		}
		start := len(dst)
		dst = w.finishText(append(dst, field.Name...), start)
		// Quotes mark a name such as 2024 as a name.
		if first, _ := utf8.DecodeRune(dst[start:]); first != '"' && first != '_' && !unicode.IsLetter(first) {
			dst = quoteField(dst, start)
		}
	}
	// On the first line, a lone name such as sep=x would be taken for a statement of the delimiter.
	if separatorLine.MatchString(string(dst) + "\n") {
		return slices.Insert(dst, 0, '\n')
	}
	return dst
}

// Write delivers the whole batch before it returns.
func (w *Writer) Write(batch arrow.Record) error {
	columns, release := opaque.RevealAll(w.columns, batch.Columns())
	defer release()
	fields := make([]cell.Appender, len(columns))
	for c, column := range columns {
		fields[c] = w.fields(column)
	}
	return w.lines.Write(int(batch.NumRows()), func(dst []byte, i int) []byte {
		start := len(dst)
		for c, field := range fields {
			if c > 0 {
				dst = append(dst, w.delimiter...)
			}
			dst = field(dst, i)
		}
		if len(dst)-start == (len(fields)-1)*len(w.delimiter) {
			dst = slices.Insert(dst, start, '"', '"') // Readers skip an empty row.
		}
		return dst
	})
}

func (w *Writer) fields(column arrow.Array) cell.Appender {
	isNull := cell.Nulls(column)
	format := cell.Formatter(column)
	isNumber := cell.IsNumber(column.DataType())
	bare := isNumber && bytes.ContainsAny(w.delimiter, ",;|\t") // A delimiter such as "." can turn up in a number.
	if _, locate := cell.Indirection(column); bare && locate == nil && column.NullN() == 0 {
		return format
	}
	return func(dst []byte, i int) []byte {
		switch {
		case isNull(i):
			return dst
		case bare:
			return format(dst, i)
		case isNumber:
			return quoteField(format(dst, i), len(dst))
		}
		return w.finishText(format(dst, i), len(dst))
	}
}

// finishText quotes dst[start:] if needed, and keeps it from being a formula.
func (w *Writer) finishText(dst []byte, start int) []byte {
	if w.needsApostrophe != nil && w.needsApostrophe(dst[start:]) {
		w.defused.Add(1)
		dst = slices.Insert(dst, start, '\'')
	}
	text := dst[start:]
	if len(text) == 0 || len(bytes.TrimSpace(text)) < len(text) ||
		slices.ContainsFunc(text, func(b byte) bool { return w.special[b] }) {
		return quoteField(dst, start)
	}
	return dst
}

// Defused counts the cells and names that have got an apostrophe.
func (w *Writer) Defused() int64 { return w.defused.Load() }

// quoteField puts dst[start:] in quotes. It builds the quoted text behind it, and then moves that up.
func quoteField(dst []byte, start int) []byte {
	end := len(dst)
	text := dst[start:]
	dst = append(dst, '"')
	for part := range bytes.SplitAfterSeq(text, []byte{'"'}) {
		dst = append(append(dst, part...), '"')
	}
	return append(dst[:start], dst[end:]...)
}

// Close has nothing left to write, and leaves the underlying writer open.
func (w *Writer) Close() error { return nil }

// Abort ends the output with a line that is wrong in three ways, since each reader forgives some:
// it has too many fields, a byte that is not UTF-8, and a quote that is never closed.
func (w *Writer) Abort(cause error) {
	reason := strings.ReplaceAll(fmt.Sprintf("%q", fmt.Sprint(cause)), `"`, "")
	// The cause is what gets reported; a failure to write it adds nothing.
	_, _ = fmt.Fprintf(w.lines.Out, "%s\xff%s\"%s\n", abortMark, bytes.Repeat(w.delimiter, len(w.columns)), reason)
}
