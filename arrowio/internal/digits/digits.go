// Package digits keeps the numbers of a text file that a float64 would round, as decimals.
//
// Its functions take a number as strconv.ParseFloat does.
package digits

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/decimal256"
)

const (
	// Safe is how many digits a float64 always keeps.
	Safe = 15
	// Printed is how many digits a program may print for a float64. Programs disagree on the last of them.
	Printed = 17
	// LargestPrinted is the most digits before the point of a number that passes for such a print. One with
	// more is likelier an amount, a time or a key, whose last digit matters.
	LargestPrinted = 9
	// InInt64 is how many digits always fit an int64.
	InInt64 = 18

	mostIn128 = 38
	mostIn256 = 76
)

// IsRounded reports whether a number would be written with another value after it has been a float64.
// It is false for what is evidently the print of a float64, as a number with an exponent is.
func IsRounded(number string) bool {
	whole, fraction, exponent := split(number)
	count := len(whole) + len(fraction)
	if whole == "" {
		count = len(strings.TrimLeft(fraction, "0"))
	}
	if count <= Safe || count <= Printed && len(whole) <= LargestPrinted || exponent != "" {
		return false
	}
	x, _ := strconv.ParseFloat(number, 64)
	keptWhole, keptFraction, _ := split(strconv.FormatFloat(x, 'f', -1, 64))
	return keptWhole != whole || keptFraction != strings.TrimRight(fraction, "0")
}

// split returns a number's digits before the point, without leading zeros, those after it, and its exponent.
func split(number string) (whole, fraction, exponent string) {
	for number != "" && number[0] <= '0' && number[0] != '.' { // a sign or a zero
		number = number[1:]
	}
	if at := max(strings.IndexByte(number, 'e'), strings.IndexByte(number, 'E')); at >= 0 {
		exponent = number[at+1:]
		number = number[:at]
	}
	whole, fraction, _ = strings.Cut(number, ".")
	return whole, fraction, exponent
}

// Room is how many digits some numbers need before and after the point.
type Room struct{ whole, fraction int }

// Add makes room for one more number. No decimal has room for infinity or NaN.
func (r *Room) Add(number string) {
	whole, fraction, exponent := split(number)
	var shift int64
	switch {
	case whole != "" && whole[0] > '9':
		shift = mostIn256
	case exponent != "":
		shift, _ = strconv.ParseInt(exponent, 10, 16) // one that is out of range gives the nearest in range
	}
	r.AddPlaces(len(whole)+int(shift), len(fraction)-int(shift))
}

// AddPlaces makes room for so many digits before and after the point.
func (r *Room) AddPlaces(whole, fraction int) {
	r.whole = max(r.whole, whole)
	r.fraction = max(r.fraction, fraction)
}

// Merge makes room for the numbers of another.
func (r *Room) Merge(other Room) { r.AddPlaces(other.whole, other.fraction) }

// Type is a decimal that holds all the numbers, or text if none does.
func (r Room) Type() arrow.DataType {
	switch needed := r.whole + r.fraction; {
	case needed <= mostIn128:
		return &arrow.Decimal128Type{Precision: mostIn128, Scale: int32(r.fraction)}
	case needed <= mostIn256:
		return &arrow.Decimal256Type{Precision: mostIn256, Scale: int32(r.fraction)}
	}
	return arrow.BinaryTypes.String
}

// Decimal returns a number as Arrow stores it, in a decimal type that has room for it.
func Decimal(dt arrow.DataType, number string) []byte {
	scale := big.NewInt(int64(dt.(arrow.DecimalType).GetScale()))
	value, _ := new(big.Rat).SetString(number)
	units := new(big.Int).Exp(big.NewInt(10), scale, nil)
	units.Mul(units, value.Num())
	units.Quo(units, value.Denom())
	if dt.ID() == arrow.DECIMAL128 {
		return arrow.GetBytes([]decimal128.Num{decimal128.FromBigInt(units)})
	}
	return arrow.GetBytes([]decimal256.Num{decimal256.FromBigInt(units)})
}
