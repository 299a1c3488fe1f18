package ndjson

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/elmpipe/elmpipe/arrowio/internal/swar"
	"github.com/elmpipe/elmpipe/internal/pool"
)

const chunkBytes = 1 << 20

var errLongLine = errors.New("a line is too long")

// source cuts the input into chunks of whole lines. Where it cuts depends only on the text.
type source struct {
	in io.Reader
	// pending is the start of the next chunk.
	pending []byte
	ended   bool
}

func newSource(r io.Reader) *source {
	return &source{in: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}
}

// next returns a chunk from the pool, with a word of capacity beyond its end. It is nil at the end of the input.
func (s *source) next() ([]byte, error) {
	for size := chunkBytes; !s.ended; size *= 2 {
		if size <= len(s.pending) {
			continue
		}
		text, err := s.read(size)
		if err != nil || s.ended {
			return text, err
		}
		end := bytes.LastIndexByte(text, '\n') + 1
		if end == 0 {
			end = bytes.LastIndexByte(text[:size-1], '\r') + 1 // one in the last place may be the start of a CRLF
		}
		if end > 0 {
			s.pending = append(s.pending[:0], text[end:]...)
			return text[:end], nil
		}
		s.pending = append(s.pending[:0], text...)
		pool.Shared.Free(text)
		if size >= maxLineBytes {
			return nil, errLongLine
		}
	}
	return nil, nil
}

// read returns what is pending and then more, up to the given size.
func (s *source) read(size int) ([]byte, error) {
	text := pool.Shared.Allocate(size + swar.Bytes)[:size]
	filled := copy(text, s.pending)
	// Not io.ReadFull, which would hide an ErrUnexpectedEOF of the input's own.
	for filled < size && !s.ended {
		n, err := s.in.Read(text[filled:])
		filled += n
		s.ended = errors.Is(err, io.EOF)
		if err != nil && !s.ended {
			return nil, err
		}
	}
	return text[:filled], nil
}

// mendLineEnds turns each CR that stands alone into LF. No JSON string holds a raw one.
func mendLineEnds(text []byte) {
	for {
		at := bytes.IndexByte(text, '\r')
		if at < 0 {
			return
		}
		if at+1 == len(text) || text[at+1] != '\n' {
			text[at] = '\n'
		}
		text = text[at+1:]
	}
}
