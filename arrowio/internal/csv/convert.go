package csv

import (
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/arrowio/internal/build"
	"github.com/elmpipe/elmpipe/arrowio/internal/digits"
	"github.com/elmpipe/elmpipe/arrowio/internal/stamp"
	"github.com/elmpipe/elmpipe/arrowio/internal/tape"
)

// Rows implements typing.TextTable. It is the second pass, and the first has shown that every value fits its column's type.
func (t *Table) Rows(file int) func() (arrow.Record, error) {
	p := t.parts[file]
	columns := t.columnsOf(p)
	return t.tape.Batches(p.extents, func(chunk *tape.Chunk) tape.Converted {
		defer chunk.Free()
		batch := t.batches.Get()
		defer t.batches.Put(batch)
		rows := newTokenRows(chunk)
		for i := range columns {
			columns[i].convert(rows, batch.Children[i])
		}
		return tape.Converted{Batch: t.batches.Record(batch)}
	})
}

// columnsOf returns the table's columns as one file has them.
func (t *Table) columnsOf(p *part) []column {
	columns := slices.Clone(t.columns)
	for i := range columns {
		columns[i].place = nowhere
		if i < len(p.places) {
			columns[i].place = p.places[i]
		}
	}
	return columns
}

func (c *column) convert(chunk tokenRows, to *build.Column) {
	for _, start := range chunk.starts {
		t := chunk.token(start, c.field)
		isNumber := t.IsNumber() && (c.decimalMark == '.' || t.Decimals() == 0)
		switch {
		case isNumber && to.ID == arrow.FLOAT64:
			to.Float(t.Float())
		case isNumber && to.ID == arrow.INT64:
			to.Int(t.Int())
		case t == missing:
			to.Null()
		case to.ID == arrow.STRING && t.IsNumber():
			var room [16]byte
			to.Text(t.AppendSpelling(room[:0]))
		case to.ID == arrow.STRING:
			to.Text(chunk.stored(t))
		default:
			c.add(to, trim(chunk.text(t)))
		}
	}
}

// isPresent is for a column that is not text.
func (c *column) isPresent(value string) bool {
	return value != "" && (c.counts[placeholder] == 0 || isDigit(value[0]) || !isPlaceholder(value))
}

// add appends a value to a column that is not text.
func (c *column) add(to *build.Column, value string) {
	switch {
	case !c.isPresent(value):
		to.Null()
	case to.ID == arrow.BOOL:
		to.Bool(value[0]|0x20 == 't')
	case to.ID == arrow.DATE32, to.ID == arrow.TIMESTAMP:
		var s stamp.Stamp
		s.Parse(value)
		s.Settle(c.monthIsFirst, c.firstYear)
		to.Int(s.Ticks(c.dates))
	case to.Children != nil:
		addVector(to, value)
	case c.amounts.count > 0:
		addNumber(to, cutAmount(value).plain(c.decimalMark), '.')
	default:
		addNumber(to, value, c.decimalMark)
	}
}

func addNumber(to *build.Column, value string, mark byte) {
	switch to.ID {
	case arrow.INT64:
		var n number
		n.scan(value)
		to.Int(n.int())
	case arrow.FLOAT64:
		to.Float(parseFloat(value, mark))
	default:
		to.Fixed(digits.Decimal(to.Type, string(plain(nil, value, mark))))
	}
}

func addVector(to *build.Column, value string) {
	items := to.Children[0]
	vectorItems(value, func(item string) bool {
		if !isDigit(item[len(item)-1]) && isPlaceholder(item) {
			items.Null()
		} else {
			items.Float(parseFloat(item, '.'))
		}
		return true
	})
	to.End()
}

// parseFloat takes a number that the first pass has accepted.
func parseFloat(value string, mark byte) float64 {
	var n number
	n.scan(value)
	return n.float(value, mark)
}
