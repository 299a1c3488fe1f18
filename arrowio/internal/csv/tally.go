package csv

import (
	"cmp"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/arrowio/internal/stamp"
)

// kind is what one value looks like. The order matters: kinds are counted in ranges.
type kind uint8

const (
	blank       kind = iota
	placeholder      // NA: missing, unless its column is text

	integer
	hugeInteger  // beyond int64
	zeroLed      // 02134, +4915112345678
	scientific   // 1e-5, Inf
	bareExponent // 12E3, which may as well be a code
	pointDecimal // 1.5, 1,234.5
	commaDecimal // 1,5, 1.234,5
	pointOrGroup // 1.234
	commaOrGroup // 1,234
	commaGrouped // 1,234,567
	pointGrouped // 1.234.567
	spaceGrouped // 1 234

	date
	dayFirst
	monthFirst
	eitherOrder

	boolean
	vector
	code // A17
	word
	kinds
)

// fewWords is the most distinct words that a column of numbers can hold and still count as
// numbers with stray values. With more it counts as text.
const fewWords = 3

var placeholders = []string{
	"NA", "NaN", "NULL", "?", "N/A", "#N/A", "None", "-", "--", "–", "—", ".", `\N`, "<NA>", "NaT", "n.a.", "-NaN", "(null)",
	"#NA", "#NULL!", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?",
}

// placeholderStarts marks the placeholders' first bytes, in lower case.
var placeholderStarts = func() (starts [256]bool) {
	for _, p := range placeholders {
		starts[p[0]|0x20] = true
	}
	return starts
}()

// sample is a value and its line. Its file is empty unless the table has several.
type sample struct {
	kind  kind
	file  string
	line  int
	value string
}

// tally sums up the values of a column. Tallies of successive chunks merge.
type tally struct {
	counts    [kinds]int
	samples   []sample // the first of each kind, in the file's order
	words     []string // distinct, up to one more than fewWords
	spellings spellings
	amounts   amounts
	hasName   bool // some value equals the column's name
	needsText bool // a number might be that name, or a mark for null

	dates stamp.Traits
	// eitherCentury is the first date whose year has two digits, on whose century programs disagree.
	eitherCentury     sample
	shortest, longest int // of the vectors
}

func (t *tally) add(value string, line int) {
	if value == "" {
		t.count(blank, value, line)
		return
	}
	var n number
	k := n.scan(value)
	if k == word {
		k = t.classifyOther(value, line)
	} else if k != code {
		t.spellings.addNumber(&n, value, line)
		t.amounts.addUnitless(&n, value, line)
	}
	t.count(k, value, line)
	if k >= code {
		t.addWord(value)
	}
}

func (t *tally) count(k kind, value string, line int) {
	t.counts[k]++
	if t.counts[k] == 1 {
		t.samples = append(t.samples, sample{kind: k, line: line, value: clip(value)})
	}
}

// clip copies enough of a value for a message, without holding on to its row.
func clip(value string) string { return strings.Clone(value[:min(len(value), 256)]) }

func (t *tally) addWord(value string) {
	if len(t.words) <= fewWords && !slices.Contains(t.words, value[:min(len(value), 256)]) {
		t.words = append(t.words, clip(value))
	}
}

// classify returns the kind of a value by itself.
func classify(value string) kind {
	var t tally
	t.add(value, 0)
	return t.samples[0].kind
}

// classifyOther takes a value that is no number.
func (t *tally) classifyOther(value string, line int) kind {
	// Spreadsheets put the years of two digits from this one on a century earlier than POSIX does.
	const firstDisputedYear = 2030
	if value[0] == '[' {
		return t.classifyVector(value)
	}
	var s stamp.Stamp
	if !s.Parse(value) {
		return t.classifyText(value, line)
	}
	t.dates |= s.Traits
	if s.Traits.Has(stamp.ShortYear) && s.Year >= firstDisputedYear && t.eitherCentury.line == 0 {
		t.eitherCentury = sample{line: line, value: clip(value)}
	}
	straight := stamp.IsDay(s.Year, s.Month, s.Day)
	swapped := s.Traits.Has(stamp.Unordered) && stamp.IsDay(s.Year, s.Day, s.Month)
	switch {
	case !straight && !swapped:
		return word
	case straight && swapped && s.Day != s.Month:
		return eitherOrder
	case !s.Traits.Has(stamp.Unordered), straight && swapped:
		return date
	case straight:
		return dayFirst
	}
	return monthFirst
}

