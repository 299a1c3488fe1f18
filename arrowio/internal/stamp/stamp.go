// Package stamp reads dates and times from text, and finds the Arrow type that holds a column of them.
package stamp

import (
	"encoding/binary"
	"strings"
	"time"
	"unsafe"

	"github.com/elmpipe/elmpipe/arrowio/internal/swar"
)

// UsualFirstYear is the earliest year that two digits stand for in POSIX.
const UsualFirstYear = 1969

// Stamp is a date as it is written, perhaps with a time of day.
type Stamp struct {
	Year, Month, Day int
	clock            time.Duration // since midnight in the stamp's zone, less that zone's offset
	Traits           Traits
}

// Parse reads the usual spellings of a date and time. It does not check the day and month: see IsDay.
func (t *Stamp) Parse(text string) (ok bool) {
	if len(text) < len("1/1/24") || !isDigit(text[0]) && monthOf(text) == 0 {
		return false
	}
	*t = Stamp{}
	s := scanner{text: text}
	if isDigit(text[0]) {
		s.dateFromDigits(t)
	} else {
		s.dateFromMonth(t)
	}
	if !s.failed && s.peek() != 0 {
		s.clock(t)
	}
	t.Traits |= when(t.Traits&zoned == 0, local) | when(t.Year < 1678 || t.Year > 2261, distant)
	return !s.failed && s.at == len(text)
}

// IsDay reports whether the calendar has such a day.
func IsDay(year, month, day int) bool {
	return month >= 1 && month <= 12 && day >= 1 &&
		(day <= 28 || time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day)
}

// Settle decides what the text left open.
func (t *Stamp) Settle(monthIsFirst bool, firstYear int) {
	if t.Traits.Has(ShortYear) {
		t.Year = inCentury(t.Year, firstYear)
	}
	if t.Traits.Has(Unordered) && monthIsFirst {
		t.Day, t.Month = t.Month, t.Day
	}
}

// Time is the moment that the stamp stands for.
func (t *Stamp) Time() time.Time {
	return time.Date(t.Year, time.Month(t.Month), t.Day, 0, 0, 0, 0, time.UTC).Add(t.clock)
}

// inCentury returns the year, among the hundred from first on, that ends in the same two digits.
func inCentury(year, first int) int { return first + (year%100+100-first%100)%100 }

func isDigit(b byte) bool { return b-'0' <= 9 }

// scanner reads a value from left to right. After a mismatch, failed stays set.
type scanner struct {
	text   string
	at     int
	failed bool
}

// peek returns 0 at the end.
func (s *scanner) peek() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return 0
}

// skip passes a byte, and reports whether it was there.
func (s *scanner) skip(b byte) bool {
	found := s.peek() == b
	if found {
		s.at++
	}
	return found
}

// skipWord passes the first of the words that is there, in any case of its letters.
func (s *scanner) skipWord(words ...string) bool {
	for _, word := range words {
		// The first byte settles nearly every call, and costs far less than EqualFold.
		if s.peek()|0x20 == word[0]|0x20 && strings.EqualFold(s.text[s.at:min(s.at+len(word), len(s.text))], word) {
			s.at += len(word)
			return true
		}
	}
	return false
}

// require records a mismatch unless ok.
func (s *scanner) require(ok bool) { s.failed = s.failed || !ok }

// number reads between fewest and most digits, and returns their value and count.
func (s *scanner) number(fewest, most int) (value, digits int) {
	for rest := s.text[s.at:]; digits < min(most, len(rest)) && rest[digits]-'0' <= 9; digits++ {
		value = value*10 + int(rest[digits]-'0')
	}
	s.at += digits
	s.failed = s.failed || digits < fewest
	return value, digits
}

// triple reads three numbers of two digits each, as in 12:30:59, if they stand at the given place. Nearly all dates and
// times have that form, and one word takes a quarter of the time that its eight bytes do.
func (s *scanner) triple(at int, separator byte) (first, second, third int, ok bool) {
	const separatorPlaces = 1<<16 | 1<<40
	if at+swar.Bytes > len(s.text) {
		return 0, 0, 0, false
	}
	word := binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(s.text[at:]), swar.Bytes))
	word ^= '0'*swar.Each ^ separatorPlaces*uint64(separator^'0')
	if swar.AboveNine(word)|word&(0xff*separatorPlaces) != 0 {
		return 0, 0, 0, false
	}
	s.at = at + swar.Bytes
	pairs := 10*word + word>>8
	return int(byte(pairs)), int(byte(pairs >> 24)), int(byte(pairs >> 48)), true
}

// monthOf returns the month with whose first three letters a text starts, or 0.
func monthOf(text string) time.Month {
	if len(text) < len("jan") {
		return 0
	}
	switch string([]byte{text[0] | 0x20, text[1] | 0x20, text[2] | 0x20}) {
	case "jan":
		return time.January
	case "feb":
		return time.February
	case "mar":
		return time.March
	case "apr":
		return time.April
	case "may":
		return time.May
	case "jun":
		return time.June
	case "jul":
		return time.July
	case "aug":
		return time.August
	case "sep":
		return time.September
	case "oct":
		return time.October
	case "nov":
		return time.November
	case "dec":
		return time.December
	}
	return 0
}

