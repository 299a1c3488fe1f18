package csv

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/arrowio/internal/typing"
)

// headLines is how far down the delimiter and the header are looked for.
const headLines = 100

// delimiters are tried in this order. Commas are last, since they also stand inside numbers.
var delimiters = []string{"\t", ";", "|", ","}

// separatorLine is Excel's way to state the delimiter.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([^"\r\n\x00\x{fffd}])"?[,;\t]*\r?\n`)

// headRow is one of the first rows of a file.
type headRow struct {
	line   int
	values []string
	quoted []bool
	filled int
}

// findTable moves s to the table's first row, past any title, and returns the delimiter.
func findTable(s *source, o Options, note func(string)) (string, error) {
	delimiter := o.givenDelimiter()
	if stated := separatorLine.FindSubmatch(s.pending); stated != nil {
		if delimiter == "" {
			delimiter = string(stated[1])
		}
		s.discard(len(stated[0]))
	}
	if err := s.skipTo(o.headerLine()); err != nil {
		return "", err
	}
	text, err := s.lines(chunkBytes)
	if err != nil {
		return "", err
	}
	if bytes.IndexByte(firstLines(text, 1), 0) >= 0 { // UTF-16 with no byte order mark passes for UTF-8.
		return "", encodingError(s.line)
	}
	top := chunk{text: firstLines(text, headLines), line: s.line, delimiter: delimiter, literal: s.literal}
	if delimiter == "" {
		top.delimiter = chooseDelimiter(top)
	}
	if o.Header != "" {
		return top.delimiter, nil
	}
	head := readHead(top)
	if titles := countTitles(head); titles > 0 {
		title := strings.Join(slices.DeleteFunc(head[0].values, func(v string) bool { return v == "" }), top.delimiter)
		note(fmt.Sprintf("skipped the title %s and took the names from line %d (--header names another line)",
			typing.Quote(title), head[titles].line))
		err = s.skipTo(head[titles].line)
	}
	return top.delimiter, err
}

// readHead parses rows up to the first fault, which is reported later, when the rows are read.
func readHead(top chunk) []headRow {
	whole, _, _ := cutRows(top)
	var head []headRow
	for r := whole.rows(); r.next(); {
		head = append(head, r.snapshot())
	}
	return head
}

func (r *rows) snapshot() headRow {
	row := headRow{line: r.line, values: make([]string, r.width()), quoted: make([]bool, r.width())}
	for c := range r.width() {
		row.values[c] = strings.Clone(r.value(c))
		if row.values[c] != "" {
			row.quoted[c] = r.quoted(c)
			row.filled++
		}
	}
	return row
}

// chooseDelimiter picks the delimiter that gives the most rows the same number of fields. One that also
// yields a row of names scores as if it had two more such rows, or a little less if a title must be skipped.
func chooseDelimiter(top chunk) string {
	best := ","
	bestScore := 0
	for _, delimiter := range delimiters {
		top.delimiter = delimiter
		head := readHead(top)
		width, score := commonestWidth(head)
		if width < 2 {
			continue
		}
		score *= 2
		titles := countTitles(head)
		if names := head[titles].values; len(names) == width && !slices.ContainsFunc(names, isData) {
			score += 4 - min(titles, 1)
		}
		if score > bestScore {
			best = top.delimiter
			bestScore = score
		}
	}
	if bestScore == 0 {
		// The file has one column, or its rows are too ragged to judge by. In that case the first row
		// decides, and the others will be reported as having the wrong width.
		for _, delimiter := range slices.Backward(delimiters) {
			top.delimiter = delimiter
			head := readHead(top)
			// A first row that cannot be parsed must not make the file pass for one column.
			unparsed := len(head) == 0 && bytes.Contains(firstLines(top.text, 1), []byte(top.delimiter))
			if unparsed || len(head) > 0 && len(head[0].values) > 1 {
				return top.delimiter
			}
		}
	}
	return best
}

// commonestWidth gives the number of fields that most rows have, the larger on a tie, and their
// count. It looks at the lower half, which is below any title.
func commonestWidth(head []headRow) (width, count int) {
	counts := map[int]int{}
	for _, row := range head[len(head)/2:] {
		n := len(row.values)
		counts[n]++
		if counts[n] > count || counts[n] == count && n > width {
			width = n
			count = counts[n]
		}
	}
	return width, count
}

// countTitles counts the rows above the header. It is 0 unless names and data follow them.
func countTitles(head []headRow) int {
	width, _ := commonestWidth(head)
	fullest := 0
	for _, row := range head {
		if len(row.values) == width {
			fullest = max(fullest, row.filled)
		}
	}
	for i, row := range head[:max(len(head)-1, 0)] {
		if isTitle(row, head[i+1:], width, fullest) {
			continue
		}
		if row.filled < fullest-1 || isData(row.values[0]) {
			break
		}
		return i
	}
	return 0
}

func isTitle(row headRow, below []headRow, width, fullest int) bool {
	first := row.values[0]
	setApart := below[0].line > row.line+1 || strings.HasPrefix(first, "#")
	switch {
	case first == "" && row.filled == fullest-1: // The header of pandas and R, whose index has no name.
		return false
	case row.filled <= fullest/2, strings.HasPrefix(first, "# ") && strings.HasPrefix(below[0].values[0], "# "):
		return true
	case setApart && (len(row.values) != width || startsTable(below)): // A sentence with commas.
		return true
	}
	// A label and its value, such as "Exported:,2024-01-31".
	return row.filled == 2 && fullest > 2 && (strings.HasSuffix(first, ":") || isData(row.values[1]))
}

// startsTable reports whether rows begin with names that have data right below them.
func startsTable(rows []headRow) bool {
	isNoName := func(value string) bool { return classify(value) < code }
	return len(rows) > 1 && rows[1].line == rows[0].line+1 && slices.ContainsFunc(rows[1].values, isData) &&
		!slices.ContainsFunc(rows[0].values, isNoName)
}

// isData reports whether a value is a number, a date or the like, as names seldom are.
func isData(value string) bool {
	k := classify(value)
	return k > placeholder && k < code
}
