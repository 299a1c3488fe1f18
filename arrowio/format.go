package arrowio

import (
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/arrowio/internal/csv"
	"github.com/elmpipe/elmpipe/arrowio/internal/ipc"
	"github.com/elmpipe/elmpipe/arrowio/internal/ndjson"
	"github.com/elmpipe/elmpipe/arrowio/internal/outline"
	"github.com/elmpipe/elmpipe/arrowio/internal/table"
	"github.com/elmpipe/elmpipe/internal/hive"
)

// Format names a way to store rows.
type Format string

// The formats. NewWriter writes all but Parquet, which has a package of its own.
const (
	Arrow     Format = "arrow"      // an Arrow IPC stream
	ArrowFile Format = "arrow-file" // an Arrow IPC file, also known as Feather
	CSV       Format = "csv"
	TSV       Format = "tsv"
	NDJSON    Format = "ndjson" // one JSON object a line
	Table     Format = "table"  // a preview for a terminal
	Parquet   Format = "parquet"
)

// FormatInfo describes a format to a program that offers a choice of them.
type FormatInfo struct {
	Format Format
	// Title is the format's name in a sentence, such as "Arrow stream".
	Title string
	// Extensions are those of its files, in lower case and with the dot. The first is the usual one.
	Extensions []string
	// Binary means that it is not text, and so not for a terminal.
	Binary bool
	// Readable means that NewReader reads it. For Parquet, that takes ReadOptions.Parquet.
	Readable bool
}

// Formats describes every format.
func Formats() []FormatInfo {
	infos := make([]FormatInfo, len(formats))
	for i, f := range formats {
		infos[i] = f.FormatInfo
		infos[i].Extensions = slices.Clone(f.Extensions)
	}
	return infos
}

// formatEntry is all that this package knows of a format.
type formatEntry struct {
	FormatInfo
	// magic is how its input starts, and resembles tells any other start that it may have. Text has neither.
	magic     string
	resembles func(head string) bool
	// newWriter is nil if NewWriter does not write it.
	newWriter writerMaker
}

type writerMaker func(io.Writer, *arrow.Schema, WriteOptions) (Writer, error)

// formats is the one list of formats. Sniffing and writing go by it, and so do the commands' file
// extensions, help and errors.
var formats = []formatEntry{
	{
		FormatInfo: FormatInfo{Format: Arrow, Title: "Arrow stream", Extensions: []string{".arrows"}, Binary: true, Readable: true},
		magic:      ipc.Marker,
		resembles:  func(head string) bool { return ipc.IsUnmarkedStream([]byte(head)) },
		newWriter: func(w io.Writer, schema *arrow.Schema, o WriteOptions) (Writer, error) {
			if !o.Models.KeptIn(Arrow) {
				schema = hive.Unmarked(outline.Of(schema))
			}
			return ipc.NewStreamWriter(w, schema)
		},
	},
	{
		FormatInfo: FormatInfo{Format: ArrowFile, Title: "Arrow file", Extensions: []string{".arrow", ".feather", ".ipc"}, Binary: true, Readable: true},
		magic:      ipc.FileHead,
		newWriter: func(w io.Writer, schema *arrow.Schema, o WriteOptions) (Writer, error) {
			if !o.Models.KeptIn(ArrowFile) {
				schema = outline.Of(schema)
			}
			return ipc.NewFileWriter(w, hive.Unmarked(schema))
		},
	},
	{
		FormatInfo: FormatInfo{Format: CSV, Title: "CSV", Extensions: []string{".csv"}, Readable: true},
		newWriter:  delimitedBy(','),
	},
	{
		FormatInfo: FormatInfo{Format: TSV, Title: "TSV", Extensions: []string{".tsv"}, Readable: true},
		newWriter:  delimitedBy('\t'),
	},
	{
		FormatInfo: FormatInfo{Format: NDJSON, Title: "NDJSON", Extensions: []string{".ndjson", ".jsonl", ".json"}, Readable: true},
		newWriter: func(w io.Writer, schema *arrow.Schema, _ WriteOptions) (Writer, error) {
			return ndjson.NewWriter(w, schema)
		},
	},
	{
		FormatInfo: FormatInfo{Format: Table, Title: "table preview"},
		newWriter: func(w io.Writer, schema *arrow.Schema, o WriteOptions) (Writer, error) {
			return table.NewWriter(w, schema, o.Width)
		},
	},
	{
		FormatInfo: FormatInfo{Format: Parquet, Title: "Parquet", Extensions: []string{".parquet"}, Binary: true, Readable: true},
		magic:      parquetHead,
		resembles:  encryptedParquetHead.MatchString,
	},
}

func delimitedBy(delimiter rune) writerMaker {
	return func(w io.Writer, schema *arrow.Schema, o WriteOptions) (Writer, error) {
		needsApostrophe := csv.IsFormula
		switch {
		case o.SpreadsheetSafe:
			needsApostrophe = csv.StartsLikeFormula
		case o.KeepFormulas:
			needsApostrophe = nil
		}
		return csv.NewWriter(w, schema, delimiter, needsApostrophe)
	}
}

func lookUpFormat(format Format) (formatEntry, bool) {
	for _, f := range formats {
		if f.Format == format {
			return f, true
		}
	}
	return formatEntry{}, false
}
