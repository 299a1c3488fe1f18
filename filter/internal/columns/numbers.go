package columns

import (
	"math"
	"slices"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/internal/asof"
	"github.com/elmpipe/elmpipe/internal/half"
	"github.com/elmpipe/elmpipe/internal/opaque"
)

const secondsPerDay = 24 * 60 * 60

type float interface{ float32 | float64 }

type number interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | float
}

// appendNumbers appends rows from..to of a numeric or temporal array, with NaN for null.
func appendNumbers[T float](dst []T, arr arrow.Array, from, to int) []T {
	start := len(dst)
	dst = slices.Grow(dst, to-from)[:start+to-from]
	out := dst[start:]
	if !fillPrimitive(out, arr, from) {
		for i := range out {
			out[i] = T(numberAt(arr, from+i))
		}
	} else if arr.NullN() > 0 {
		for i := range out {
			if arr.IsNull(from + i) {
				out[i] = T(math.NaN())
			}
		}
	}
	return dst
}

// fillPrimitive converts whole runs of the types that need no decoding, nulls or not.
func fillPrimitive[T float](out []T, arr arrow.Array, from int) bool {
	switch a := arr.(type) {
	case *array.Float64:
		convert(out, a.Float64Values()[from:])
	case *array.Float32:
		convert(out, a.Float32Values()[from:])
	case *array.Float16:
		for i, value := range a.Values()[from:][:len(out)] {
			out[i] = T(half.Float32(value))
		}
	case *array.Int64:
		convert(out, a.Int64Values()[from:])
	case *array.Int32:
		convert(out, a.Int32Values()[from:])
	case *array.Int16:
		convert(out, a.Int16Values()[from:])
	case *array.Int8:
		convert(out, a.Int8Values()[from:])
	case *array.Uint64:
		convert(out, a.Uint64Values()[from:])
	case *array.Uint32:
		convert(out, a.Uint32Values()[from:])
	case *array.Uint16:
		convert(out, a.Uint16Values()[from:])
	case *array.Uint8:
		convert(out, a.Uint8Values()[from:])
	default:
		return false
	}
	return true
}

func convert[T float, S number](out []T, values []S) {
	for i, v := range values[:len(out)] {
		out[i] = T(v)
	}
}

func numberAt(arr arrow.Array, row int) float64 {
	holder, i := locate(arr, row)
	switch a := holder.(type) {
	case *array.Boolean:
		if a.Value(i) {
			return 1
		}
		return 0
	case *array.Decimal128:
		return a.Value(i).ToFloat64(0) / decimalUnit(a)
	case *array.Decimal256:
		return a.Value(i).ToFloat64(0) / decimalUnit(a)
	case *array.Date32:
		return float64(a.Value(i)) * secondsPerDay
	case *array.Date64:
		return float64(a.Value(i)) / 1000
	case *array.Timestamp:
		return seconds(int64(a.Value(i)), a.DataType().(*arrow.TimestampType).Unit)
	case *array.Duration:
		return seconds(int64(a.Value(i)), a.DataType().(*arrow.DurationType).Unit)
	case *array.MonthInterval:
		return calendarSeconds(int64(a.Value(i)), 0)
	case *array.DayTimeInterval:
		v := a.Value(i)
		return calendarSeconds(0, int64(v.Days)) + seconds(int64(v.Milliseconds), arrow.Millisecond)
	case *array.MonthDayNanoInterval:
		v := a.Value(i)
		return calendarSeconds(int64(v.Months), int64(v.Days)) + seconds(v.Nanoseconds, arrow.Nanosecond)
	case *array.FixedSizeBinary: // checkKind lets no other bytes through than an interval's
		months, days, milliseconds := opaque.IntervalParts(a.Value(i))
		return calendarSeconds(int64(months), int64(days)) + seconds(int64(milliseconds), arrow.Millisecond)
	}
	value := [1]float64{math.NaN()}
	fillPrimitive(value[:], holder, i)
	return value[0]
}

func seconds(ticks int64, unit arrow.TimeUnit) float64 {
	perSecond := int64(time.Second / unit.Multiplier())
	return float64(ticks/perSecond) + float64(ticks%perSecond)/float64(perSecond)
}

// calendarSeconds gives a year 365.25 days and any further month 30, as DuckDB and PostgreSQL do.
func calendarSeconds(months, days int64) float64 {
	const secondsPerYear = 365.25 * secondsPerDay
	return float64(months/12*secondsPerYear + (months%12*30+days)*secondsPerDay)
}

// toAges turns times into the days before a date.
func toAges(times []float64, date string) {
	start, _ := asof.Seconds(date) // the fit or the model's loading has checked it
	for i, t := range times {
		times[i] = (start - t) / secondsPerDay
	}
}

// decimalUnit is what a decimal's digits are divided by. Dividing gives the float that the same digits
// parse to, while Arrow's own conversion multiplies by a rounded reciprocal.
func decimalUnit(arr arrow.Array) float64 {
	return math.Pow10(int(arr.DataType().(arrow.DecimalType).GetScale()))
}

// appendVectors appends width values a row, all NaN for a null or empty list. It stops at a list of
// any other length, and returns that row and its length; else -1.
func appendVectors[T float](dst []T, arr arrow.Array, from, to, width int) (out []T, badRow, badWidth int) {
	if values, start, ok := denseVectors(arr, from, width); ok {
		return appendNumbers(dst, values, start, start+(to-from)*width), -1, 0
	}
	for i := from; i < to; i++ {
		switch values, start, end := listAt(arr, i); end - start {
		case width:
			dst = appendNumbers(dst, values, start, end)
		case 0:
			for range width {
				dst = append(dst, T(math.NaN()))
			}
		default:
			return dst, i, end - start
		}
	}
	return dst, -1, 0
}

// denseVectors finds row from among the values of a fixed-size list that has no null rows.
func denseVectors(arr arrow.Array, from, width int) (values arrow.Array, start int, ok bool) {
	list, ok := arr.(*array.FixedSizeList)
	if !ok || list.NullN() > 0 || int(list.DataType().(*arrow.FixedSizeListType).Len()) != width {
		return nil, 0, false
	}
	return list.ListValues(), (list.Offset() + from) * width, true
}

// HasFraction reports whether any of a numeric array's first rows holds a number that is not whole.
func HasFraction(arr arrow.Array, rows int) bool {
	return slices.ContainsFunc(appendNumbers[float64](nil, arr, 0, min(rows, arr.Len())), func(v float64) bool {
		return math.Abs(v-math.Trunc(v)) > 0
	})
}
