package stage

import (
	"encoding/json"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Kind says what a column holds. In a Field given to Data, it says how to read the column: any column
// can be read as Text.
type Kind string

// The kinds of column.
const (
	Number  Kind = "number"
	Integer Kind = "integer"
	Boolean Kind = "boolean" // read as 0 or 1
	Time    Kind = "time"    // read as seconds since 1970, in UTC
	Vector  Kind = "vector"  // Field.Width numbers a row
	Text    Kind = "text"
	Other   Kind = "other" // readable only as Text
	// Duration is read as seconds. As in SQL, a month has 30 days and a year 365.25.
	Duration Kind = "duration"
	// Age is no column's own kind. It reads a Time as the days before Field.AsOf.
	Age Kind = "age"
)

// Numeric reports whether the kind can be a feature as it stands.
func (k Kind) Numeric() bool {
	return k == Number || k == Integer || k == Boolean || k == Vector || k == Duration
}

// Field describes a column.
type Field struct {
	Name  string `json:"name"`
	Kind  Kind   `json:"kind"`
	Width int    `json:"width,omitempty"` // of a Vector
	// AsOf is the date, as YYYY-MM-DD, from whose start in UTC an Age counts back. When a model is applied, the
	// engine puts the date of that run in its place.
	AsOf string `json:"as_of,omitempty"`
	// Folded marks a model's Text input in which values that differ only in case, outer spaces or Unicode
	// form are one. The column is still read as it is spelled.
	Folded bool `json:"folded,omitempty"`
	// Role is the unprefixed name of a column that a stage appended, and empty for a user's column.
	Role string `json:"role,omitempty"`
	// Hint is what the stage that appended the column tells the stages that read it. The engine passes it on
	// unread, and it is lost with the stream's metadata, so a reader must check it and manage without it.
	Hint json.RawMessage `json:"hint,omitempty"`
}

// Values is the number of values that the column holds for each row.
func (f Field) Values() int {
	if f.Kind == Vector {
		return f.Width
	}
	return 1
}

// Block is a run of rows, with one Column for each field asked for. A stage must not change a block that
// it reads. The memory of a sample is the stage's to keep. Any other block's is reused after the call.
type Block struct {
	Start   int64 // the number of the first row, from 0
	Rows    int
	Columns []Column
	// SourceRows is set if the rows are copies of weighted ones. Read it through SourceRow.
	SourceRows []int64
	// Weights may be set in a block of Input.ScanWeighted. Read it through Weight.
	Weights []int64
}

// Resize gives the block that many rows of the fields, in the form that a Mapper fills. It reuses the block's memory.
func (b *Block) Resize(fields []Field, rows int) {
	b.Rows = rows
	if b.Columns == nil {
		b.Columns = make([]Column, len(fields))
	}
	for j, f := range fields {
		c := &b.Columns[j]
		if f.Kind == Vector {
			c.Float32 = slices.Grow(c.Float32[:0], rows*f.Width)[:rows*f.Width]
		} else {
			c.Float64 = slices.Grow(c.Float64[:0], rows)[:rows]
		}
	}
}

// Gather makes the block a copy of some rows of another, in its own memory. It sets no row numbers.
func (b *Block) Gather(all Block, rows []int) {
	b.Rows = len(rows)
	if b.Columns == nil {
		b.Columns = make([]Column, len(all.Columns))
	}
	for j, from := range all.Columns {
		to := &b.Columns[j]
		to.Float64 = gather(to.Float64, from.Float64, all.Rows, rows)
		to.Float32 = gather(to.Float32, from.Float32, all.Rows, rows)
		to.Codes = gather(to.Codes, from.Codes, all.Rows, rows)
		to.Names = from.Names
	}
}

func gather[T any](scratch, values []T, count int, rows []int) []T {
	if len(values) == 0 {
		return nil
	}
	width := len(values) / count
	taken := slices.Grow(scratch[:0], len(rows)*width)[:len(rows)*width]
	for i, row := range rows {
		if width == 1 { // a call of copy would take several times as long
			taken[i] = values[row]
		} else {
			copy(taken[i*width:], values[row*width:][:width])
		}
	}
	return taken
}

// Weight returns the number of rows that row i counts as.
func (b Block) Weight(i int) int64 {
	if b.Weights != nil {
		return b.Weights[i]
	}
	return 1
}

// SourceRow returns the number of the input's row that row i of a scanned or mapped block is, or is a copy of.
// It is the number to tell the user, and the one that a Mapper will see.
func (b Block) SourceRow(i int) int64 {
	if b.SourceRows != nil {
		return b.SourceRows[i]
	}
	return b.Start + int64(i)
}

// Column holds one column of a Block, as Float64, as Float32, or as Codes and Names. Null is NaN, or
// code -1. Value j of a Vector's row i is at index i×Width + j.
type Column struct {
	Float64 []float64 // every kind but Text, row after row
	Float32 []float32 // in place of Float64, for a Vector that is stored so

	// Codes index Names, for Text. Names are distinct, and hold for this block only.
	Codes []int32
	Names []string
}

// At returns value i of a numeric column, whichever form it has.
func (c Column) At(i int) float64 {
	if c.Float32 != nil {
		return float64(c.Float32[i])
	}
	return c.Float64[i]
}

// Missing reports whether v is null, NaN or infinite.
func Missing(v float64) bool {
	return !(math.Abs(v) <= math.MaxFloat64)
}

// EachGap calls found, in order, for each of the column's rows that has a missing value.
func (c Column) EachGap(rows int, found func(row int)) {
	for i, code := range c.Codes {
		if code < 0 {
			found(i)
		}
	}
	if Missing(floats.Sum(c.Float64)) { // a finite sum shows quickly that no value is missing
		eachGap(c.Float64, rows, found)
	}
	eachGap(c.Float32, rows, found)
}

func eachGap[T float32 | float64](values []T, rows int, found func(row int)) {
	last := -1
	for i, v := range values {
		if Missing(float64(v)) {
			if row := i / (len(values) / rows); row != last {
				found(row)
				last = row
			}
		}
	}
}
