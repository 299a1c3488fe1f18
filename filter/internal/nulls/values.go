package nulls

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/float16"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/internal/asof"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Values are the stand-ins for a missing value, each read in every way that it can be.
type Values struct {
	texts  []string
	floats []float64
	// exact holds the finite numbers unrounded, for integers beyond 2^53 and for decimals.
	exact []*big.Rat
	times []time.Time
}

// Parse reads the values as the user typed them.
func Parse(texts []string) *Values {
	v := &Values{texts: texts}
	for _, text := range texts {
		v.addNumber(text)
		if t, isTime := asof.ParseTime(text); isTime {
			v.times = append(v.times, t)
		}
	}
	return v
}

func (v *Values) addNumber(text string) {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return
	}
	v.floats = append(v.floats, number)
	if exact, finite := new(big.Rat).SetString(text); finite {
		v.exact = append(v.exact, exact)
	}
}

// Numbers returns the finite numbers, each also as a float32 column holds it.
func (v *Values) Numbers() []float64 {
	var numbers []float64
	for _, number := range v.floats {
		numbers = append(numbers, number, float64(float32(number)))
	}
	return slices.Compact(slices.DeleteFunc(numbers, stage.Missing))
}

// Seconds returns the dates and timestamps, as seconds since 1970.
func (v *Values) Seconds() []float64 {
	var seconds []float64
	for _, t := range v.times {
		seconds = append(seconds, float64(t.UnixMicro())/1e6)
	}
	return seconds
}

// Durations returns the values that are spelled as a duration is written, such as PT0S, in seconds.
func (v *Values) Durations() []float64 {
	var seconds []float64
	for _, text := range v.texts {
		digits := strings.TrimSuffix(strings.TrimPrefix(text, "PT"), "S")
		if number, err := strconv.ParseFloat(digits, 64); err == nil && text == "PT"+digits+"S" && !stage.Missing(number) {
			seconds = append(seconds, number)
		}
	}
	return seconds
}

// matcher returns a test of whether a cell that is not null equals one of the values, or nil if none can.
func (v *Values) matcher(arr arrow.Array) func(i int) bool {
	switch a := arr.(type) {
	case *array.Float64:
		return floatMatcher(a.Value, v.floats, func(x float64) float64 { return x })
	case *array.Float32:
		return floatMatcher(a.Value, v.floats, func(x float64) float32 { return float32(x) })
	case *array.Float16:
		value := func(i int) float32 { return a.Value(i).Float32() }
		return floatMatcher(value, v.floats, func(x float64) float32 { return float16.New(float32(x)).Float32() })
	case *array.Date32:
		return v.timeMatcher(func(i int) time.Time { return a.Value(i).ToTime() })
	case *array.Date64:
		return v.timeMatcher(func(i int) time.Time { return a.Value(i).ToTime() })
	case *array.Timestamp:
		unit := a.DataType().(*arrow.TimestampType).Unit
		return v.timeMatcher(func(i int) time.Time { return a.Value(i).ToTime(unit) })
	case *array.String, *array.LargeString, *array.StringView, *array.Boolean, *array.Time32, *array.Time64, *array.Duration:
		return textMatcher(arr, v.texts)
	}
	if decimal, ok := arr.DataType().(arrow.DecimalType); ok {
		return textMatcher(arr, v.spelled(max(0, int(decimal.GetScale()))))
	}
	if arrow.IsInteger(arr.DataType().ID()) {
		return textMatcher(arr, v.spelled(0))
	}
	return nil
}

// floatMatcher compares at the column's precision, since -999.9 is another number in each.
func floatMatcher[T float32 | float64](value func(i int) T, numbers []float64, round func(float64) T) func(i int) bool {
	if len(numbers) == 0 {
		return nil
	}
	rounded := make([]T, len(numbers))
	for j, number := range numbers {
		rounded[j] = round(number)
	}
	return func(i int) bool {
		cell := value(i)
		// Compare, unlike ==, takes NaN for equal to itself.
		return slices.ContainsFunc(rounded, func(number T) bool { return cmp.Compare(number, cell) == 0 })
	}
}

func (v *Values) timeMatcher(value func(i int) time.Time) func(i int) bool {
	if len(v.times) == 0 {
		return nil
	}
	return func(i int) bool { return slices.ContainsFunc(v.times, value(i).Equal) }
}

// spelled writes the numbers that fit so many decimal places as a column of that scale writes them.
func (v *Values) spelled(places int) []string {
	var texts []string
	for _, number := range v.exact {
		if needed, finite := number.FloatPrec(); finite && needed <= places {
			texts = append(texts, number.FloatString(places))
		}
	}
	return texts
}

func textMatcher(arr arrow.Array, texts []string) func(i int) bool {
	if len(texts) == 0 {
		return nil
	}
	format := arrowio.CellText(arr)
	var cell []byte
	return func(i int) bool {
		cell = format(cell[:0], i)
		return slices.ContainsFunc(texts, func(text string) bool { return text == string(cell) })
	}
}
