package columns

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/elmpipe/elmpipe/internal/pool"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// ArrowField is the Arrow form of a column that a model appends.
func ArrowField(f stage.Field) arrow.Field {
	field := arrow.Field{Name: f.Name, Type: arrow.PrimitiveTypes.Float64, Nullable: true}
	switch f.Kind {
	case stage.Vector:
		field.Type = arrow.FixedSizeListOf(int32(f.Width), arrow.PrimitiveTypes.Float32)
	case stage.Integer:
		field.Type = arrow.PrimitiveTypes.Int32
	case stage.Boolean:
		field.Type = arrow.FixedWidthTypes.Boolean
	case stage.Text:
		field.Type = arrow.BinaryTypes.String
	}
	return field
}

// Output is one appended column of one batch. Goroutines may fill spans of it at once, provided
// that each starts on a multiple of 8 rows and so shares no byte of a bitmap.
type Output struct {
	field         stage.Field
	rows          int
	values, valid *memory.Buffer
}

// NewOutput allocates the column.
func NewOutput(f stage.Field, rows int) *Output {
	bitmap := int(bitutil.BytesForBits(int64(rows)))
	size := rows * arrow.Float64SizeBytes
	switch f.Kind {
	case stage.Vector, stage.Integer:
		size = rows * f.Values() * arrow.Float32SizeBytes
	case stage.Boolean:
		size = bitmap
	}
	o := &Output{field: f, rows: rows, values: newBuffer(size), valid: newBuffer(bitmap)}
	memory.Set(o.valid.Bytes(), 0xFF)
	if f.Kind == stage.Boolean {
		clear(o.values.Bytes())
	}
	return o
}

func newBuffer(size int) *memory.Buffer {
	buffer := memory.NewResizableBuffer(pool.Shared)
	buffer.Resize(size)
	return buffer
}

// Span returns the memory into which a model writes rows from..to: the column's own where the
// layouts agree, else scratch.
func (o *Output) Span(from, to int, scratch []float64) stage.Column {
	switch o.field.Kind {
	case stage.Vector:
		return stage.Column{Float32: arrow.Float32Traits.CastFromBytes(o.values.Bytes())[from*o.field.Width : to*o.field.Width]}
	case stage.Number:
		return stage.Column{Float64: arrow.Float64Traits.CastFromBytes(o.values.Bytes())[from:to]}
	}
	return stage.Column{Float64: scratch[:to-from]}
}

// Store takes back a Span that starts at row from, and turns NaN into null.
func (o *Output) Store(from int, c stage.Column) {
	valid := o.valid.Bytes()
	if o.field.Kind == stage.Vector {
		width := o.field.Width
		for at := 0; at < len(c.Float32); at += width {
			if v := c.Float32[at]; v != v {
				bitutil.ClearBit(valid, from+at/width)
				clear(c.Float32[at : at+width])
			}
		}
		return
	}
	for i, v := range c.Float64 {
		if v != v {
			bitutil.ClearBit(valid, from+i)
			c.Float64[i] = 0
		}
	}
	switch o.field.Kind {
	case stage.Integer:
		integers := arrow.Int32Traits.CastFromBytes(o.values.Bytes())[from:]
		for i, v := range c.Float64 {
			integers[i] = int32(v)
		}
	case stage.Boolean:
		for i, v := range c.Float64 {
			if v != 0 {
				bitutil.SetBit(o.values.Bytes(), from+i)
			}
		}
	}
}

// Finish hands the memory over to an array.
func (o *Output) Finish() arrow.Array {
	defer o.values.Release()
	defer o.valid.Release()
	nulls := o.rows - bitutil.CountSetBits(o.valid.Bytes(), 0, o.rows)
	buffers := []*memory.Buffer{o.valid, o.values}
	if nulls == 0 {
		buffers[0] = nil
	}
	var children []arrow.ArrayData
	if o.field.Kind == stage.Vector {
		values := array.NewData(arrow.PrimitiveTypes.Float32, o.rows*o.field.Width, []*memory.Buffer{nil, o.values}, nil, 0, 0)
		defer values.Release()
		buffers = buffers[:1]
		children = []arrow.ArrayData{values}
	}
	data := array.NewData(ArrowField(o.field).Type, o.rows, buffers, children, nulls, 0)
	defer data.Release()
	return array.MakeFromData(data)
}

// Flags returns a boolean array of the flags.
func Flags(flags []bool) arrow.Array {
	builder := array.NewBooleanBuilder(memory.DefaultAllocator)
	defer builder.Release()
	builder.AppendValues(flags, nil)
	return builder.NewArray()
}

// AsText returns what a model has made of some rows, as a later stage would read that column as Text.
func AsText(made stage.Field, values stage.Column, rows int) stage.Column {
	o := NewOutput(made, rows)
	span := o.Span(0, rows, make([]float64, rows))
	copy(span.Float64, values.Float64)
	copy(span.Float32, values.Float32)
	o.Store(0, span)
	arr := o.Finish()
	defer arr.Release()
	text, _ := NewReader([]stage.Field{{Kind: stage.Text}}).Read(Span{Arrays: []arrow.Array{arr}, To: rows}) // any column can be read so
	return text.Columns[0]
}
