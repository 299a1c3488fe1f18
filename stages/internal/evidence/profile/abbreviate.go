package profile

import (
	"fmt"
	"maps"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/elmpipe/elmpipe/internal/printable"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// TitleWidth is the most that running text shows of a column's name. It holds a long survey question.
const TitleWidth = 160

// Shorten is Readable for a name or a category. It cuts out the middle, since such texts often differ only at the end.
func Shorten(text string, width int) string {
	return cutMiddle(printable.Escape(text), width)
}

func cutMiddle(text string, width int) string {
	length := runewidth.StringWidth(text)
	if length <= width {
		return text
	}
	head := runewidth.Truncate(text, width/2, ellipsis)
	tail := runewidth.TruncateLeft(text, length-(width-runewidth.StringWidth(head)), "")
	return head + tail
}

// Abbreviate shortens distinct names to a width, and keeps them distinct. Those that Shorten would make
// alike show the part where they differ. If that is not enough, they get their place in the list, from 1.
func Abbreviate(names []string, width int) []string {
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = Shorten(name, width)
	}
	for _, alike := range repeats(short) {
		shared := printable.Escape(names[alike[0]])
		for _, i := range alike {
			shared = sharedStart(shared, printable.Escape(names[i]))
		}
		for _, i := range alike {
			short[i] = showFrom(printable.Escape(names[i]), wordStart(shared, width/4), width)
		}
	}
	for _, alike := range repeats(short) {
		for _, i := range alike {
			place := fmt.Sprintf(" (%d)", i+1)
			short[i] = cutMiddle(short[i], width-len(place)) + place
		}
	}
	return short
}

// Titles returns the fields' names, abbreviated to a width.
func Titles(fields []stage.Field, width int) []string {
	names := make([]string, len(fields))
	for j, f := range fields {
		names[j] = f.Name
	}
	return Abbreviate(names, width)
}

// repeats returns the places of each text that occurs more than once.
func repeats(texts []string) map[string][]int {
	places := map[string][]int{}
	for i, text := range texts {
		places[text] = append(places[text], i)
	}
	maps.DeleteFunc(places, func(_ string, found []int) bool { return len(found) == 1 })
	return places
}

// sharedStart returns the whole characters with which both texts start.
func sharedStart(a, b string) string {
	for at, r := range a {
		if !strings.HasPrefix(b[at:], string(r)) {
			return a[:at]
		}
	}
	return a
}

// wordStart returns where the text's last word starts, or the text's end if that word has more than limit bytes.
func wordStart(text string, limit int) int {
	start := strings.LastIndexAny(text, " _") + 1
	if len(text)-start > limit {
		return len(text)
	}
	return start
}

// showFrom keeps the start of a text, and as much as fits from one byte on.
func showFrom(text string, from, width int) string {
	head := runewidth.Truncate(text[:from], width/3, ellipsis)
	return runewidth.Truncate(head+text[from:], width, ellipsis)
}
