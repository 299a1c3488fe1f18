package arrowio

import (
	"github.com/elmpipe/elmpipe/arrowio/internal/csv"
	"github.com/elmpipe/elmpipe/internal/remedy"
)

// CSVOptions settles what delimited text leaves open. The zero value works each out from the text.
type CSVOptions struct {
	// Delimiter is one character or "tab". By default it is found among , ; | and tab.
	Delimiter string
	// Encoding is a name such as "windows-1252"; by default UTF-8, or what a byte order mark says.
	Encoding string
	// Decimal is "point" or "comma".
	Decimal string
	// DateOrder is "dmy" or "mdy".
	DateOrder string
	// Header is the number of the line with the column names, or "none".
	Header string
	// Nulls lists further spellings of a missing value. See filter.MarkNulls for matching by value.
	Nulls []string
	// Text lists columns that stay text whatever they hold, by name or by shell-style pattern.
	Text []string
	// NoQuotes makes a quote an ordinary character, as in TSV that is written without quoting.
	NoQuotes bool
	// FirstYear, from 1901 to 2000, is the earliest year that two digits stand for. By default it is 1969, and a
	// column with a year from 30 to 68 stays text.
	FirstYear int
	// Earlier holds what earlier files from the same source showed: see ReadOptions.Shown. It settles what a file's
	// own values leave open. Decimal and DateOrder override both.
	Earlier []CSVConvention
}

// CSVConvention is how a file writes numbers and dates. It has the strings Delimiter, Decimal and DateOrder, of
// which the last two are as in CSVOptions, and empty if the file's values do not show them. One with a
// Column has instead the Unit of that column's amounts.
type CSVConvention = csv.Convention

// Check returns an error that names the first option with a value that it cannot take.
func (o CSVOptions) Check() error { return remedy.Error(csv.Options(o).Check()) }
