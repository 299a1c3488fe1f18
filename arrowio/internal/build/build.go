// Package build makes record batches of the types that text is read as, a value at a time. The Arrow library's builders
// take several calls for each value, and fresh zeroed memory for each batch.
package build

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/elmpipe/elmpipe/arrowio/internal/swar"
	"github.com/elmpipe/elmpipe/internal/flat"
	"github.com/elmpipe/elmpipe/internal/pool"
)

// Batches hands out the builders of one schema to any number of goroutines.
type Batches struct {
	schema *arrow.Schema
	free   sync.Pool
}

// NewBatches takes a schema of Booleans, numbers, times, text, lists and structs.
func NewBatches(schema *arrow.Schema) *Batches { return &Batches{schema: schema} }

// Get returns an empty struct whose children are the schema's columns.
func (b *Batches) Get() *Column {
	if rows, ok := b.free.Get().(*Column); ok {
		return rows
	}
	return &Column{ID: arrow.STRUCT, Children: newColumns(b.schema.Fields())}
}

// Put takes back an empty builder.
func (b *Batches) Put(rows *Column) { b.free.Put(rows) }

// Record copies the rows out of a builder, and empties it.
func (b *Batches) Record(rows *Column) arrow.Record {
	n := rows.Children[0].rows
	columns := make([]*array.Data, len(rows.Children))
	for i, c := range rows.Children {
		columns[i] = c.finish()
	}
	rows.rows = 0
	return flat.NewRecord(b.schema, columns, n)
}

// Column is an array under construction. Its caller must use the methods that suit its type.
type Column struct {
	Type     arrow.DataType
	ID       arrow.Type
	Children []*Column

	rows int
	// nulls lists the rows that are null, so that the others cost no work on a bitmap.
	nulls []int32
	// values has width bytes for each row, and a Boolean takes one. Text has no width.
	values []byte
	width  int
	// offsets is nil but for text and lists.
	offsets []int32
}

func newColumns(fields []arrow.Field) []*Column {
	columns := make([]*Column, len(fields))
	for i, field := range fields {
		c := &Column{Type: field.Type, ID: field.Type.ID()}
		switch dt := field.Type.(type) {
		case arrow.FixedWidthDataType:
			c.width = dt.Bytes()
		case arrow.NestedType:
			c.Children = newColumns(dt.Fields())
		}
		if c.ID == arrow.STRING || c.ID == arrow.LIST {
			c.offsets = []int32{0}
		}
		columns[i] = c
	}
	return columns
}

// Len is the number of rows so far.
func (c *Column) Len() int { return c.rows }

// Int appends an int64, a timestamp or a date.
func (c *Column) Int(n int64) {
	end := len(c.values) + c.width
	c.values = binary.LittleEndian.AppendUint64(c.values, uint64(n))[:end]
	c.rows++
}

// Float appends a float64.
func (c *Column) Float(x float64) {
	c.values = binary.LittleEndian.AppendUint64(c.values, math.Float64bits(x))
	c.rows++
}

// Bool appends a Boolean.
func (c *Column) Bool(b bool) {
	var bit int64
	if b {
		bit = 1
	}
	c.Int(bit)
}

// Fixed appends a value of any fixed width, as Arrow stores it.
func (c *Column) Fixed(value []byte) {
	c.values = append(c.values, value...)
	c.rows++
}

// Text appends a string.
func (c *Column) Text(value []byte) {
	c.values = swar.Append(c.values, value)
	c.offsets = append(c.offsets, int32(len(c.values)))
	c.rows++
}

// End appends a list or a struct, whose contents have just been appended to the children.
func (c *Column) End() {
	if c.ID == arrow.LIST {
		c.offsets = append(c.offsets, int32(c.Children[0].rows))
	}
	c.rows++
}

// Null appends a null, to a column of any type but a list of fixed size.
func (c *Column) Null() {
	c.nulls = append(c.nulls, int32(c.rows))
	c.rows++
	switch {
	case c.offsets != nil:
		c.offsets = append(c.offsets, c.offsets[len(c.offsets)-1])
	case c.width > 0:
		c.values = append(c.values, make([]byte, c.width)...)
	default:
		for _, child := range c.Children {
			child.Null()
		}
	}
}

// finish returns the array, in memory from the pool, and empties the column.
func (c *Column) finish() *array.Data {
	buffers := []*memory.Buffer{c.validity()}
	if c.offsets != nil {
		buffers = append(buffers, pooled(arrow.GetBytes(c.offsets)))
		c.offsets = c.offsets[:1]
	}
	switch {
	case c.ID == arrow.BOOL:
		buffers = append(buffers, packed(c.values))
	case c.Children == nil:
		buffers = append(buffers, pooled(c.values))
	}
	defer memory.ReleaseBuffers(buffers)
	var children []arrow.ArrayData
	for _, child := range c.Children {
		data := child.finish()
		defer data.Release()
		children = append(children, data)
	}
	data := array.NewData(c.Type, c.rows, buffers, children, len(c.nulls), 0)
	c.rows = 0
	c.nulls = c.nulls[:0]
	c.values = c.values[:0]
	return data
}

func (c *Column) validity() *memory.Buffer {
	if len(c.nulls) == 0 {
		return nil
	}
	bits := slices.Repeat([]byte{0xff}, (c.rows+7)/8)
	for _, row := range c.nulls {
		bitutil.ClearBit(bits, int(row))
	}
	return memory.NewBufferBytes(bits)
}

func pooled(bytes []byte) *memory.Buffer {
	buffer := pool.Buffer(len(bytes))
	copy(buffer.Bytes(), bytes)
	return buffer
}

func packed(booleans []byte) *memory.Buffer {
	bits := make([]byte, (len(booleans)+7)/8)
	for i, bit := range booleans {
		bits[i/8] |= bit << (i % 8)
	}
	return memory.NewBufferBytes(bits)
}
