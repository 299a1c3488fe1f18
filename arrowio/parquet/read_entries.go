package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/parquet"
)

// physical is how values are held between pages and arrays. Bytes, INT96 included, point into their page.
type physical interface {
	bool | plainNumber | []byte
}

// plainNumber is a value that a page and an array store alike. A float16 is held as its bits.
type plainNumber interface {
	uint16 | int32 | int64 | float32 | float64
}

// plainReader cuts n values in the PLAIN encoding off a page, and panics if it has fewer. It returns
// them in the page's memory or else in scratch, if that is large enough.
type plainReader[T physical] func(page *[]byte, n int, scratch []T) []T

func plainNumbers[T plainNumber](width int) plainReader[T] {
	return func(page *[]byte, n int, _ []T) []T { return arrow.GetData[T](take(page, n*width)) }
}

func plainFixed(width int) plainReader[[]byte] {
	return func(page *[]byte, n int, scratch [][]byte) [][]byte {
		values := scratch[:0]
		for range n {
			values = append(values, take(page, width))
		}
		return values
	}
}

func plainBytes(page *[]byte, n int, scratch [][]byte) [][]byte {
	values := scratch[:0]
	for range n {
		values = append(values, takeSized(page))
	}
	return values
}

// entryDecoder turns a leaf's pages into levels and values. It decodes only as many as are asked for,
// and looks numbers up in the dictionary page itself, where the library would keep a second copy.
type entryDecoder[T physical] struct {
	pages        pageReader
	readPlain    plainReader[T] // nil for Booleans, which are read as indices into false and true
	onDictionary func(values []T)
	dictionary   []T

	// These describe the current page.
	left                              int
	repetitions, definitions, indices runs
	isIndexed                         bool
	plain                             []byte
}

func (d *entryDecoder[T]) open(c chunk) {
	d.pages.unread = c
	d.left = 0
	if d.readPlain != nil {
		d.dictionary = nil
	}
}

// read fills the levels, unless the chunk ends first, and as many values as they call for.
// A level that the column does not store is zero.
func (d *entryDecoder[T]) read(repetitions, definitions []int16, values []T) (entries, stored int, err error) {
	for entries < len(definitions) {
		if d.left == 0 {
			found, err := d.nextPage()
			if !found {
				return entries, stored, err
			}
		}
		end := min(len(definitions), entries+d.left)
		if err := decodeRuns(&d.repetitions, repetitions[entries:end]); err != nil {
			return 0, 0, err
		}
		count, err := d.readDefinitions(definitions[entries:end])
		if err != nil {
			return 0, 0, err
		}
		if err := d.readValues(values[stored : stored+count]); err != nil {
			return 0, 0, err
		}
		d.left -= end - entries
		entries = end
		stored += count
	}
	return entries, stored, nil
}

// readDefinitions fills the levels, and counts the values that they call for.
func (d *entryDecoder[T]) readDefinitions(levels []int16) (int, error) {
	full := d.pages.column.MaxDefinitionLevel()
	if err := decodeRuns(&d.definitions, levels); err != nil {
		return 0, err
	}
	// Most pages have no nulls. Comparing the levels with themselves, shifted by one, is the fastest way to tell.
	if len(levels) > 0 && levels[0] == full && bytes.Equal(arrow.GetBytes(levels[1:]), arrow.GetBytes(levels[:len(levels)-1])) {
		return len(levels), nil
	}
	return countLevel(levels, full), nil
}

func countLevel(levels []int16, wanted int16) (count int) {
	for _, level := range levels {
		if level == wanted {
			count++
		}
	}
	return count
}

func (d *entryDecoder[T]) readValues(out []T) error {
	if !d.isIndexed {
		copy(out, d.readPlain(&d.plain, len(out), out))
		return nil
	}
	var scratch [1024]uint32
	for part := range slices.Chunk(out, len(scratch)) {
		indices := scratch[:len(part)]
		if err := decodeRuns(&d.indices, indices); err != nil {
			return err
		}
		if !lookUp(part, d.dictionary, indices) {
			return errors.New("an index lies outside its dictionary")
		}
	}
	return nil
}

// lookUp reports whether every index is in the dictionary.
func lookUp[T physical](out, dictionary []T, indices []uint32) bool {
	out = out[:len(indices)]
	for i, index := range indices {
		if uint(index) >= uint(len(dictionary)) {
			return false
		}
		out[i] = dictionary[index]
	}
	return true
}

// nextPage moves on to the next data page, and reports whether there is one.
func (d *entryDecoder[T]) nextPage() (bool, error) {
	for {
		p, err := d.pages.next()
		if p == nil || err != nil {
			return false, err
		}
		if !p.isDictionary {
			err := d.startPage(p)
			return err == nil, err
		}
		if err := d.setDictionary(p); err != nil {
			return false, err
		}
	}
}

func (d *entryDecoder[T]) setDictionary(p *page) error {
	if d.dictionary != nil {
		return errors.New("a dictionary page is out of place")
	}
	if p.encoding != parquet.Encodings.Plain && p.encoding != parquet.Encodings.PlainDict {
		return unknownEncoding(p.encoding)
	}
	d.dictionary = d.readPlain(&p.values, p.entries, nil)
	if d.onDictionary != nil {
		d.onDictionary(d.dictionary)
	}
	return nil
}

func (d *entryDecoder[T]) startPage(p *page) error {
	column := d.pages.column
	d.left = p.entries
	d.repetitions = runs{unread: p.repetitions, width: bits.Len16(uint16(column.MaxRepetitionLevel()))}
	d.definitions = runs{unread: p.definitions, width: bits.Len16(uint16(column.MaxDefinitionLevel()))}
	d.isIndexed = true
	isBoolean := d.readPlain == nil
	switch {
	case len(p.values) == 0: // all are null, or asking for a value fails
		d.indices = runs{width: 1}
	case isBoolean && p.encoding == parquet.Encodings.Plain:
		d.indices = packedRun(p.values)
	case isBoolean && p.encoding == parquet.Encodings.RLE:
		d.indices = runs{unread: takeSized(&p.values), width: 1}
	case isBoolean:
		return unknownEncoding(p.encoding)
	case p.encoding == parquet.Encodings.RLEDict || p.encoding == parquet.Encodings.PlainDict:
		d.indices = runs{unread: p.values[1:], width: int(p.values[0])}
		if d.indices.width > 32 {
			return errors.New("a page's indices are wider than 32 bits")
		}
	default:
		return d.startPlain(p)
	}
	return nil
}

func (d *entryDecoder[T]) startPlain(p *page) error {
	d.isIndexed = false
	d.plain = p.values
	if p.encoding == parquet.Encodings.Plain {
		return nil
	}
	toPlain := plainDecoders[p.encoding]
	if toPlain == nil {
		return unknownEncoding(p.encoding)
	}
	plain, err := toPlain(p.values, p.entries, d.pages.column)
	if err != nil {
		return fmt.Errorf("a %s page cannot be decoded (%w)", p.encoding, err)
	}
	d.plain = slices.Clip(plain)
	return nil
}

func unknownEncoding(encoding parquet.Encoding) error {
	return refusal{fmt.Errorf("the encoding number %d is not supported for its type; have the file's producer use its default encodings", encoding)}
}
