package columns

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/elmpipe/elmpipe/stages/stage"
)

var (
	int8s    = arrow.PrimitiveTypes.Int8
	float32s = arrow.PrimitiveTypes.Float32
	float64s = arrow.PrimitiveTypes.Float64
)

// read gives the last three of four rows, through a slice, so that offsets count.
func read(t *testing.T, kind arrow.DataType, values string, as stage.Field) (stage.Column, error) {
	t.Helper()
	arr, _, err := array.FromJSON(memory.DefaultAllocator, kind, strings.NewReader(values))
	if err != nil {
		t.Fatal(err)
	}
	arr = array.NewSlice(arr, 1, 4)
	if as.Kind == "" {
		as = Describe(arrow.Field{Type: kind})
		if as.Kind == stage.Vector {
			as.Width = FirstWidth(arr)
		}
	}
	block, err := NewReader([]stage.Field{as}).Read(Span{Arrays: []arrow.Array{arr}, From: 0, To: 1}, Span{Arrays: []arrow.Array{arr}, From: 1, To: 3})
	if err != nil {
		return stage.Column{}, err
	}
	return block.Columns[0], nil
}

func TestEveryNumericTypeReadsAsNumbers(t *testing.T) {
	for _, c := range []struct {
		kind         arrow.DataType
		values, want string
	}{
		{int8s, `[0, -1, null, 3]`, "[-1 NaN 3]"},
		{arrow.PrimitiveTypes.Uint64, `[0, 1, null, 3]`, "[1 NaN 3]"},
		{arrow.FixedWidthTypes.Float16, `[0, 1.5, null, 3]`, "[1.5 NaN 3]"},
		{arrow.FixedWidthTypes.Boolean, `[true, false, null, true]`, "[0 NaN 1]"},
		{&arrow.Decimal128Type{Precision: 10, Scale: 2}, `["0", "-0.57", null, "19.99"]`, "[-0.57 NaN 19.99]"},
		{&arrow.Decimal256Type{Precision: 50, Scale: 1}, `["0", "-2.5", null, "7"]`, "[-2.5 NaN 7]"},
		{&arrow.DictionaryType{IndexType: int8s, ValueType: float64s}, `[9, 2.5, null, 9]`, "[2.5 NaN 9]"},
		{arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int32, float64s), `[9, 9, null, 4]`, "[9 NaN 4]"},
		{arrow.FixedWidthTypes.Date32, `[0, 1, null, -1]`, "[86400 NaN -86400]"},
		{arrow.FixedWidthTypes.Timestamp_ms, `[0, 1500, null, -500]`, "[1.5 NaN -0.5]"},
		{arrow.FixedSizeListOf(2, float32s), `[[0, 0], [1, 2], [3, null], [5, 6]]`, "[1 2 3 NaN 5 6]"},
		{arrow.ListOf(int8s), `[[0], [], [3, 4], null]`, "[NaN NaN 3 4 NaN NaN]"},
		{arrow.LargeListOf(float64s), `[[0], [1], [2], [3]]`, "[1 2 3]"},
	} {
		column, err := read(t, c.kind, c.values, stage.Field{})
		got := fmt.Sprint(column.Float64)
		if column.Float32 != nil {
			got = fmt.Sprint(column.Float32)
		}
		if err != nil || got != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.kind, got, err, c.want)
		}
	}
}

func TestCategoriesDoNotDependOnTheType(t *testing.T) {
	for _, kind := range []arrow.DataType{int8s, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64, float32s, float64s, &arrow.Decimal128Type{Precision: 5, Scale: 2}, &arrow.DictionaryType{IndexType: int8s, ValueType: int8s}} {
		column, err := read(t, kind, `[5, 12, null, 12]`, stage.Field{Kind: stage.Text})
		if got := fmt.Sprint(column.Names, column.Codes); err != nil || got != "[12] [0 -1 0]" {
			t.Errorf("%s: got %s, %v", kind, got, err)
		}
	}
}

func TestMismatchesAreNamed(t *testing.T) {
	if _, err := read(t, arrow.ListOf(int8s), `[[], [1, 2], [3, 4], [5]]`, stage.Field{}); err == nil || !strings.Contains(err.Error(), "1 numbers in row 3") {
		t.Errorf("a ragged list gave %v", err)
	}
	number := stage.Field{Kind: stage.Number}
	if _, err := read(t, arrow.BinaryTypes.String, `["", null, "many", null]`, number); err == nil || !strings.Contains(err.Error(), `"many" in row 2`) {
		t.Errorf("text as a number gave %v", err)
	}
	if column, err := read(t, arrow.BinaryTypes.String, `["", null, null, null]`, number); err != nil || fmt.Sprint(column.Float64) != "[NaN NaN NaN]" {
		t.Errorf("nulls of another type gave %v, %v", column.Float64, err)
	}
}

func TestIntegersOfAnySizeAreCategories(t *testing.T) {
	column, err := read(t, arrow.PrimitiveTypes.Int64, `[0, -1, 127, 128]`, stage.Field{Kind: stage.Text})
	if got := fmt.Sprint(column.Names, column.Codes); err != nil || got != "[-1 127 128] [0 1 2]" {
		t.Errorf("got %s, %v", got, err)
	}
}
