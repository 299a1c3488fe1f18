// Package tape keeps parsed text between the two passes of a reader, so that the second need not parse it again.
package tape

import (
	"fmt"
	"slices"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/arrowio/internal/ahead"
	"github.com/elmpipe/elmpipe/internal/spill"
)

// Chunk is some whole rows, as tokens and the texts that those refer to.
type Chunk struct {
	Rows   int
	Tokens []Token
	Texts  []byte
}

var freeChunks = sync.Pool{New: func() any { return new(Chunk) }}

// NewChunk returns an empty chunk, with the memory of one that was freed.
func NewChunk() *Chunk { return freeChunks.Get().(*Chunk) }

// Free gives the chunk's memory up.
func (c *Chunk) Free() {
	*c = Chunk{Tokens: c.Tokens[:0], Texts: c.Texts[:0]}
	freeChunks.Put(c)
}

// Tape holds chunks in a spill buffer.
type Tape struct{ spill *spill.Buffer }

// Extent is where a chunk lies.
type Extent struct {
	offset              int64
	rows, tokens, texts int
}

// New returns an empty tape that spills in tmpDir. The caller closes it.
func New(tmpDir string) *Tape { return &Tape{spill.New(tmpDir)} }

// Append stores a chunk, and frees it.
func (t *Tape) Append(c *Chunk) (Extent, error) {
	defer c.Free()
	e := Extent{offset: t.spill.Size(), rows: c.Rows, tokens: len(c.Tokens), texts: len(c.Texts)}
	if _, err := t.spill.Write(arrow.GetBytes(c.Tokens)); err != nil {
		return e, err
	}
	_, err := t.spill.Write(c.Texts)
	return e, err
}

// Flush makes the chunks readable.
func (t *Tape) Flush() error { return t.spill.Flush() }

// Read returns a chunk, which the caller frees.
func (t *Tape) Read(e Extent) (*Chunk, error) {
	c := NewChunk()
	c.Rows = e.rows
	c.Tokens = slices.Grow(c.Tokens, e.tokens)[:e.tokens]
	c.Texts = slices.Grow(c.Texts, e.texts)[:e.texts]
	offset := e.offset
	for _, part := range [][]byte{arrow.GetBytes(c.Tokens), c.Texts} {
		if n, err := t.spill.ReadAt(part, offset); n < len(part) {
			return nil, fmt.Errorf("cannot read the spooled text back (choose another folder with --tmp-dir): %w", err)
		}
		offset += int64(len(part))
	}
	return c, nil
}

// Close frees the memory or the disk space.
func (t *Tape) Close() {
	_ = t.spill.Close() // Nothing more is wanted from it.
}

// Converted is the first batch of a chunk's rows.
type Converted struct {
	Batch arrow.Record
	Err   error
	// Rest converts the other rows. It is nil if there are none.
	Rest func() Converted
}

// Batches returns a function that gives the batches of some chunks, and then nil. It converts a few chunks ahead of
// its caller, side by side. convert frees its chunk. The chunks cannot be read again, since their disk space is freed on the way.
func (t *Tape) Batches(extents []Extent, convert func(*Chunk) Converted) func() (arrow.Record, error) {
	var converting ahead.Queue[Converted]
	var last Converted
	all := extents
	return func() (arrow.Record, error) {
		for ; len(extents) > 0 && !converting.Full(); extents = extents[1:] {
			if extents[0].rows == 0 {
				continue
			}
			// The chunk is read here, so that no worker needs the tape after Close.
			c, err := t.Read(extents[0])
			if err != nil {
				return nil, err
			}
			t.spill.Discard(all[0].offset, extents[0].offset)
			converting.Start(func() Converted { return convert(c) })
		}
		switch {
		case last.Rest != nil:
			last = last.Rest()
		case len(converting) > 0:
			last = converting.Take()
		default:
			return nil, nil
		}
		return last.Batch, last.Err
	}
}
