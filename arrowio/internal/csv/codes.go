package csv

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/elmpipe/elmpipe/arrowio/internal/digits"
)

// spellings is the evidence that a column's values would change if they were read as numbers.
type spellings struct {
	// plusSigns counts the integers that start with a plus, as dialling codes do.
	plusSigns int
	// rounded is the first number that a float64 cannot hold. Its line is 0 if there is none.
	rounded sample
}

func (s *spellings) addNumber(n *number, value string, line int) {
	if value[0] == '+' && n.mark == 0 && !n.hasExponent {
		s.plusSigns++
	}
	// Most long numbers are floats as programs print them, which the mantissa shows at far less cost than IsRounded.
	count := n.whole + n.decimals
	isPrinted := count <= digits.InInt64+1 && n.mantissa < 1e17 && n.whole <= digits.LargestPrinted
	if count <= digits.Safe || isPrinted || n.hasExponent || s.rounded.line > 0 {
		return
	}
	var buffer [32]byte
	if digits.IsRounded(string(plain(buffer[:0], value, n.mark))) {
		s.rounded = sample{line: line, value: clip(value)}
	}
}

func (s *spellings) merge(later spellings) {
	s.plusSigns += later.plusSigns
	s.rounded = cmp.Or(s.rounded, later.rounded)
}

// keepsCodes reports whether a column of numbers is likelier one of codes, unless --decimal confirms the numbers.
func (j *judge) keepsCodes(c *column) bool {
	if j.Decimal != "" {
		return false
	}
	tell := func(report func(string), s sample, number string) {
		report(c.about(s, "is read as the number %s; keep codes as typed with %s, or confirm the numbers with --decimal", number, c.textFlag()))
	}
	// A fraction or a signed exponent would have shown that the column is one of measurements.
	exponent, hasExponent := c.first(bareExponent)
	mayBeCodes := hasExponent && c.between(integer, hugeInteger)+c.counts[bareExponent] == c.present()
	switch {
	case mayBeCodes && exponent.value[1] != 'e': // programs and people write a number as 1e6
		c.warn(c.about(exponent, "may be a code, so the column stays text; confirm that with %s, or the numbers with --decimal", c.textFlag()))
		return true
	case mayBeCodes:
		tell(c.warn, exponent, fmt.Sprint(parseFloat(exponent.value, '.')))
	case c.spellings.plusSigns == c.present() && c.between(integer, hugeInteger) == c.present():
		first, _ := c.first(integer, hugeInteger)
		tell(c.note, first, strings.TrimPrefix(first.value, "+"))
	}
	return false
}
