package csv

import (
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"

	"github.com/elmpipe/elmpipe/arrowio/internal/swar"
)

// splitter cuts the rows of a chunk that cutRows made into fields. encoding/csv copies each row twice, which costs more
// than all else in reading a file of numbers. Here a field is a part of the chunk.
type splitter struct {
	chunk chunk
	text  string // the chunk's, which ends with a line break
	// at is where the next row or blank line starts, and nextLine is its number.
	at, nextLine int

	// These describe the current row.
	line int
	// starts has each field's start, and then the place where one more would start.
	starts []int
}

func newSplitter(c chunk) splitter {
	c.text = slices.Grow(c.text, swar.Bytes) // it is searched a word at a time
	// Nothing writes to a chunk once it is made, so its bytes can serve as a string.
	return splitter{chunk: c, text: unsafe.String(unsafe.SliceData(c.text), len(c.text)), nextLine: c.line}
}

// split moves to the next row, past any blank lines, and reports whether there is one.
func (s *splitter) split() bool {
	for ; s.at < len(s.text); s.nextLine++ {
		switch {
		case s.text[s.at] == '\n':
			s.at++
		case strings.HasPrefix(s.text[s.at:], "\r\n"):
			s.at += len("\r\n")
		default:
			s.splitRow()
			return true
		}
	}
	return false
}

func (s *splitter) splitRow() {
	text := s.chunk.text
	delimiter := s.chunk.delimiter
	s.line = s.nextLine
	starts := s.starts[:0]
	starts = append(starts, s.at)
	at := s.at
	for {
		word := binary.LittleEndian.Uint64(text[at : at+swar.Bytes])
		if byte(word) == openMark {
			at = s.closeOf(at)
			continue
		}
		marks := swar.Find(word, delimiter[0]) | swar.Find(word, '\n')
		if marks == 0 {
			at += swar.Bytes
			continue
		}
		at += swar.First(marks)
		if text[at] == '\n' {
			break
		}
		if len(delimiter) > 1 && !strings.HasPrefix(s.text[at:], delimiter) {
			at++
			continue
		}
		at += len(delimiter)
		starts = append(starts, at)
	}
	s.at = at + 1
	s.nextLine++
	if text[at-1] == '\r' {
		at--
	}
	starts = append(starts, at+len(delimiter))
	s.starts = starts
}

// closeOf returns the end of a quoted field, and counts its line breaks.
func (s *splitter) closeOf(at int) int {
	for {
		word := binary.LittleEndian.Uint64(s.chunk.text[at : at+swar.Bytes])
		marks := swar.Find(word, closeMark) | swar.Find(word, '\n')
		if marks == 0 {
			at += swar.Bytes
			continue
		}
		at += swar.First(marks) + 1
		if s.text[at-1] == closeMark {
			return at
		}
		s.nextLine++
	}
}

// width is the number of fields in the current row.
func (s *splitter) width() int { return len(s.starts) - 1 }

// field returns field c as it stands in the file, but for its quotes.
func (s *splitter) field(c int) string {
	field := s.text[s.starts[c] : s.starts[c+1]-len(s.chunk.delimiter)]
	if field == "" || field[0] != openMark {
		return field
	}
	return field[1 : len(field)-1]
}

// find returns the first field, from the given one on, that matches, or -1.
func (s *splitter) find(from int, matches func(field string) bool) int {
	for c := from; c < s.width(); c++ {
		if matches(s.field(c)) {
			return c
		}
	}
	return -1
}

// quoted reports whether field c stands in quotes.
func (s *splitter) quoted(c int) bool { return s.text[s.starts[c]] == openMark }

// rest is the part of the chunk after the current row.
func (s *splitter) rest() chunk {
	rest := s.chunk
	rest.line = s.nextLine
	rest.text = rest.text[s.at:]
	return rest
}
