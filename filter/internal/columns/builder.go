package columns

import (
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/elmpipe/elmpipe/stages/stage"
)

const microsecondsPerSecond = 1e6

// Builder turns rows of blocks back into records, from which a Reader of the same fields gets the same
// values. Times are kept to the microsecond. A missing value becomes null.
type Builder struct {
	fields  []stage.Field
	records *array.RecordBuilder
	rows    int
}

// NewBuilder returns a Builder for blocks that start with a column for each field.
func NewBuilder(fields []stage.Field) *Builder {
	arrowFields := make([]arrow.Field, len(fields))
	for j, f := range fields {
		arrowFields[j] = arrow.Field{Name: f.Name, Type: exactType(f), Nullable: true}
	}
	return &Builder{fields: fields, records: array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(arrowFields, nil))}
}

// exactType is a type that holds every value that a block can have in such a column.
func exactType(f stage.Field) arrow.DataType {
	switch {
	case f.Kind == stage.Text:
		return arrow.BinaryTypes.LargeString
	case f.Kind == stage.Time:
		return arrow.FixedWidthTypes.Timestamp_us
	case f.Kind == stage.Duration:
		return arrow.FixedWidthTypes.Duration_us
	case f.Kind != stage.Vector:
		return arrow.PrimitiveTypes.Float64
	case f.Role != "":
		return ArrowField(f).Type
	}
	return arrow.FixedSizeListOf(int32(f.Width), arrow.PrimitiveTypes.Float64)
}

// Schema is that of the records.
func (b *Builder) Schema() *arrow.Schema { return b.records.Schema() }

// Rows counts the rows appended since the last record.
func (b *Builder) Rows() int { return b.rows }

// Append copies some rows of a block.
func (b *Builder) Append(block stage.Block, rows []int) {
	for j, f := range b.fields {
		builder := b.records.Field(j)
		if list, isList := builder.(*array.FixedSizeListBuilder); isList {
			list.AppendValues(slices.Repeat([]bool{true}, len(rows)))
			builder = list.ValueBuilder()
		}
		width := f.Values()
		builder.Reserve(len(rows) * width)
		for _, row := range rows {
			for i := row * width; i < (row+1)*width; i++ {
				appendValue(builder, &block.Columns[j], i)
			}
		}
	}
	b.rows += len(rows)
}

func appendValue(builder array.Builder, c *stage.Column, i int) {
	if c.Codes != nil && c.Codes[i] < 0 || c.Codes == nil && stage.Missing(c.At(i)) {
		builder.AppendNull()
		return
	}
	switch builder := builder.(type) {
	case *array.Float64Builder:
		builder.Append(c.At(i))
	case *array.Float32Builder:
		builder.Append(float32(c.At(i)))
	case *array.TimestampBuilder:
		builder.Append(arrow.Timestamp(microseconds(c.At(i))))
	case *array.DurationBuilder:
		builder.Append(arrow.Duration(microseconds(c.At(i))))
	case *array.LargeStringBuilder:
		builder.Append(c.Names[c.Codes[i]])
	}
}

// microseconds holds a date that stands for infinity within the range of an int64.
func microseconds(seconds float64) int64 {
	const limit = 9e18
	return int64(min(max(math.Round(seconds*microsecondsPerSecond), -limit), limit))
}

// NewRecord returns the rows appended since the last record. The caller releases it.
func (b *Builder) NewRecord() arrow.Record {
	b.rows = 0
	return b.records.NewRecord()
}
