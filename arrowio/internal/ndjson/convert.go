package ndjson

import (
	"fmt"
	"strconv"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/arrowio/internal/build"
	"github.com/elmpipe/elmpipe/arrowio/internal/digits"
	"github.com/elmpipe/elmpipe/arrowio/internal/stamp"
	"github.com/elmpipe/elmpipe/arrowio/internal/tape"
)

// A batch ends with its chunk, or at this many values, as when most keys are left out.
const batchValues = 1 << 19

// Rows implements typing.TextTable.
func (t *Table) Rows(file int) func() (arrow.Record, error) {
	return t.tape.Batches(t.files[file].extents, func(chunk *tape.Chunk) tape.Converted {
		c := &converter{batches: t.batches, chunk: chunk, row: &slot{shape: &t.row, column: t.batches.Get()}}
		return c.nextBatch()
	})
}

// converter is the second pass over one chunk. The first has shown that every value is of its column's type.
type converter struct {
	batches *build.Batches
	chunk   *tape.Chunk
	row     *slot
	// These are the next row, and its places among the chunk's tokens and texts.
	rowAt, tokenAt, textAt int
	// values counts those of the batch so far. The current row may bring it up to mostValues.
	values, mostValues int
	scratch            []byte
}

// slot is where the values under one key, or in one key's lists, go. It has no shape or column within what is kept as text.
type slot struct {
	shape  *shape
	column *build.Column
	// quotedKey is set within what is kept as text.
	quotedKey []byte
	item      *slot
	// members are in the order in which the chunk has them.
	members []*slot
}

// countNulls is how many values a null stands for, with those of a struct's keys.
func countNulls(column *build.Column) int {
	count := 1
	if column.ID == arrow.STRUCT {
		for _, child := range column.Children {
			count += countNulls(child)
		}
	}
	return count
}

func (c *converter) nextBatch() tape.Converted {
	for c.values = 0; c.rowAt < c.chunk.Rows && c.values < batchValues; c.rowAt++ {
		c.mostValues = c.values + maxRowValues
		c.take()
		c.addObject(c.row)
		if c.values > c.mostValues {
			return tape.Converted{Err: fmt.Errorf("a row passes the limit of %d values, counting the keys that its objects leave out", maxRowValues)}
		}
	}
	batch := c.batches.Record(c.row.column)
	if c.rowAt < c.chunk.Rows {
		return tape.Converted{Batch: batch, Rest: c.nextBatch}
	}
	c.batches.Put(c.row.column)
	c.chunk.Free()
	return tape.Converted{Batch: batch}
}

func (c *converter) take() tape.Token {
	c.tokenAt++
	return c.chunk.Tokens[c.tokenAt-1]
}

// takeText returns the text of the token that was just taken.
func (c *converter) takeText(t tape.Token) []byte {
	start := c.textAt
	c.textAt += sizeOf(t)
	return c.chunk.Texts[start:c.textAt]
}

// takeSpelling returns the quoted form of the string or key that was just taken, or nil if that has no escapes.
func (c *converter) takeSpelling() []byte {
	if tagOf(c.chunk.Tokens[c.tokenAt]) != tagSpelling {
		return nil
	}
	return c.takeText(c.take())
}

// takeKey moves past any key token t, and returns the member's position and the first token of its value.
func (c *converter) takeKey(t tape.Token, of *slot) (position int, value tape.Token) {
	if tagOf(t) == tagKey {
		return sizeOf(t), c.take()
	}
	key := c.takeText(t)
	spelling := c.takeSpelling()
	if of.column != nil && of.column.ID == arrow.STRUCT {
		i := of.shape.positions[string(key)]
		of.members = append(of.members, &slot{shape: of.shape.members[i], column: of.column.Children[i]})
	} else {
		of.members = append(of.members, &slot{quotedKey: appendQuoted(nil, key, spelling)})
	}
	return len(of.members) - 1, c.take()
}

func isKey(t tape.Token) bool { return tagOf(t) == tagKey || tagOf(t) == tagNewKey }

// addObject reads up to the end of an object. Like addList, it gives up on a row that has too many values.
func (c *converter) addObject(to *slot) {
	found := 0
	for position := 0; c.values <= c.mostValues; position++ {
		t := c.take()
		if tagOf(t) == tagEnd {
			break
		}
		if isKey(t) {
			position, t = c.takeKey(t, to)
		}
		c.add(to.members[position], t)
		found++
	}
	to.column.End()
	if found == len(to.column.Children) {
		return
	}
	for _, child := range to.column.Children {
		if child.Len() < to.column.Len() {
			c.values += countNulls(child)
			child.Null()
		}
	}
}

func (c *converter) addList(to *slot) {
	if to.item == nil {
		to.item = &slot{shape: to.shape.item, column: to.column.Children[0]}
	}
	for c.values <= c.mostValues {
		t := c.take()
		if tagOf(t) == tagEnd {
			break
		}
		c.add(to.item, t)
	}
	to.column.End()
}

// add appends the value that starts with t.
func (c *converter) add(to *slot, t tape.Token) {
	column := to.column
	if tagOf(t) == tagNull {
		c.values += countNulls(column)
		column.Null()
		return
	}
	c.values++
	switch id := column.ID; {
	case id == arrow.INT64 && t.IsNumber():
		column.Int(t.Int())
	case id == arrow.FLOAT64 && t.IsNumber():
		column.Float(t.Float())
	case id == arrow.STRUCT:
		c.addObject(to)
	case id == arrow.LIST:
		c.addList(to)
	case id == arrow.BOOL:
		column.Bool(tagOf(t) == tagTrue)
	case tagOf(t) == tagString || tagOf(t) == tagNumber:
		addText(to, c.takeText(t))
		c.takeSpelling()
	default:
		c.scratch = c.appendJSON(c.scratch[:0], to, t)
		addText(to, c.scratch)
	}
}

func addText(to *slot, value []byte) {
	text := view(value)
	switch column := to.column; column.ID {
	case arrow.STRING:
		column.Text(value)
	case arrow.INT64:
		n, _ := strconv.ParseInt(text, 10, 64)
		column.Int(n)
	case arrow.FLOAT64:
		x, _ := strconv.ParseFloat(text, 64)
		column.Float(x)
	case arrow.DATE32, arrow.TIMESTAMP:
		var t stamp.Stamp
		t.Parse(text)
		column.Int(t.Ticks(to.shape.dates))
	default:
		column.Fixed(digits.Decimal(column.Type, text))
	}
}
