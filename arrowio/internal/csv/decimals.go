package csv

import (
	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/arrowio/internal/digits"
)

// keepDigits gives each column of floats that would round a number a type that does not. That takes one more
// pass over the tape, so that ordinary files do not pay for measuring their numbers.
func (t *Table) keepDigits() error {
	var rounding []int
	for i, c := range t.columns {
		if c.dataType == arrow.PrimitiveTypes.Float64 && c.spellings.rounded.line > 0 {
			rounding = append(rounding, i)
		}
	}
	if rounding == nil {
		return nil
	}
	rooms := make([]digits.Room, len(t.columns))
	for _, p := range t.parts {
		columns := t.columnsOf(p)
		for _, e := range p.extents {
			chunk, err := t.tape.Read(e)
			if err != nil {
				return err
			}
			rows := newTokenRows(chunk)
			for _, i := range rounding {
				columns[i].measure(rows, &rooms[i])
			}
			chunk.Free()
		}
	}
	for _, i := range rounding {
		c := &t.columns[i]
		c.dataType = rooms[i].Type()
		if c.dataType == arrow.BinaryTypes.String {
			c.warn(c.about(c.spellings.rounded, "would be rounded, and no decimal holds all the numbers, so the column stays text, as with %s", c.textFlag()))
		}
	}
	return nil
}

// measure makes room for the column's numbers in a chunk.
func (c *column) measure(chunk tokenRows, room *digits.Room) {
	for _, start := range chunk.starts {
		if value := trim(chunk.text(chunk.token(start, c.field))); c.isPresent(value) {
			room.Add(cutAmount(value).plain(c.decimalMark))
		}
	}
}
