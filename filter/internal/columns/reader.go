package columns

import (
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/internal/opaque"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Span is rows From..To of a batch, with an array for each of a Reader's fields.
type Span struct {
	Arrays   []arrow.Array
	From, To int
	// BatchStart is the number of the batch's first row in the whole input.
	BatchStart int64
}

func (s Span) rows(yield func(int) bool) {
	for row := s.From; row < s.To; row++ {
		if !yield(row) {
			return
		}
	}
}

// Reader gathers spans into a block, whose memory it reuses. It serves one goroutine.
type Reader struct {
	fields []stage.Field
	block  stage.Block
	owned  []stage.Column
	codes  []map[string]int32
	// converted is scratch memory.
	converted []float64
}

// NewReader returns a Reader that reads each field as its Kind says.
func NewReader(fields []stage.Field) *Reader {
	n := len(fields)
	return &Reader{
		fields: fields,
		block:  stage.Block{Columns: make([]stage.Column, n)},
		owned:  make([]stage.Column, n),
		codes:  make([]map[string]int32, n),
	}
}

// Read returns the spans as one block, which may share memory with their arrays.
func (r *Reader) Read(spans ...Span) (stage.Block, error) {
	r.block.Start = spans[0].BatchStart + int64(spans[0].From)
	r.block.Rows = 0
	for _, span := range spans {
		r.block.Rows += span.To - span.From
	}
	for j, field := range r.fields {
		if len(spans) == 1 {
			if column, ok := view(field, spans[0].Arrays[j], spans[0].From, spans[0].To); ok {
				r.block.Columns[j] = column
				continue
			}
		}
		c := &r.owned[j]
		c.Float64 = c.Float64[:0]
		c.Float32 = c.Float32[:0]
		c.Codes = c.Codes[:0]
		c.Names = c.Names[:0]
		clear(r.codes[j])
		for _, span := range spans {
			if err := r.appendColumn(j, span); err != nil {
				return stage.Block{}, err
			}
		}
		r.block.Columns[j] = *c
	}
	return r.block, nil
}

// Collect copies some rows of a batch onto the end of a block, which will have total rows. It does not mix with Read.
func (r *Reader) Collect(b Batch, rows []int, total int) (stage.Block, error) {
	for j := range r.fields {
		if err := r.collectColumn(j, b, rows, total); err != nil {
			return stage.Block{}, err
		}
	}
	r.block.Rows += len(rows)
	return stage.Block{Rows: r.block.Rows, Columns: r.owned}, nil
}

func (r *Reader) collectColumn(j int, b Batch, rows []int, total int) error {
	// Converting a row by itself costs about as much as converting this many in a run.
	const singleRowCost = 32
	field := r.fields[j]
	c := &r.owned[j]
	if field.Kind == stage.Text {
		r.appendText(j, b.Arrays[j], slices.Values(rows))
		return nil
	}
	whole, ok := view(field, b.Arrays[j], 0, b.Rows)
	if !ok && isPlainNumber(field.Kind) && canRead(b.Arrays[j].DataType(), field.Kind) && singleRowCost*len(rows) >= b.Rows {
		r.converted = appendNumbers(r.converted[:0], b.Arrays[j], 0, b.Rows)
		whole.Float64 = r.converted
		ok = true
	}
	if ok {
		c.Float64 = appendRows(c.Float64, whole.Float64, field.Values(), rows, total)
		c.Float32 = appendRows(c.Float32, whole.Float32, field.Values(), rows, total)
		return nil
	}
	for _, row := range rows {
		if err := r.appendColumn(j, b.Span(row, row+1)); err != nil {
			return err
		}
	}
	return nil
}

func appendRows[T float](dst, values []T, width int, rows []int, total int) []T {
	if values == nil {
		return dst
	}
	dst = slices.Grow(dst, total*width-len(dst))
	for _, row := range rows {
		if width == 1 {
			dst = append(dst, values[row])
		} else {
			dst = append(dst, values[row*width:][:width]...)
		}
	}
	return dst
}

// view returns the rows without copying them, if Arrow's layout is already the one that a stage needs.
func view(field stage.Field, arr arrow.Array, from, to int) (stage.Column, bool) {
	if field.Kind == stage.Vector {
		values, start, ok := denseVectors(arr, from, field.Width)
		if !ok {
			return stage.Column{}, false
		}
		count := (to - from) * field.Width
		arr = values
		from = start
		to = start + count
	}
	if field.Kind == stage.Text || field.Kind == stage.Age || field.Kind == stage.Duration || arr.NullN() > 0 {
		return stage.Column{}, false
	}
	if a, ok := arr.(*array.Float64); ok {
		return stage.Column{Float64: a.Float64Values()[from:to]}, true
	}
	if a, ok := arr.(*array.Float32); ok && field.Kind == stage.Vector {
		return stage.Column{Float32: a.Float32Values()[from:to]}, true
	}
	return stage.Column{}, false
}

func (r *Reader) appendColumn(j int, span Span) error {
	field := r.fields[j]
	arr := span.Arrays[j]
	c := &r.owned[j]
	if field.Kind == stage.Text {
		r.appendText(j, arr, span.rows)
		return nil
	}
	if err := checkKind(field, arr, span); err != nil {
		return err
	}
	row := -1
	width := 0
	switch {
	case field.Kind == stage.Age:
		start := len(c.Float64)
		c.Float64 = appendNumbers(c.Float64, arr, span.From, span.To)
		toAges(c.Float64[start:], field.AsOf)
	case field.Kind != stage.Vector:
		c.Float64 = appendNumbers(c.Float64, arr, span.From, span.To)
	case holdsFloat32(arr.DataType()):
		c.Float32, row, width = appendVectors(c.Float32, arr, span.From, span.To, field.Width)
	default:
		c.Float64, row, width = appendVectors(c.Float64, arr, span.From, span.To, field.Width)
	}
	if row >= 0 {
		return fmt.Errorf("column %q has a list of %d numbers in row %d, where %d are expected; a feature's lists must all have one length (or leave it out of the fit with --exclude)",
			field.Name, width, span.BatchStart+int64(row)+1, field.Width)
	}
	return nil
}

func holdsFloat32(t arrow.DataType) bool {
	list, ok := valueType(t).(arrow.ListLikeType)
	return ok && list.Elem().ID() == arrow.FLOAT32
}

// canRead reports whether a type can be read as a kind. Any numeric type may stand for another.
func canRead(t arrow.DataType, wanted stage.Kind) bool {
	kind := kindOf(t)
	// Only its field tells an interval of Parquet from other bytes.
	if raw, ok := valueType(t).(*arrow.FixedSizeBinaryType); ok && wanted == stage.Duration {
		return raw.ByteWidth == opaque.IntervalBytes
	}
	return kind == wanted || isPlainNumber(kind) && isPlainNumber(wanted) || kind == stage.Time && wanted == stage.Age
}

// checkKind refuses a type that cannot be read as the field's kind. It lets nulls of any type pass, because a
// column without values gives CSV no type to infer.
func checkKind(field stage.Field, arr arrow.Array, span Span) error {
	if canRead(arr.DataType(), field.Kind) {
		return nil
	}
	for i := span.From; i < span.To; i++ {
		if holder, _ := locate(arr, i); holder != nil {
			return fmt.Errorf("column %q has type %s (%.40q in row %d), but the model reads it as %s; cast it, or give the CSV options that read it so",
				field.Name, arr.DataType().Name(), arrowio.CellText(arr)(nil, i), span.BatchStart+int64(i)+1, field.Kind)
		}
	}
	return nil
}
