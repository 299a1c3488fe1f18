package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"github.com/elmpipe/elmpipe/arrowio/internal/swar"
)

// The limits that docs/reference/csv.md states.
const (
	maxRowBytes  = 16 << 20
	maxColumns   = 1 << 16
	maxBatchRows = 1 << 16
	chunkBytes   = 1 << 20
)

var newline = []byte{'\n'}

// source holds the next stretch of the input, decoded and checked.
type source struct {
	in io.Reader
	// bareCR says that lines end in CR alone, as Excel for Mac once saved them.
	bareCR bool
	// literal says that quotes are ordinary characters.
	literal bool
	pending []byte
	line    int // of pending's first byte
	ended   bool
}

// newSource reads into buffer, which may be nil.
func newSource(r io.Reader, o Options, buffer []byte) (*source, error) {
	s := &source{in: transform.NewReader(r, o.decoder()), pending: buffer[:0], line: 1, literal: o.NoQuotes}
	if err := s.fill(chunkBytes); err != nil {
		return nil, err
	}
	first := bytes.IndexAny(s.pending, "\r\n")
	s.bareCR = first >= 0 && s.pending[first] == '\r' && !bytes.HasPrefix(s.pending[first:], []byte("\r\n")) &&
		bytes.Count(s.pending, []byte{'\r'}) >= bytes.Count(s.pending, newline)
	s.mendLineEnds(0)
	return s, nil
}

// fill reads until size bytes are pending or the input ends.
func (s *source) fill(size int) error {
	start := len(s.pending)
	s.pending = slices.Grow(s.pending, max(size-start, 0)+swar.Bytes) // which spares cutRows a copy
	// Not io.ReadFull, which would hide an ErrUnexpectedEOF of the input's own.
	for !s.ended && len(s.pending) < size {
		n, err := s.in.Read(s.pending[len(s.pending):size])
		s.pending = s.pending[:len(s.pending)+n]
		s.ended = errors.Is(err, io.EOF)
		if _, isBadText := errors.AsType[unencodable](err); isBadText {
			s.mendLineEnds(start)
			return encodingError(s.line + bytes.Count(s.pending, newline))
		}
		if err != nil && !s.ended {
			return err
		}
	}
	s.mendLineEnds(start)
	return nil
}

func (s *source) mendLineEnds(start int) {
	for i := start; s.bareCR && i < len(s.pending); i++ {
		if s.pending[i] == '\r' {
			s.pending[i] = '\n'
		}
	}
	if s.ended && len(s.pending) > 0 && !bytes.HasSuffix(s.pending, newline) {
		s.pending = append(s.pending, '\n')
	}
}

// lines returns whole pending lines, of about size bytes and at least one. It is empty at the end.
func (s *source) lines(size int) ([]byte, error) {
	for {
		if err := s.fill(size); err != nil {
			return nil, err
		}
		if end := bytes.LastIndexByte(s.pending, '\n'); end >= 0 || s.ended {
			return s.pending[:end+1], s.checkUTF8(s.pending[:end+1])
		}
		if len(s.pending) >= maxRowBytes {
			return nil, s.tooLong()
		}
		size = min(2*len(s.pending), maxRowBytes)
	}
}

func (s *source) tooLong() error {
	return fmt.Errorf("line %d: the row passes the limit of %d MiB for a CSV row or field; "+
		"close its quote if one is open (or give --no-quotes), or give the data as Arrow or Parquet", s.line, maxRowBytes>>20)
}

// checkUTF8 takes pending lines. encoding.UTF8Validator would add a fifth to the time that a table of numbers takes.
func (s *source) checkUTF8(text []byte) error {
	if utf8.Valid(text) {
		return nil
	}
	lines := bytes.Split(text, newline)
	bad := slices.IndexFunc(lines, func(line []byte) bool { return !utf8.Valid(line) })
	if bytes.HasPrefix(lines[bad], []byte(abortMark)) {
		return fmt.Errorf("line %d: the command that wrote this CSV failed, so it is incomplete; see that command's message", s.line+bad)
	}
	return encodingError(s.line + bad)
}

// unencodable is x/text's error for a character that an encoding lacks.
type unencodable interface {
	error
	Replacement() byte
}

func encodingError(line int) error {
	return fmt.Errorf("line %d has bytes that are not text in the expected encoding; "+
		"name the file's own with --encoding, such as windows-1252 or utf-16le", line)
}

// discard drops the first n pending bytes.
func (s *source) discard(n int) {
	s.line += bytes.Count(s.pending[:n], newline)
	s.pending = s.pending[:copy(s.pending, s.pending[n:])]
}

// skipTo drops the lines above the given one, or all of them if the input is shorter.
func (s *source) skipTo(line int) error {
	for s.line < line {
		text, err := s.lines(chunkBytes)
		if err != nil || len(text) == 0 {
			return err
		}
		s.discard(len(firstLines(text, line-s.line)))
	}
	return nil
}

func firstLines(text []byte, n int) []byte {
	end := 0
	for ; n > 0 && end < len(text); n-- {
		end += bytes.IndexByte(text[end:], '\n') + 1
	}
	return text[:end]
}

// next returns whole rows of about size bytes. Their text is empty at the end of the input.
func (s *source) next(delimiter string, size int) (chunk, error) {
	for {
		text, err := s.lines(size)
		if err != nil || len(text) == 0 {
			return chunk{}, err
		}
		rows, used, err := cutRows(chunk{text: text, line: s.line, delimiter: delimiter, literal: s.literal})
		switch {
		case err != nil || used > 0:
			s.discard(used)
			return rows, err
		case s.ended:
			return chunk{}, fmt.Errorf("line %d opens a quote that is never closed: "+
				"the file is cut short, or the quote is an ordinary character and needs --no-quotes", s.line)
		case len(s.pending) >= maxRowBytes:
			return chunk{}, s.tooLong()
		}
		size = min(2*len(s.pending), maxRowBytes)
	}
}
