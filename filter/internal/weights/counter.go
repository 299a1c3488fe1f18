package weights

import (
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Counter counts the copies that the rows of a weighted input stand for, batch by batch. It cannot scale the
// weights as a fit does, since it never knows their total.
type Counter struct {
	// Name is that of the column of weights.
	Name string
	Sum

	position int
	reader   *columns.Reader
	copies   []int64
}

// NewCounter reads the weights from the column at that position.
func NewCounter(name string, position int) *Counter {
	return &Counter{Name: name, position: position, reader: columns.NewReader([]stage.Field{{Name: name, Kind: stage.Number}})}
}

// Reset forgets the batches so far.
func (c *Counter) Reset() { *c = *NewCounter(c.Name, c.position) }

// Count returns each row's copies. The result is valid until the next call.
func (c *Counter) Count(b columns.Batch) ([]int64, error) {
	const remedy = "or drop the column, which apply does not need"
	c.copies = c.copies[:0]
	if b.Rows == 0 {
		return c.copies, nil
	}
	block, err := c.reader.Read(columns.Span{Arrays: []arrow.Array{b.Arrays[c.position]}, To: b.Rows, BatchStart: b.Start})
	if err != nil {
		return nil, err
	}
	for i, weight := range block.Columns[0].Float64 {
		row := b.Start + int64(i)
		if err := c.Add(c.Name, row, weight); err != nil {
			return nil, fmt.Errorf("%w, %s", err, remedy)
		}
		if c.Total > MostCopies {
			return nil, fmt.Errorf("the weights in %q add up to more than the limit of 2^53; divide them by a constant, %s", c.Name, remedy)
		}
		c.copies = append(c.copies, Copies(row, weight))
	}
	return c.copies, nil
}
