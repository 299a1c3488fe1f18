package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/elmpipe/elmpipe/internal/remedy"
)

const (
	gap = "  "
	// crowdedWidth is what a text column is cut to before any column is left out.
	crowdedWidth = 28
)

// list shows a single row as names beside values.
func list(columns []column, _ int64, width int) string {
	nameWidth := 0
	for _, c := range columns {
		nameWidth = min(max(nameWidth, runewidth.StringWidth(c.name)), width/2)
	}
	var out strings.Builder
	for _, c := range columns {
		line := fit(c.name, nameWidth, false) + gap + runewidth.Truncate(c.cells[0], width-nameWidth-len(gap), ellipsis)
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return out.String()
}

// grid shows the rows under their names, and says what it left out.
func grid(columns []column, rows int64, width int) string {
	for _, c := range columns {
		if c.numeric {
			alignPoints(c.cells)
		}
	}
	shown, hidden := choose(columns, width)
	var out strings.Builder
	line := func(text func(c sizedColumn) string) {
		cells := make([]string, len(shown))
		for i, c := range shown {
			cells[i] = ellipsis
			if !c.elided {
				cells[i] = fit(text(c), c.width, c.numeric)
			}
		}
		out.WriteString(strings.TrimRight(strings.Join(cells, gap), " ") + "\n")
	}
	line(func(c sizedColumn) string { return c.name })
	line(func(c sizedColumn) string { return strings.Repeat("-", c.width) })
	for i := range min(rows, previewRows) {
		line(func(c sizedColumn) string { return c.cells[i] })
	}
	return out.String() + runewidth.Wrap(summary(rows, len(columns), hidden), width) + "\n"
}

// alignPoints pads numbers on the right, so that their decimal points line up.
func alignPoints(cells []string) {
	fraction := func(text string) int { return len(strings.TrimLeft(text, "-0123456789")) }
	longest := 0
	for _, text := range cells {
		if strings.ContainsAny(text, "e") {
			return
		}
		if strings.Contains(text, ".") {
			longest = max(longest, fraction(text))
		}
	}
	for i, text := range cells {
		if strings.ContainsAny(text, "0123456789") {
			cells[i] += strings.Repeat(" ", longest-fraction(text))
		}
	}
}

func summary(rows int64, columns, hidden int) string {
	text := count(rows, "row")
	if rows > previewRows {
		text += fmt.Sprintf(" (%d not shown)", rows-previewRows)
	}
	text += ", " + count(int64(columns), "column")
	if hidden > 0 {
		text += fmt.Sprintf(" (%d not shown)", hidden)
	}
	if rows > previewRows || hidden > 0 {
		text += remedy.Text("; --to csv prints all")
	}
	return text
}

// sizedColumn is a column with its width on the screen, or the mark for those left out.
type sizedColumn struct {
	column
	width  int
	elided bool
}

// choose fits the columns into width: whole if it can, then with long text cut, and at last
// without the middle ones. The last columns have priority, since stages append their results there.
func choose(columns []column, width int) (shown []sizedColumn, hidden int) {
	mark := sizedColumn{width: runewidth.StringWidth(ellipsis), elided: true}
	room := width - mark.width
	var sized []sizedColumn
	for limit := width; limit >= min(crowdedWidth, room-len(gap)); limit-- {
		var total int
		sized, total = measure(columns, limit)
		if total <= width {
			return sized, 0
		}
	}
	take := func(i int) bool {
		needed := sized[i].width + len(gap)
		if needed > room {
			return false
		}
		room -= needed
		return true
	}
	left := 0
	right := len(sized)
	for grew := true; grew; {
		grew = false
		for range 2 {
			if left < right && take(right-1) {
				right--
				grew = true
			}
		}
		if left < right && take(left) {
			left++
			grew = true
		}
	}
	return slices.Concat(sized[:left], []sizedColumn{mark}, sized[right:]), right - left
}

func measure(columns []column, limit int) (sized []sizedColumn, total int) {
	for _, c := range columns {
		width := max(runewidth.StringWidth(c.name), 1)
		for _, text := range c.cells {
			width = max(width, runewidth.StringWidth(text))
		}
		sized = append(sized, sizedColumn{column: c, width: min(width, limit)})
		total += min(width, limit) + len(gap)
	}
	return sized, total - len(gap)
}

func fit(text string, width int, alignRight bool) string {
	text = runewidth.Truncate(text, width, ellipsis)
	if alignRight {
		return runewidth.FillLeft(text, width)
	}
	return runewidth.FillRight(text, width)
}
