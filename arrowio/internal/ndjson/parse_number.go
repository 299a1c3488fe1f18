package ndjson

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/elmpipe/elmpipe/arrowio/internal/digits"
	"github.com/elmpipe/elmpipe/arrowio/internal/tape"
	"github.com/elmpipe/elmpipe/arrowio/internal/typing"
)

// number also makes room for the number in its shape.
func (p *parser) number(start int, to *shape) (k kind, end int) {
	line := p.line
	minus := 0
	if line[start] == '-' {
		minus = 1
	}
	first := start + minus
	mantissa, point := readDigits(line, first, 0)
	whole := point - first
	decimals := 0
	k = integer
	end = point
	if point < len(line) && line[point] == '.' {
		mantissa, end = readDigits(line, point+1, mantissa)
		decimals = end - point - 1
		k = fraction
	}
	isPlain := whole > 0 && whole <= digits.InInt64 && (whole == 1 || line[first] != '0') && (k == integer || decimals > 0)
	if isPlain && end < len(line) && !isInNumber[line[end]] {
		if whole == 1 && line[first] == '0' {
			to.room.AddPlaces(0, decimals)
		} else {
			to.room.AddPlaces(whole, decimals)
		}
		if whole+decimals <= tape.ShortDigits {
			p.out.Tokens = append(p.out.Tokens, tape.Number(uint32(mantissa), decimals, minus))
			return k, end
		}
	} else {
		k, end = p.unusualNumber(start, to)
		if end == broken {
			return 0, broken
		}
	}
	text := line[start:end]
	if len(text) > digits.Safe && to.seen&rounded == 0 && digits.IsRounded(view(text)) {
		k |= rounded
	}
	p.out.Texts = append(p.out.Texts, text...)
	p.emit(tagNumber, len(text))
	return k, end
}

// readDigits adds the digits from the given place on to a mantissa, which wraps round if they are many.
func readDigits(line []byte, at int, mantissa uint64) (_ uint64, end int) {
	for ; at < len(line) && line[at]-'0' <= 9; at++ {
		mantissa = 10*mantissa + uint64(line[at]-'0')
	}
	return mantissa, at
}

var isInNumber = func() (is [256]bool) {
	for _, b := range []byte("0123456789+-.eE") {
		is[b] = true
	}
	return is
}()

// unusualNumber finds the end of a number that has more to it than a sign and a point, and lets strconv judge it.
func (p *parser) unusualNumber(start int, to *shape) (k kind, end int) {
	rest := view(p.line[start:])
	length := 0
	for length < len(rest) && isInNumber[rest[length]] {
		length++
	}
	if length == 0 || rest[:length] == "-" || rest[:length] == "+" {
		name := nonFiniteLength(rest[length:])
		if name == 0 {
			return 0, broken
		}
		length += name
	}
	k, err := classifyNumber(rest[:length])
	p.err = cmp.Or(p.err, err)
	to.room.Add(rest[:length])
	return k, start + length
}

// nonFiniteLength is the length of the name that text starts with, as Python's json module writes Infinity and NaN, or 0.
func nonFiniteLength(text string) int {
	for _, name := range []string{"infinity", "inf", "nan"} {
		if len(text) >= len(name) && strings.EqualFold(text[:len(name)], name) {
			return len(name)
		}
	}
	return 0
}

func classifyNumber(text string) (kind, error) {
	if !strings.ContainsAny(text, ".eE") {
		_, err := strconv.ParseInt(text, 10, 64)
		switch {
		case errors.Is(err, strconv.ErrRange) && strings.Trim(text[1:], "0123456789") == "":
			return hugeInteger, nil
		case err == nil && len(text) > 1 && text[0] == '0':
			return 0, fmt.Errorf("%s is not a JSON number; put it in quotes if it is a code", typing.Quote(text))
		case err == nil:
			return integer, nil
		}
	}
	if _, err := strconv.ParseFloat(text, 64); err != nil {
		return 0, fmt.Errorf("%s is not a number that a float64 can hold; mend it, or put it in quotes", typing.Quote(text))
	}
	return fraction, nil
}
