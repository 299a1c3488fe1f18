package parquet

import (
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/elmpipe/elmpipe/arrowio/internal/limit"
)

// leastRead is the fewest entries to decode at once, while looking for the end of a list.
const leastRead = 512

var errRowCount = errors.New("the pages do not hold the number of rows that the footer says")

// leafReader reads one leaf of the schema. It keeps its buffers from one row group to the next.
type leafReader interface {
	// open moves on to the leaf's chunk in the next row group.
	open(chunk)
	// load moves on to the next rows, which must be there; if they are the last, no more may be.
	load(rows int, last bool) error
	loaded() batch
	// array puts the loaded values into the marked rows.
	array(rows slots) (*array.Data, error)
}

// batch is some whole rows of a leaf. Each entry is a value, a null or an empty list.
type batch struct {
	entries, values          int
	definitions, repetitions []int16
}

// newLeafReader returns a reader of a leaf whose values become arrays of the given type.
func newLeafReader(in io.ReaderAt, column *schema.Column, dt arrow.DataType, int96 int96Reading) leafReader {
	pages := pageReader{in: in, column: column}
	switch column.PhysicalType() {
	case parquet.Types.Boolean:
		leaf := newTypedLeaf(pages, dt, nil, fromBooleans)
		leaf.source.dictionary = []bool{false, true}
		return leaf
	case parquet.Types.Int32:
		return newNumberLeaf(pages, dt, fromIntegers[int32])
	case parquet.Types.Int64:
		return newNumberLeaf(pages, dt, fromIntegers[int64])
	case parquet.Types.Float:
		return newNumberLeaf(pages, dt, fromNumbers[float32])
	case parquet.Types.Double:
		return newNumberLeaf(pages, dt, fromNumbers[float64])
	case parquet.Types.Int96:
		return newTypedLeaf(pages, dt, plainFixed(valueWidth(column)), int96.toArrow)
	case parquet.Types.FixedLenByteArray:
		if dt.ID() == arrow.FLOAT16 {
			return newNumberLeaf(pages, dt, fromNumbers[uint16])
		}
		return newTypedLeaf(pages, dt, plainFixed(valueWidth(column)), fromBytes)
	}
	if dictionary, ok := dt.(*arrow.DictionaryType); ok {
		return newCategoryLeaf(pages, dictionary)
	}
	return newTypedLeaf(pages, dt, plainBytes, fromBytes)
}

// arrayMaker puts values into the marked rows of a new array.
type arrayMaker[T physical] func(dt arrow.DataType, values []T, rows slots) (*array.Data, error)

type typedLeaf[T physical] struct {
	source   entryDecoder[T]
	dt       arrow.DataType
	toArrow  arrayMaker[T]
	batch    // its levels also hold the entries that were read ahead
	buffered []T
}

func newTypedLeaf[T physical](pages pageReader, dt arrow.DataType, readPlain plainReader[T], toArrow arrayMaker[T]) *typedLeaf[T] {
	return &typedLeaf[T]{source: entryDecoder[T]{pages: pages, readPlain: readPlain}, dt: dt, toArrow: toArrow}
}

func newNumberLeaf[T plainNumber](pages pageReader, dt arrow.DataType, toArrow arrayMaker[T]) leafReader {
	pages.reuse = true // numbers are copied out of their page
	return newTypedLeaf(pages, dt, plainNumbers[T](valueWidth(pages.column)), toArrow)
}

func (c *typedLeaf[T]) open(at chunk) { c.source.open(at) }

func (c *typedLeaf[T]) loaded() batch { return c.batch }

func (c *typedLeaf[T]) array(rows slots) (*array.Data, error) {
	if c.dt.ID() == arrow.NULL {
		return array.NewData(c.dt, rows.n, []*memory.Buffer{nil}, nil, rows.n, 0), nil
	}
	if rows.n-rows.unmarked != c.values {
		return nil, errors.New("the values do not match their levels")
	}
	return c.toArrow(c.dt, c.buffered[:c.values], rows)
}

func (c *typedLeaf[T]) load(rows int, last bool) error {
	c.dropBatch()
	if c.source.pages.column.MaxRepetitionLevel() == 0 {
		return c.loadFlat(rows, last)
	}
	found := 0
	full := c.source.pages.column.MaxDefinitionLevel()
	for { // a row ends only where the next one starts, so this reads one entry too far
		if c.entries == len(c.repetitions) {
			if err := c.read(max(rows-found+1, leastRead)); err != nil {
				return err
			}
		}
		if c.entries == len(c.repetitions) || c.repetitions[c.entries] == 0 && found == rows {
			break
		}
		if c.repetitions[c.entries] == 0 {
			found++
		}
		if c.definitions[c.entries] == full {
			c.values++
		}
		c.entries++
	}
	if found < rows || last && c.entries < len(c.repetitions) {
		return errRowCount
	}
	return nil
}

// loadFlat loads a leaf that is in no list, so that each entry is a row.
func (c *typedLeaf[T]) loadFlat(rows int, last bool) error {
	wanted := rows
	if last {
		wanted++ // which must not be there
	}
	if err := c.read(wanted); err != nil {
		return err
	}
	c.entries = len(c.definitions)
	c.values = len(c.buffered)
	if c.entries != rows {
		return errRowCount
	}
	return nil
}

// dropBatch keeps only what was read ahead.
func (c *typedLeaf[T]) dropBatch() {
	c.definitions = append(c.definitions[:0], c.definitions[c.entries:]...)
	c.repetitions = append(c.repetitions[:0], c.repetitions[c.entries:]...)
	c.buffered = append(c.buffered[:0], c.buffered[c.values:]...)
	c.entries = 0
	c.values = 0
}

// read buffers up to n more entries.
func (c *typedLeaf[T]) read(n int) error {
	had := len(c.repetitions)
	hadValues := len(c.buffered)
	if err := checkLimit(limit.ParquetValues, int64(had)); err != nil {
		return err
	}
	c.definitions = slices.Grow(c.definitions, n)
	c.repetitions = slices.Grow(c.repetitions, n)
	c.buffered = slices.Grow(c.buffered, n)
	entries, values, err := c.source.read(c.repetitions[had:had+n], c.definitions[had:had+n], c.buffered[hadValues:hadValues+n])
	c.definitions = c.definitions[:had+entries]
	c.repetitions = c.repetitions[:had+entries]
	c.buffered = c.buffered[:hadValues+values]
	return err
}
