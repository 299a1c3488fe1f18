package csv

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/elmpipe/elmpipe/arrowio/internal/stamp"
	"github.com/elmpipe/elmpipe/arrowio/internal/typing"
)

// This file judges whether the first row holds names, when --header does not say.

// headerEvidence is what the first row shows, measured against the columns below it.
type headerEvidence struct {
	// named means that the row has a word above a column of mostly numbers or dates. proven means that
	// such a column has no other words.
	named, proven bool
	// data holds the fields that are numbers or dates like those below them.
	data []int
	// akin holds the other fields that could be values of their columns: a text that recurs there, a code of
	// the same form as the next, or a gap above numbers.
	akin []int
}

func (j *judge) weighHeader() (e headerEvidence) {
	for field, name := range j.names {
		t := &j.tallies[field]
		words := t.between(code, word)
		isTyped := t.present() > 0 && 2*words <= t.present()
		quotedAlone := j.header.quoted[field] && (field >= len(j.firstQuoted) || !j.firstQuoted[field])
		isGap := name == "" || isPlaceholder(name) || slices.Contains(j.Nulls, name)
		switch {
		case isGap:
			if isTyped && (name != "" || field > 0) { // pandas and R leave the first name out
				e.akin = append(e.akin, field)
			}
			continue
		case !isTyped && t.present() > 0:
		case isData(name) && quotedAlone, !isData(name) && isTyped:
			e.named = true
			e.proven = e.proven || words == 0
		case isData(name):
			e.data = append(e.data, field)
		}
		if below, _ := t.first(code, word); t.hasName || strings.ContainsAny(name, "0123456789") && formOf(name) == formOf(below.value) {
			e.akin = append(e.akin, field)
		}
	}
	return e
}

// formOf keeps of a code only where it has letters and digits, and its punctuation.
func formOf(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsDigit(r):
			return '0'
		case unicode.IsLetter(r):
			return 'a'
		}
		return r
	}, text)
}

// areLabels reports whether fields that look like data are the headings of a cross table: years or dates above
// other numbers, or the numbers of neighbouring columns.
func (j *judge) areLabels(fields []int) bool {
	arePeriods := true
	areCounted := len(fields) > 1
	first, _ := strconv.Atoi(j.names[fields[0]])
	for i, field := range fields {
		below, _ := j.tallies[field].firstThat(func(k kind) bool { return k > placeholder })
		arePeriods = arePeriods && isPeriod(j.names[field]) && !isPeriod(below.value)
		areCounted = areCounted && field == fields[0]+i && j.names[field] == strconv.Itoa(first+i)
	}
	return arePeriods || areCounted
}

// isPeriod reports whether a value is a date, or a year within living memory or planning.
func isPeriod(value string) bool {
	year, _ := strconv.Atoi(value)
	isDate := new(stamp.Stamp).Parse(value)
	return isDate || year >= 1900 && year <= 2100
}

// checkHeader refuses a first row that may well be data, since it would be lost. In a less clear case it gives
// a note, unless the row is plainly one of names.
func (j *judge) checkHeader() error {
	if j.Header != "" {
		return nil
	}
	line := j.header.line
	remedy := fmt.Sprintf("give --header none if the file has no names, or --header %d if these are they", line)
	refuse := func(field int) error {
		return fmt.Errorf("line %d, column %d: %s looks like data, not a name; %s", line, field+1, typing.Quote(j.names[field]), remedy)
	}
	switch e := j.weighHeader(); {
	case e.data != nil && (!e.named || !j.areLabels(e.data)):
		return refuse(e.data[0])
	case e.akin != nil && !e.proven:
		return refuse(e.akin[0])
	case e.data != nil || !e.proven:
		j.note(fmt.Sprintf("took line %d, %s, for the names, though it could be data; %s",
			line, typing.Quote(strings.Join(j.names, j.delimiter)), remedy))
	}
	return nil
}
