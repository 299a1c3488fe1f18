package csv

import (
	"math"
	"strconv"
	"strings"

	"github.com/elmpipe/elmpipe/arrowio/internal/digits"
)

const (
	minusSign = "\u2212"
	// phoneDigits is the length from which +4915112345678 is a telephone number, not a gain.
	phoneDigits = 8
)

// groupMarks may separate thousands.
var groupMarks = []string{",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"}

var powersOfTen = [digits.Safe + 1]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// number is a value that has been read without knowing its column's decimal mark.
type number struct {
	// mantissa is all the digits as one integer. It is wrong if they are more than 19.
	mantissa        uint64
	whole, decimals int // how many of them stand before and after the mark
	// minus is 1 or 0. It is a number because a branch on the sign would be mispredicted half the time.
	minus int
	// mark is 0 if there is none. In a number such as 1,234 it may yet turn out to separate thousands.
	mark byte
	// group is what separates the thousands beyond doubt, or "".
	group       string
	hasExponent bool
}

// scan is the one parser of numbers. It returns the kind of a text that is not empty, or word if that is no number.
func (n *number) scan(text string) kind {
	if letter := text[0] | 0x20; letter >= 'a' && letter <= 'z' && letter != 'i' {
		return word
	}
	*n = number{minus: int(oneIf(text[0] == '-'))}
	body := text[n.minus:]
	if text[0] == '+' || text[0] == minusSign[0] {
		body = cutSign(text)
		n.minus = int(oneIf(text[0] != '+'))
	}
	n.whole = n.readDigits(body)
	rest := n.readFraction(body[n.whole:])
	if n.whole+n.decimals == 0 {
		n.hasExponent = len(body) > 2 && body[0]|0x20 == 'i' && (strings.EqualFold(body, "inf") || strings.EqualFold(body, "infinity"))
		if n.hasExponent {
			return scientific
		}
		return word
	}
	if rest != "" && rest[0]|0x20 != 'e' {
		if n.whole > 3 {
			return word
		}
		rest = n.readGroups(body)
	}
	if rest != "" {
		power := cutSign(rest[1:])
		n.hasExponent = rest[0]|0x20 == 'e' && power != "" && leadingDigits(power) == len(power)
		if !n.hasExponent || n.group != "" && n.mark == 0 {
			return word
		}
	}
	return n.kind(text, body)
}

// kind takes the text of a valid number, and that without its sign.
func (n *number) kind(text, body string) kind {
	switch {
	case n.whole > 1 && body[0] == '0', text[0] == '+' && n.whole == len(body) && n.whole >= phoneDigits:
		return zeroLed
	case (n.hasExponent || n.whole > digits.InInt64) && math.IsInf(n.float(text, n.mark), 0): // 12E999
		return code
	case n.mark == '.' && (n.group != "" || n.hasExponent || n.whole > 3):
		return pointDecimal
	case n.mark == ',' && (n.group != "" || n.whole > 3):
		return commaDecimal
	case n.mark != 0:
		return max(ungroupedKind(n.mantissa, n.decimals), pointDecimal) + oneIf(n.mark == ',')*(commaDecimal-pointDecimal)
	case n.hasExponent && len(text) == len(body) && isDigit(text[n.whole+1]):
		return bareExponent
	case n.hasExponent:
		return scientific
	case n.group == ",":
		return commaGrouped
	case n.group == ".":
		return pointGrouped
	case n.group == " ": // The other marks are sure signs of a number, but a plain space also groups the digits of codes.
		return spaceGrouped
	case n.whole > digits.InInt64:
		if _, err := strconv.ParseInt(text, 10, 64); err != nil {
			return hugeInteger
		}
	}
	return integer
}

// ungroupedKind is the kind of digits with one point or none. Only with one to three digits before it, and no zero in
// front, could the point separate thousands. The kind is a sum because branches on a column's values would often be mispredicted.
func ungroupedKind(mantissa uint64, decimals int) kind {
	// A mantissa below 1000 wraps round to a huge one, so one comparison tests both ends of the range.
	couldGroup := oneIf(decimals == 3) & oneIf(mantissa-1000 < 1000_000-1000)
	return integer + oneIf(decimals > 0)*(pointDecimal-integer) + couldGroup*(pointOrGroup-pointDecimal)
}

