package csv

import (
	"strings"
	"unicode/utf8"
)

// rows walks the rows of a chunk that cutRows made.
type rows struct {
	splitter
	empty int // rows skipped, not counting blank lines
	// firstFilled is the current row's first field that has a value, or 0.
	firstFilled int
}

func (c chunk) rows() *rows { return &rows{splitter: newSplitter(c)} }

// next moves to the next row that is not empty.
func (r *rows) next() bool {
	for r.split() {
		filled := r.find(0, isFilled)
		r.firstFilled = max(filled, 0)
		if filled >= 0 || r.isNullRow() {
			return true
		}
		if r.width() > 1 {
			r.empty++
		}
	}
	return false
}

// isNullRow reports whether a row without values is a row of nulls, which the Writer marks by quoting only
// its first field. A spreadsheet's empty rows differ, since their fields are all quoted or all bare.
func (r *rows) isNullRow() bool {
	last := r.width() - 1
	return r.quoted(0) && (last == 0 || !r.quoted(last)) ||
		r.find(0, func(field string) bool { return field != "" }) >= 0 && r.quoted(last)
}

// value is field c without the spaces around it, and empty past the end of the row.
func (r *rows) value(c int) string {
	if c >= r.width() {
		return ""
	}
	return trim(r.field(c))
}

func trim(field string) string {
	if isTrimmed(field) {
		return field
	}
	return strings.TrimSpace(field)
}

// isTrimmed is a quick test, which most fields pass. One that fails may have no spaces around it all the same.
func isTrimmed(field string) bool {
	return field == "" || isVisibleASCII(field[0]) && isVisibleASCII(field[len(field)-1])
}

func isVisibleASCII(b byte) bool { return b-'!' < utf8.RuneSelf-'!' }

func isFilled(field string) bool {
	return field != "" && (isVisibleASCII(field[0]) || trim(field) != "")
}