func (t *tally) classifyText(value string, line int) kind {
	const longestNumber = 40
	const currencyLetters = len("USD")
	switch {
	case len(value) > longestNumber:
		return word
	case isPlaceholder(value):
		return placeholder
	case len(value) == len("true") && strings.EqualFold(value, "true"), len(value) == len("false") && strings.EqualFold(value, "false"):
		return boolean
	}
	var counts uint32
	for i := range len(value) {
		counts += byteCounts[value[i]]
		if counts>>16 > 0 && int(byte(counts>>8)) > currencyLetters { // neither a code nor an amount
			return word
		}
	}
	digits := byte(counts)
	letters := int(byte(counts >> 8))
	others := byte(counts >> 16)
	// A letter in front of nothing but digits and dashes starts a code, such as CAD101 or EUR-7.
	if letters <= currencyLetters && (others > 0 || letters == 0 || digits > 0 && isDigit(value[0])) {
		if k := t.addAmount(value, line); k != word {
			return k
		}
	}
	if digits > 0 && others == 0 {
		return code
	}
	return word
}

// byteCounts is what a byte adds to three counts that share an integer: of digits, of letters, and of the bytes that no
// code has. Branches on a text's bytes would often be mispredicted.
var byteCounts = func() (counts [256]uint32) {
	for b := range counts {
		switch {
		case isDigit(byte(b)):
			counts[b] = 1
		case b|0x20 >= 'a' && b|0x20 <= 'z':
			counts[b] = 1 << 8
		case b != '-' && b != '_' && b != '/':
			counts[b] = 1 << 16
		}
	}
	return counts
}()

func isPlaceholder(value string) bool {
	return placeholderStarts[value[0]|0x20] && slices.ContainsFunc(placeholders, func(p string) bool {
		return len(p) == len(value) && strings.EqualFold(p, value)
	})
}

func (t *tally) classifyVector(value string) kind {
	length := 0
	isVector := vectorItems(value, func(item string) bool {
		length++
		return isVectorItem(item)
	})
	if !isVector {
		return word
	}
	t.addLengths(length, length)
	return vector
}

// addLengths widens the range of the vectors' lengths. It must be called before they are added to counts.
func (t *tally) addLengths(shortest, longest int) {
	if t.counts[vector] == 0 {
		t.shortest = shortest
	}
	t.shortest = min(t.shortest, shortest)
	t.longest = max(t.longest, longest)
}

// merge adds the tally of a later chunk.
func (t *tally) merge(later *tally) {
	for _, s := range later.samples {
		if t.counts[s.kind] == 0 {
			t.samples = append(t.samples, s)
		}
	}
	if later.counts[vector] > 0 {
		t.addLengths(later.shortest, later.longest)
	}
	for k, n := range later.counts {
		t.counts[k] += n
	}
	t.spellings.merge(later.spellings)
	t.amounts.merge(later.amounts)
	t.hasName = t.hasName || later.hasName
	for _, w := range later.words {
		t.addWord(w)
	}
	t.dates |= later.dates
	t.eitherCentury = cmp.Or(t.eitherCentury, later.eitherCentury)
}

// setFile records which file the samples are from.
func (t *tally) setFile(file string) {
	for i := range t.samples {
		t.samples[i].file = file
	}
	for _, s := range []*sample{&t.spellings.rounded, &t.eitherCentury, &t.amounts.first, &t.amounts.inUnit, &t.amounts.otherUnit, &t.amounts.unitless} {
		if s.line > 0 {
			s.file = file
		}
	}
}

// between counts the values of the kinds from first to last.
func (t *tally) between(first, last kind) int {
	n := 0
	for _, count := range t.counts[first : last+1] {
		n += count
	}
	return n
}

// present counts the values that are not missing.
func (t *tally) present() int { return t.between(integer, word) }

// first returns the earliest value of any of the kinds.
func (t *tally) first(of ...kind) (sample, bool) {
	return t.firstThat(func(k kind) bool { return slices.Contains(of, k) })
}

func (t *tally) has(of ...kind) bool {
	_, found := t.first(of...)
	return found
}

// firstOutside returns the earliest value that is neither missing nor of the kinds from first to last.
func (t *tally) firstOutside(first, last kind) (sample, bool) {
	return t.firstThat(func(k kind) bool { return k > placeholder && (k < first || k > last) })
}

func (t *tally) firstThat(matches func(kind) bool) (sample, bool) {
	for _, s := range t.samples {
		if matches(s.kind) {
			return s, true
		}
	}
	return sample{}, false
}