// readFraction returns what follows the fraction that s may start with.
func (n *number) readFraction(s string) string {
	if s == "" || s[0] != '.' && s[0] != ',' {
		return s
	}
	n.mark = s[0]
	n.decimals = n.readDigits(s[1:])
	return s[1+n.decimals:]
}

// readDigits adds the digits that s starts with to the mantissa, and counts them.
func (n *number) readDigits(s string) int {
	mantissa := n.mantissa
	count := 0
	for ; count < len(s) && isDigit(s[count]); count++ {
		mantissa = mantissa*10 + uint64(s[count]-'0')
	}
	n.mantissa = mantissa
	return count
}

// readGroups reads a number again, as 1,234,567.8 or the Indian 1,23,456, and returns what follows it. That is all of
// body if the number is not of this form.
func (n *number) readGroups(body string) string {
	*n = number{minus: n.minus}
	n.whole = n.readDigits(body)
	rest := body[n.whole:]
	if n.whole == 0 || body[0] == '0' {
		return body
	}
	for _, mark := range groupMarks {
		if strings.HasPrefix(rest, mark) {
			n.group = mark
		}
	}
	last := 0
	for n.group != "" && strings.HasPrefix(rest, n.group) {
		count := n.readDigits(rest[len(n.group):])
		if count != 3 && (count != 2 || last == 3 || n.group != ",") {
			return body
		}
		last = count
		n.whole += count
		rest = rest[len(n.group)+count:]
	}
	if last != 3 || n.whole > digits.InInt64 {
		return body
	}
	return n.readFraction(rest)
}

// float returns the value of the scanned text in a column with the given decimal mark.
func (n *number) float(text string, mark byte) float64 {
	if n.whole+n.decimals <= digits.Safe && !n.hasExponent { // both sides of the division are exact, so it rounds correctly
		return float64(1-2*n.minus) * float64(n.mantissa) / powersOfTen[n.decimals*int(oneIf(n.mark == mark))]
	}
	if n.group == "" && (n.mark == 0 || n.mark == '.' && mark == '.') { // spares most long numbers the copying
		if x, err := strconv.ParseFloat(text, 64); err == nil {
			return x
		}
	}
	x, _ := strconv.ParseFloat(string(plain(nil, text, mark)), 64)
	return x
}

func (n *number) int() int64 { return int64(1-2*n.minus) * int64(n.mantissa) }

// plain rewrites a valid number as strconv reads it.
func plain(dst []byte, s string, mark byte) []byte {
	for _, r := range s {
		switch {
		case r == rune(mark):
			dst = append(dst, '.')
		case r == '\u2212':
			dst = append(dst, '-')
		case r > '.' && r <= 'z', r == '-':
			dst = append(dst, byte(r))
		}
	}
	return dst
}

func oneIf(condition bool) kind {
	if condition {
		return 1
	}
	return 0
}

func isDigit(b byte) bool { return b-'0' <= 9 }

func leadingDigits(s string) int { return new(number).readDigits(s) }

func cutSign(s string) string {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:]
	}
	return strings.TrimPrefix(s, minusSign)
}

// classifyNumber returns word for what is no number.
func classifyNumber(s string) kind {
	if s == "" {
		return word
	}
	return new(number).scan(s)
}

// vectorItems calls item for each entry of "[1, 2.5, null]", and reports whether all calls passed.
func vectorItems(s string, item func(string) bool) bool {
	if len(s) < 2 || s[0] != '[' || s[len(s)-1] != ']' {
		return false
	}
	s = trim(s[1 : len(s)-1])
	if s == "" {
		return true
	}
	for entry := range strings.SplitSeq(s, ",") {
		if !item(trim(entry)) {
			return false
		}
	}
	return true
}

// isVectorItem refuses ids, which a list of floats would not keep as typed.
func isVectorItem(s string) bool {
	k := classifyNumber(s)
	return k == pointDecimal || k == pointOrGroup || k == scientific || k == bareExponent ||
		k == integer && len(cutSign(s)) <= digits.Safe || k == word && s != "" && isPlaceholder(s)
}

func isNumber(s string) bool { return classifyNumber(s) != word }
