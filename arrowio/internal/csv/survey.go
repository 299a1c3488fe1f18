package csv

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/arrowio/internal/tape"
)

var totalLabels = []string{
	"total", "totals", "grand total", "subtotal", "sum", "average", "mean", "summe", "gesamt", "totaal", "totale", "合計", "合计", "итого",
}

// survey is what the first pass learns from a chunk, or from all of them.
type survey struct {
	tallies   []tally
	rows      int
	emptyRows int
	err       error

	// In a table of one column, a blank line above the last row may have meant a missing value.
	firstBlank, lastRow int

	// swallowing is the line of the first row in which a quote seems to take in other rows, or 0.
	swallowing int

	// footer is the first aside with no data below it, and inner the first that has data below it.
	footer, inner aside
	hasData       bool
}

// aside is a row that looks like totals, or like a remark in an otherwise empty row. Its line is 0 if there is none.
type aside struct {
	sample
	field int
}

// surveyChunk also appends the chunk's rows to out.
func surveyChunk(c chunk, l *layout, nulls []string, out *tape.Chunk) *survey {
	s := &survey{tallies: make([]tally, len(l.names))}
	quotedTSV := c.delimiter == "\t" && bytes.IndexByte(c.text, openMark) >= 0
	nullIsNumber := slices.ContainsFunc(nulls, isNumber)
	for column, name := range l.names {
		s.tallies[column].needsText = nullIsNumber || isNumber(name)
	}
	r := c.rows()
	for r.next() {
		s.err = l.checkWidth(r)
		if s.err != nil {
			break
		}
		line := r.line
		s.addRow(r, l.names, nulls, out)
		if quotedTSV && s.swallowing == 0 && swallowsRows(r) {
			s.swallowing = line
		}
		s.watchForFooter(r, line)
		s.rows++
		s.lastRow = line
	}
	out.Rows = s.rows
	s.emptyRows = r.empty
	if len(l.names) == 1 {
		s.firstBlank = firstBlankLine(c)
	}
	return s
}

func (s *survey) addRow(r *rows, names, nulls []string, out *tape.Chunk) {
	width := min(r.width(), len(names))
	out.Tokens = append(out.Tokens, tape.Token(width))
	first := len(out.Tokens)
	out.Tokens = slices.Grow(out.Tokens, width)[:first+width]
	tokens := out.Tokens[first:]
	r.readShortNumbers(tokens)
	for column := 0; column < width; column++ {
		if tokens[column] != missing {
			column = s.countNumbers(tokens, column)
			if column == width {
				break
			}
		}
		spaced := r.field(column)
		value := spaced
		if !isTrimmed(value) {
			value = strings.TrimSpace(value)
			if !r.quoted(column) { // spaces in quotes are kept
				spaced = value
			}
		}
		if slices.Contains(nulls, value) {
			spaced = ""
			value = ""
		}
		t := &s.tallies[column]
		t.add(value, r.line)
		t.hasName = t.hasName || value == names[column]
		tokens[column] = keep(out, spaced)
	}
	for column := width; column < len(names); column++ { // these have no names
		s.tallies[column].add("", r.line)
	}
}

// countNumbers tallies short numbers by their kinds alone, from the given column on, and returns the first column
// that needs more. So do the first number of a kind and the first that is not zero, which are kept as samples.
func (s *survey) countNumbers(tokens []tape.Token, column int) int {
	tallies := s.tallies[:len(tokens)]
	for ; column < len(tokens); column++ {
		t := &tallies[column]
		count := &t.counts[ungroupedKind(tokens[column].Mantissa(), tokens[column].Decimals())]
		if tokens[column] == missing || *count == 0 || t.needsText || t.amounts.unitless.line == 0 && tokens[column].Mantissa() != 0 {
			break
		}
		*count++
	}
	return column
}

// swallowsRows reports whether a field of a TSV row holds a whole row's tabs for each of its line
// breaks. That is what two bare quotes in one column make of the rows from one to the other.
func swallowsRows(r *rows) bool {
	for c := range r.width() {
		field := r.field(c)
		breaks := strings.Count(field, "\n")
		if breaks > 0 && r.width() > 1 && strings.Count(field, "\t") == breaks*(r.width()-1) {
			return true
		}
	}
	return false
}

// firstBlankLine finds the first line of a one-column chunk that is part of no row, or returns 0.
func firstBlankLine(c chunk) int {
	line := c.line
	for r := c.rows(); r.next() && r.line == line; {
		line += 1 + strings.Count(r.field(0), "\n")
	}
	if line == c.line+bytes.Count(c.text, newline) {
		return 0
	}
	return line
}

func (s *survey) watchForFooter(r *rows, line int) {
	column := r.firstFilled
	label := r.value(column)
	isRemark := column == 0 && r.width() > 2 && r.find(1, isFilled) < 0 &&
		strings.Contains(label, " ") && !isData(label)
	switch {
	case !isRemark && (r.width() == 1 || !isTotalLabel(label)):
		s.sawData()
	case s.footer.line == 0:
		s.footer = aside{sample{line: line, value: clip(label)}, column}
	}
}

func (s *survey) sawData() {
	if s.footer.line > 0 {
		s.inner = cmp.Or(s.inner, s.footer)
		s.footer = aside{}
	}
	s.hasData = true
}

func isTotalLabel(label string) bool {
	if label == "" || isDigit(label[0]) {
		return false
	}
	return slices.ContainsFunc(totalLabels, func(total string) bool {
		if len(label) < len(total) || label[0]|0x20 != total[0]|0x20 || !strings.EqualFold(label[:len(total)], total) {
			return false
		}
		rest := strings.TrimLeft(label[len(total):], " ")
		return rest == "" || rest[0] == ':' || rest[0] == '('
	})
}

// merge adds the survey of the next chunk.
func (s *survey) merge(later *survey) {
	for c := range s.tallies {
		s.tallies[c].merge(&later.tallies[c])
	}
	s.rows += later.rows
	s.emptyRows += later.emptyRows
	s.swallowing = cmp.Or(s.swallowing, later.swallowing)
	s.firstBlank = cmp.Or(s.firstBlank, later.firstBlank)
	s.lastRow = max(s.lastRow, later.lastRow)
	if later.hasData {
		s.sawData()
	}
	s.inner = cmp.Or(s.inner, later.inner)
	s.footer = cmp.Or(s.footer, later.footer)
}