// month reads an English month's name, whole or short.
func (s *scanner) month() int {
	month := monthOf(s.text[s.at:])
	if month == 0 {
		s.failed = true
		return 0
	}
	if !s.skipWord(month.String()) && (month != time.September || !s.skipWord("Sept")) {
		s.at += len("Jan")
	}
	return int(month)
}

// ordinal skips the ending of a day such as 1st.
func (s *scanner) ordinal() {
	if s.peek() >= 'A' {
		s.skipWord("st", "nd", "rd", "th")
	}
}

// dateFromMonth reads Jan 31, 2024.
func (s *scanner) dateFromMonth(t *Stamp) {
	t.Month = s.month()
	s.skip('.')
	s.require(s.skip(' '))
	t.Day, _ = s.number(1, 2)
	s.ordinal()
	s.skip(',')
	s.require(s.skip(' '))
	t.Year, _ = s.number(4, 4)
}

// dateFromDigits reads 2024-01-31, 31/01/2024 and 31-Jan-24.
func (s *scanner) dateFromDigits(t *Stamp) {
	if isDigit(s.text[1]) {
		if year, month, day, ok := s.triple(len("20"), '-'); ok {
			t.Year = 1000*int(s.text[0]-'0') + 100*int(s.text[1]-'0') + year
			t.Month = month
			t.Day = day
			return
		}
	}
	first, digits := s.number(1, 4)
	s.ordinal()
	separator := s.peek()
	if digits == 3 || !s.skip('-') && !s.skip('/') && !s.skip('.') && !s.skip(' ') {
		s.failed = true
		return
	}
	monthDigits := 0
	if isDigit(s.peek()) {
		t.Month, monthDigits = s.number(1, 2)
		s.require(separator != ' ')
	} else {
		t.Month = s.month()
	}
	s.skip(',')
	s.require(s.skip(separator))
	if digits == 4 {
		t.Year = first
		t.Day, _ = s.number(1, 2)
		return
	}
	t.Day = first
	year, yearDigits := s.number(2, 4)
	s.require(yearDigits != 3)
	t.Year = year
	t.Traits = when(monthDigits > 0, Unordered)
	if yearDigits == 2 {
		t.Year = inCentury(year, UsualFirstYear)
		t.Traits |= ShortYear | when(monthDigits > 0 && separator == '-', Unsure)
		// Without slashes, day and month need two digits each, since 1.2.24 is a version number.
		s.require(monthDigits == 0 || separator == '/' || digits+monthDigits == 4)
	}
}

func (s *scanner) clock(t *Stamp) {
	s.require(s.skip('T') || s.skip(' ') || s.skipWord("t", ", "))
	hour, minute, second, hasSeconds := s.triple(s.at, ':')
	if !hasSeconds {
		hour, _ = s.number(1, 2)
		s.require(s.skip(':'))
		minute, _ = s.number(2, 2)
		hasSeconds = s.skip(':')
		if hasSeconds {
			second, _ = s.number(2, 2)
		}
	}
	var nanos int
	if hasSeconds && (s.skip('.') || s.skip(',')) {
		var digits int
		nanos, digits = s.number(1, 9)
		for range 9 - digits {
			nanos *= 10
		}
	}
	var offset time.Duration
	switch {
	case s.peek() == 0:
	case s.at == len(s.text)-1 && s.skip('Z'):
		t.Traits |= zoned
	default:
		hour = s.halfOfDay(hour)
		t.Traits |= when(s.peek() != 0, zoned)
		offset = s.offset()
	}
	s.require(hour < 24 && minute < 60 && second < 60)
	t.Traits |= timed | when(nanos%1000 != 0, fine)
	t.clock = time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(nanos) - offset
}

// halfOfDay reads any AM or PM, and returns the hour from 0 to 23.
func (s *scanner) halfOfDay(hour int) int {
	s.skipWord(" ", "\u202f")
	afternoon := s.skipWord("PM")
	if !afternoon && !s.skipWord("AM") {
		return hour
	}
	s.require(hour >= 1 && hour <= 12)
	s.skip(' ')
	if afternoon {
		return hour%12 + 12
	}
	return hour % 12
}

func (s *scanner) offset() time.Duration {
	s.skipWord("Z", "UTC", "GMT")
	west := s.skip('-')
	if !west && !s.skip('+') {
		return 0
	}
	hours, _ := s.number(2, 2)
	minutes := 0
	if s.skip(':') || s.peek() != 0 {
		minutes, _ = s.number(2, 2)
	}
	s.require(hours < 24 && minutes < 60)
	offset := time.Duration(hours*60+minutes) * time.Minute
	if west {
		return -offset
	}
	return offset
}
