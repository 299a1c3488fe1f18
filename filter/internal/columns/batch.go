package columns

import (
	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/stages/stage"
)

// BlockValues is how many numbers a block may hold and still stay within a core's cache.
const BlockValues = 1 << 17

// Batch is some columns of one record batch.
type Batch struct {
	Arrays []arrow.Array
	Rows   int
	// Start is the number of its first row in the whole input.
	Start int64
}

// Retain retains each array.
func (b Batch) Retain() {
	for _, arr := range b.Arrays {
		arr.Retain()
	}
}

// Release releases each array.
func (b Batch) Release() {
	for _, arr := range b.Arrays {
		arr.Release()
	}
}

// Pick returns the columns at those positions, without retaining them.
func (b Batch) Pick(positions []int) Batch {
	picked := Batch{Arrays: make([]arrow.Array, len(positions)), Rows: b.Rows, Start: b.Start}
	for j, position := range positions {
		picked.Arrays[j] = b.Arrays[position]
	}
	return picked
}

// Span returns some of the rows.
func (b Batch) Span(from, to int) Span {
	return Span{Arrays: b.Arrays, From: from, To: to, BatchStart: b.Start}
}

// RowsWithin returns how many rows of the fields hold about the given number of values. It returns at most
// most. Below that it returns a multiple of 8, so that two blocks never share a byte of a bitmap.
func RowsWithin(values int, fields []stage.Field, most int) int {
	return min(most, max(16, values/(1+Width(fields))&^7))
}

// Width is the number of values that a row has in the fields.
func Width(fields []stage.Field) (width int) {
	for _, f := range fields {
		width += f.Values()
	}
	return width
}
