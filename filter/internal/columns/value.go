package columns

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/elmpipe/elmpipe/internal/asof"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// sortOfValue says which values can be compared with each other, whatever types they were stored in.
type sortOfValue int

const (
	word sortOfValue = iota
	// quantity is a number, or a boolean as 0 or 1.
	quantity
	// instant is a date or a timestamp. Without a zone it counts as UTC.
	instant
)

// value is what the text of a cell stands for.
type value struct {
	text   string
	sort   sortOfValue
	number float64
	time   time.Time
}

func parseValue(text string) value {
	trimmed := strings.TrimSpace(text)
	if number, err := strconv.ParseFloat(trimmed, 64); err == nil && !stage.Missing(number) {
		return value{text: text, sort: quantity, number: number}
	}
	// These are the words that DuckDB reads from a CSV file as a boolean.
	switch strings.ToLower(trimmed) {
	case "false", "f", "no":
		return value{text: text, sort: quantity, number: 0}
	case "true", "t", "yes":
		return value{text: text, sort: quantity, number: 1}
	}
	if t, isTime := asof.ParseTime(strings.Replace(trimmed, " ", "T", 1)); isTime {
		return value{text: text, sort: instant, time: t}
	}
	return value{text: text, sort: word}
}

// equals reports whether v is the other's value, as far as v's type can tell.
func (v value) equals(other value, isFloat32 bool) bool {
	switch {
	case v.text == other.text:
		return true
	case v.sort != other.sort || v.sort == word:
		return false
	case v.sort == instant:
		return v.time.Equal(other.time)
	}
	// A float32 that was widened has more digits than it had, but the same value as a float32.
	wasFloat32 := v.number != math.Trunc(v.number) && v.number == float64(float32(v.number))
	if isFloat32 || wasFloat32 {
		return float32(v.number) == float32(other.number)
	}
	return v.number == other.number && !differentIntegers(v.text, other.text)
}

// differentIntegers tells apart the long integers that round to one float64.
func differentIntegers(a, b string) bool {
	x, aIsInteger := new(big.Int).SetString(a, 10)
	y, bIsInteger := new(big.Int).SetString(b, 10)
	return aIsInteger && bIsInteger && x.Cmp(y) != 0
}

// Quantity returns the number that a category stands for, if it has one that no other integer rounds to.
func Quantity(category string) (float64, bool) {
	const exactIntegers = 1 << 53
	v := parseValue(category)
	_, isInteger := new(big.Int).SetString(strings.TrimSpace(category), 10)
	return v.number, v.sort == quantity && (math.Abs(v.number) < exactIntegers || !isInteger)
}

// IsQuantity reports whether a category stands for a number or a boolean.
func IsQuantity(category string) bool { return parseValue(category).sort == quantity }

// IsInstant reports whether a category stands for a date or a timestamp.
func IsInstant(category string) bool { return parseValue(category).sort == instant }

// IsWord reports whether a category stands for nothing but its text.
func IsWord(category string) bool { return parseValue(category).sort == word }

// Seconds returns the time since 1970 that a category stands for, if it is a date or a timestamp.
func Seconds(category string) (float64, bool) {
	v := parseValue(category)
	return float64(v.time.UnixMicro()) / 1e6, v.sort == instant
}
