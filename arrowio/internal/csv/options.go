// Package csv reads delimited text as people save it, and writes it exactly.
//
// Reading takes two passes, so that a column's type comes from all its rows. A source decodes the input
// and cuts it into chunks of whole rows, and readLayout finds the delimiter and the header. The first
// pass surveys the chunks side by side: it classifies each value by its kind, keeps a tally of the kinds
// in each column, and saves the fields on a tape. A judge then chooses each column's type from its
// tally, or reports what is ambiguous. The second pass converts the saved chunks to record batches.
package csv

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// Options are arrowio.CSVOptions, which explains them.
type Options struct {
	Delimiter, Encoding, Decimal, DateOrder, Header string
	Nulls, Text                                     []string
	NoQuotes                                        bool
	FirstYear                                       int
	Earlier                                         []Convention
}

const noHeader = "none"

// Check reports the first option that has a bad value.
func (o Options) Check() error {
	if d := o.givenDelimiter(); d != "" && (utf8.RuneCountInString(d) != 1 || strings.ContainsAny(d, "\"\r\n\x00\ufffd")) {
		return fmt.Errorf(`--delimiter %q: give "tab" or one character that is not a quote or a line break`, o.Delimiter)
	}
	if o.encoding() == nil {
		return fmt.Errorf("--encoding %q is unknown: give a name such as utf-8, windows-1252, utf-16le or shift_jis", o.Encoding)
	}
	if o.Decimal != "" && o.Decimal != decimalPoint && o.Decimal != decimalComma {
		return fmt.Errorf("--decimal %q: give point or comma", o.Decimal)
	}
	if o.DateOrder != "" && o.DateOrder != dayMonth && o.DateOrder != monthDay {
		return fmt.Errorf("--date-order %q: give dmy or mdy", o.DateOrder)
	}
	// Within this range 00 is always 2000, so 29 February is always a day.
	if o.FirstYear != 0 && (o.FirstYear <= 1900 || o.FirstYear > 2000) {
		return fmt.Errorf("--first-year %d: give a year from 1901 to 2000", o.FirstYear)
	}
	if o.Header != "" && o.Header != noHeader && o.headerLine() == 0 {
		return fmt.Errorf("--header %q: give the number of the line that holds the names, from 1, or none", o.Header)
	}
	return nil
}

func (o Options) givenDelimiter() string {
	if o.Delimiter == "tab" || o.Delimiter == `\t` {
		return "\t"
	}
	return o.Delimiter
}

// encoding is nil for an unknown name.
func (o Options) encoding() encoding.Encoding {
	if o.Encoding == "" {
		return unicode.UTF8
	}
	if named, err := htmlindex.Get(o.Encoding); err == nil {
		return named
	}
	named, _ := ianaindex.IANA.Encoding(o.Encoding)
	return named
}

// decoder passes UTF-8 on as it is. x/text's other decoders put U+FFFD for bad bytes, so that character is handed to
// an encoder that refuses it.
func (o Options) decoder() transform.Transformer {
	named := o.encoding()
	if named == unicode.UTF8 {
		return unicode.BOMOverride(transform.Nop)
	}
	isReplacement := runes.Predicate(func(r rune) bool { return r == utf8.RuneError })
	return transform.Chain(unicode.BOMOverride(named.NewDecoder()), runes.If(isReplacement, charmap.ISO8859_1.NewEncoder(), nil))
}

// headerLine is 0 unless Header is a line number.
func (o Options) headerLine() int {
	line, err := strconv.Atoi(o.Header)
	if err != nil {
		return 0
	}
	return max(line, 0)
}
