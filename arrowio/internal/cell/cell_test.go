package cell

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

var (
	integers = arrow.PrimitiveTypes.Int64
	doubles  = arrow.PrimitiveTypes.Float64
	texts    = arrow.BinaryTypes.String
	pair     = []arrow.Field{{Name: "n", Type: integers, Nullable: true}, {Name: "s", Type: texts, Nullable: true}}
)

func fromJSON(t *testing.T, kind arrow.DataType, values string) arrow.Array {
	t.Helper()
	arr, _, err := array.FromJSON(memory.DefaultAllocator, kind, strings.NewReader(values), array.WithUseNumber())
	if err != nil {
		t.Fatal(kind, err)
	}
	return arr
}

func show(arr arrow.Array) string {
	isNull := Nulls(arr)
	format := Formatter(arr)
	cells := make([]string, arr.Len())
	for i := range cells {
		cells[i] = "_"
		if !isNull(i) {
			cells[i] = strings.TrimPrefix(string(format([]byte("-0"), i)), "-0")
		}
	}
	return strings.Join(cells, " ")
}

func TestEveryTypeHasExactText(t *testing.T) {
	for _, c := range []struct {
		kind         arrow.DataType
		values, want string
	}{
		{arrow.Null, `[null, null]`, "_ _"},
		{arrow.FixedWidthTypes.Boolean, `[true, null]`, "true _"},
		{integers, `[1, -9223372036854775808]`, "1 -9223372036854775808"},
		{arrow.PrimitiveTypes.Uint64, `[1, 18446744073709551615]`, "1 18446744073709551615"},
		{arrow.PrimitiveTypes.Float32, `[0.1, 16777216]`, "0.1 16777216"},
		{doubles, `[1.0, 0.000001, 1e14, 3e20, 1e-15, "NaN", "+Inf", "-Inf"]`, "1 0.000001 100000000000000 3e+20 1e-15 NaN Inf -Inf"},
		{arrow.FixedWidthTypes.Float16, `[1.5, -2]`, "1.5 -2"},
		{&arrow.Decimal128Type{Precision: 38, Scale: 2}, `["-0.05", "0", "123456789012345678901234567.89"]`, "-0.05 0.00 123456789012345678901234567.89"},
		{&arrow.Decimal256Type{Precision: 50, Scale: 1}, `["1", "-2.5"]`, "1.0 -2.5"},
		{arrow.BinaryTypes.LargeString, `["a", "é"]`, "a é"},
		{arrow.BinaryTypes.StringView, `["a", "longer-than-twelve"]`, "a longer-than-twelve"},
		{arrow.BinaryTypes.Binary, `["AA==", "/w=="]`, "AA== /w=="},
		{arrow.FixedWidthTypes.Date32, `["2024-02-29", "1900-01-01"]`, "2024-02-29 1900-01-01"},
		{arrow.FixedWidthTypes.Date64, `["2024-02-29", null]`, "2024-02-29 _"},
		{arrow.FixedWidthTypes.Time32ms, `[0, 3723500]`, "00:00:00 01:02:03.5"},
		{&arrow.TimestampType{Unit: arrow.Millisecond}, `[0, -1]`, "1970-01-01T00:00:00 1969-12-31T23:59:59.999"},
		{&arrow.TimestampType{Unit: arrow.Second, TimeZone: "+05:30"}, `[0, null]`, "1970-01-01T05:30:00+05:30 _"},
		{arrow.FixedWidthTypes.Duration_s, `[0, 100]`, "PT0S PT100S"},
		{arrow.FixedWidthTypes.MonthDayNanoInterval, `[null, {"months":1,"days":2,"nanoseconds":-500000000}]`, "_ P1M2DT-0.5S"},
		{arrow.FixedSizeListOf(2, doubles), `[[1, null], [0.5, "NaN"]]`, "[1,null] [0.5,null]"},
		{arrow.ListViewOf(texts), `[[], ["a"]]`, `[] ["a"]`},
		{arrow.StructOf(pair...), `[null, {"n":1,"s":null}]`, `_ {"n":1,"s":null}`},
		{arrow.MapOf(integers, texts), `[[], [{"key":1,"value":"a"}]]`, `[] [{"key":1,"value":"a"}]`},
		{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: texts}, `["b", null, "a", "b"]`, "b _ a b"},
		{arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int32, texts), `["a", "a", null, "b"]`, "a a _ b"},
		{arrow.SparseUnionOf(pair, []arrow.UnionTypeCode{3, 7}), `[[3, 1], [7, "a"], [3, null]]`, "1 a _"},
		{arrow.DenseUnionOf(pair, []arrow.UnionTypeCode{3, 7}), `[[3, 1], [7, "a"], [3, null]]`, "1 a _"},
	} {
		arr := fromJSON(t, c.kind, c.values)
		if got := show(arr); got != c.want {
			t.Errorf("%s: got %s, want %s", c.kind, got, c.want)
		}
		_, rest, _ := strings.Cut(c.want, " ")
		if got := show(array.NewSlice(arr, 1, int64(arr.Len()))); got != rest {
			t.Errorf("%s, sliced: got %s, want %s", c.kind, got, rest)
		}
		for i := range arr.Len() {
			if text := JSON(arr)(nil, i); !json.Valid(text) {
				t.Errorf("%s: %s is not JSON", c.kind, text)
			}
		}
	}
}

func TestCommonTypesDoNotAllocate(t *testing.T) {
	buffer := make([]byte, 0, 100)
	for kind, values := range map[arrow.DataType]string{
		integers: `[123456]`, doubles: `[0.1]`, texts: `["a\n"]`, arrow.ListOf(doubles): `[[1, 2]]`,
		arrow.FixedWidthTypes.Timestamp_us: `[1]`, &arrow.Decimal128Type{Precision: 9, Scale: 2}: `["0.01"]`,
	} {
		format := JSON(fromJSON(t, kind, values))
		if n := testing.AllocsPerRun(10, func() { format(buffer, 0) }); n > 0 {
			t.Errorf("%s: %v allocations", kind, n)
		}
	}
}

func TestAnyBytesGiveAJSONString(t *testing.T) {
	for b := range 256 {
		text := string([]byte{byte(b)}) + string(rune(b)) + "\u2028😀"
		var got string
		if err := json.Unmarshal(appendJSONString(nil, text), &got); err != nil || got != strings.ToValidUTF8(text, "\ufffd") {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestUniqueNames(t *testing.T) {
	got := UniqueNames([]string{"a", "a", "a_2", "a"})
	want := []string{"a", "a_3", "a_2", "a_4"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}
