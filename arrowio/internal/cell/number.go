package cell

import (
	"math"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/internal/half"
)

// maxPlainScale is the most digits that an Arrow decimal holds. A larger scale gets an exponent.
const maxPlainScale = 76

// number formats integers, floats and decimals, and is nil for other arrays.
func number(arr arrow.Array) Appender {
	if doubles, ok := arr.(*array.Float64); ok { // the commonest type is spared a call for each cell
		values := doubles.Float64Values()
		return func(dst []byte, i int) []byte { return appendFloat(dst, values[i], 64) }
	}
	if value, bits := Floats(arr); value != nil {
		return func(dst []byte, i int) []byte { return appendFloat(dst, value(i), bits) }
	}
	if value := Integers(arr); value != nil {
		return func(dst []byte, i int) []byte { return strconv.AppendInt(dst, value(i), 10) }
	}
	switch a := arr.(type) {
	case *array.Uint64:
		return func(dst []byte, i int) []byte { return strconv.AppendUint(dst, a.Value(i), 10) }
	case *array.Decimal128:
		return decimal(a, func(dst []byte, i int) []byte {
			n := a.Value(i)
			if small := int64(n.LowBits()); n.HighBits() == small>>63 {
				return strconv.AppendInt(dst, small, 10)
			}
			return n.BigInt().Append(dst, 10)
		})
	case *array.Decimal256:
		return decimal(a, func(dst []byte, i int) []byte { return a.Value(i).BigInt().Append(dst, 10) })
	}
	return nil
}

// Floats gives the values of a float array and the precision to print them in, 32 or 64 bits.
// For any other array, value is nil.
func Floats(arr arrow.Array) (value func(i int) float64, bits int) {
	switch a := arr.(type) {
	case *array.Float16:
		return func(i int) float64 { return float64(half.Float32(a.Value(i))) }, 32
	case *array.Float32:
		return func(i int) float64 { return float64(a.Value(i)) }, 32
	case *array.Float64:
		return a.Value, 64
	}
	return nil, 0
}

// Integers gives the values of an array of any integers that fit an int64. For any other array it is nil.
func Integers(arr arrow.Array) func(i int) int64 {
	switch a := arr.(type) {
	case *array.Int8:
		return func(i int) int64 { return int64(a.Value(i)) }
	case *array.Int16:
		return func(i int) int64 { return int64(a.Value(i)) }
	case *array.Int32:
		return func(i int) int64 { return int64(a.Value(i)) }
	case *array.Int64:
		return a.Value
	case *array.Uint8:
		return func(i int) int64 { return int64(a.Value(i)) }
	case *array.Uint16:
		return func(i int) int64 { return int64(a.Value(i)) }
	case *array.Uint32:
		return func(i int) int64 { return int64(a.Value(i)) }
	}
	return nil
}

// appendFloat writes the shortest text that reads back as x. From 1e15 it uses an exponent, so that
// a large float is never taken for an exact integer.
func appendFloat(dst []byte, x float64, bits int) []byte {
	if millionths, ok := inMillionths(x); ok && bits == 64 {
		return appendMillionths(dst, millionths)
	}
	switch size := math.Abs(x); {
	case math.IsInf(x, 1):
		return append(dst, "Inf"...)
	case size != 0 && size < 1e-7, size >= 1e15:
		return strconv.AppendFloat(dst, x, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, bits)
}

// decimal puts the decimal point into the digits that unscaled writes.
func decimal(arr arrow.Array, unscaled Appender) Appender {
	scale := int(arr.DataType().(arrow.DecimalType).GetScale())
	if scale == 0 {
		return unscaled
	}
	if scale < 0 || scale > maxPlainScale {
		return func(dst []byte, i int) []byte {
			return strconv.AppendInt(append(unscaled(dst, i), 'e'), -int64(scale), 10)
		}
	}
	return func(dst []byte, i int) []byte {
		start := len(dst)
		return insertPoint(unscaled(dst, i), start, scale)
	}
}

// insertPoint divides the integer in dst[start:] by ten to the power of scale.
func insertPoint(dst []byte, start, scale int) []byte {
	if dst[start] == '-' {
		start++
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}
