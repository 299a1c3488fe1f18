package csv

import (
	"encoding/binary"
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
	// Nothing writes to a chunk once it is made, so its bytes can serve as a string.
	return splitter{chunk: c, text: unsafe.String(unsafe.SliceData(c.text), len(c.text)), nextLine: c.line}
}

// split moves to the next row, past any blank lines, and reports whether there is one.
func (s *splitter) split() bool {
	for s.at < len(s.text) {
		end, next := s.lineEnd(s.at)
		if end > s.at {
			s.splitRow(end, next)
			return true
		}
		s.at = next
		s.nextLine++
	}
	return false
}

// lineEnd returns where the text of a line ends, and where the next line starts.
func (s *splitter) lineEnd(from int) (end, next int) {
	end = from + strings.IndexByte(s.text[from:], '\n')
	if end > from && s.text[end-1] == '\r' {
		return end - 1, end + 1
	}
	return end, end + 1
}

func (s *splitter) splitRow(end, next int) {
	s.line = s.nextLine
	starts := s.starts[:0]
	starts = append(starts, s.at)
	for {
		starts = s.splitBare(starts, end)
		stop := starts[len(starts)-1]
		if s.text[stop] == openMark {
			open := stop
			stop += strings.IndexByte(s.text[open:], closeMark) + 1
			if stop > end {
				s.nextLine += strings.Count(s.text[open:stop], "\n")
				end, next = s.lineEnd(stop)
			}
		} else if length := strings.Index(s.text[stop:end], s.chunk.delimiter); length >= 0 {
			stop += length
		} else {
			stop = end
		}
		starts = append(starts, stop+len(s.chunk.delimiter))
		if stop == end {
			break
		}
	}
	s.starts = starts
	s.at = next
	s.nextLine++
}

// splitBare goes past the fields that have no quotes, as most are, until it is within a word of the line's end.
func (s *splitter) splitBare(starts []int, end int) []int {
	if len(s.chunk.delimiter) != 1 {
		return starts
	}
	line := s.chunk.text[:end]
	delimiter := s.chunk.delimiter[0]
	at := starts[len(starts)-1]
	if s.text[at] == openMark {
		return starts
	}
	for at+swar.Bytes < len(line) {
		length := swar.First(swar.Find(binary.LittleEndian.Uint64(line[at:at+swar.Bytes]), delimiter))
		at += length
		if line[at] != delimiter {
			continue
		}
		at++
		starts = append(starts, at)
		if s.text[at] == openMark {
			break
		}
	}
	return starts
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
