package parquet

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"pgregory.net/rapid"

	"github.com/elmpipe/elmpipe/internal/arrowtest"
)

func TestRunsComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 32).Draw(t, "width")
		var values []uint32
		for _, length := range rapid.SliceOf(rapid.SampledFrom([]int{1, 1, 1, 2, 7, 15, 16, 17, 40})).Draw(t, "lengths") {
			value := rapid.Uint32Max(math.MaxUint32>>(32-width)).Draw(t, "value")
			values = append(values, slices.Repeat([]uint32{value}, length)...)
		}
		got := make([]uint32, len(values))
		if err := decodeRuns(&runs{unread: appendRuns(nil, values, width), width: width}, got); err != nil || !slices.Equal(got, values) {
			t.Fatalf("got %v (%v), want %v", got, err, values)
		}
	})
}

func libraryFooter(t *testing.T, encoded []byte) *metadata.FileMetaData {
	t.Helper()
	r, err := file.NewParquetReader(bytes.NewReader(encoded))
	arrowtest.Check(t, err)
	return r.MetaData()
}

// generated makes a column of integers, in which a negative value stands for null.
func generated(rows int, value func(row int) int64) arrow.Record {
	builder := array.NewInt64Builder(memory.DefaultAllocator)
	for row := range rows {
		if v := value(row); v >= 0 {
			builder.Append(v)
		} else {
			builder.AppendNull()
		}
	}
	schema := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64, Nullable: true}}, nil)
	return array.NewRecord(schema, []arrow.Array{builder.NewArray()}, int64(rows))
}

func TestEncodingFollowsTheData(t *testing.T) {
	const plain, indexed = parquet.Encoding(0), parquet.Encoding(8)
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		record arrow.Record
		want   []parquet.Encoding
	}{
		"few values":         {generated(100_000, func(int) int64 { return random.Int64N(20_000) - 1000 }), []parquet.Encoding{indexed}},
		"distinct":           {generated(100_000, func(row int) int64 { return int64(row) }), []parquet.Encoding{plain}},
		"short and distinct": {generated(50, func(row int) int64 { return int64(row) }), []parquet.Encoding{plain}},
		"one page, distinct": {generated(8000, func(row int) int64 { return int64(row) }), []parquet.Encoding{plain}},
		"one page, repeated": {generated(8000, func(int) int64 { return random.Int64N(3000) }), []parquet.Encoding{indexed}},
		"null":               {generated(50, func(int) int64 { return -1 }), []parquet.Encoding{plain}},
		"few, then distinct": {generated(300_000, func(row int) int64 { return int64(max(row, 50_000)) }), []parquet.Encoding{plain, indexed}},
		"null, then distinct": {
			generated(300_000, func(row int) int64 { return int64(row - pageEntries) }), []parquet.Encoding{plain, indexed},
		},
	} {
		encoded := encode(t, c.record)
		chunk, err := libraryFooter(t, encoded).RowGroup(0).ColumnChunk(0)
		arrowtest.Check(t, err)
		var got []parquet.Encoding
		for _, pages := range chunk.EncodingStats() {
			if pages.PageType != kindDictionary {
				got = append(got, pages.Encoding)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: the pages are %v, want %v", name, got, c.want)
		}
		var batches []arrow.Array
		for _, record := range mustDecode(t, encoded) {
			batches = append(batches, record.Column(0))
		}
		whole, err := array.Concatenate(batches, memory.DefaultAllocator)
		if err != nil || !array.Equal(whole, c.record.Column(0)) {
			t.Errorf("%s: the values changed (%v)", name, err)
		}
	}
}

func TestALaterRowGroupTriesADictionaryAgain(t *testing.T) {
	footer := libraryFooter(t, encode(t, generated(groupRows+1000, func(row int) int64 { return int64(min(row, groupRows)) })))
	for group, want := range []bool{false, true} {
		chunk, err := footer.RowGroup(group).ColumnChunk(0)
		arrowtest.Check(t, err)
		if got := chunk.HasDictionaryPage(); got != want {
			t.Errorf("row group %d has a dictionary: %v", group, got)
		}
	}
}

func TestCoresChangeNoByte(t *testing.T) {
	var fields []arrow.Field
	var columns []arrow.Array
	for i := range 6 {
		record := generated(200_000, func(row int) int64 { return int64(max(row>>i, 30_000)) })
		fields = append(fields, arrow.Field{Name: fmt.Sprint(i), Type: record.Column(0).DataType()})
		columns = append(columns, record.Column(0))
	}
	record := array.NewRecord(arrow.NewSchema(fields, nil), columns, -1)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := encode(t, record)
	runtime.GOMAXPROCS(4)
	if !bytes.Equal(encode(t, record), alone) {
		t.Error("four cores wrote another file than one")
	}
}

func TestStatistics(t *testing.T) {
	types := arrow.PrimitiveTypes
	long := strings.Repeat("z", longestBound+1)
	for _, c := range []struct {
		in   arrowtest.Sample
		want string // the bounds in hexadecimal, and the number of nulls
	}{
		{arrowtest.Sample{Type: types.Int8, JSON: "[3, null, -1]"}, "ffffffff 03000000 1"},
		{arrowtest.Sample{Type: types.Uint32, JSON: "[4294967295, 1]"}, "01000000 ffffffff 0"},
		{arrowtest.Sample{Type: types.Int32, JSON: "[0]"}, "00000000 00000000 0"},
		{arrowtest.Sample{Type: types.Float32, JSON: "[0]"}, "00000080 00000000 0"},
		{arrowtest.Sample{Type: types.Float32, JSON: "[-0.0]"}, "00000080 00000000 0"},
		{arrowtest.Sample{Type: types.Float64, JSON: `[1, "NaN", 2]`}, "none 0"},
		{arrowtest.Sample{Type: types.Float64, JSON: `["NaN", 1]`}, "none 0"},
		{arrowtest.Sample{Type: types.Float64, JSON: "[null, null]"}, "none 2"},
		{arrowtest.Sample{Type: arrow.FixedWidthTypes.Float16, JSON: "[-1, 1]"}, "none 0"},
		{arrowtest.Sample{Type: arrow.FixedWidthTypes.Boolean, JSON: "[true, false]"}, "00 01 0"},
		{arrowtest.Sample{Type: &arrow.Decimal128Type{Precision: 19}, JSON: `["1", "-2", "-1"]`}, "fffffffffffffffffe 000000000000000001 0"},
		{arrowtest.Sample{Type: text, JSON: `["é", "", "z"]`}, " c3a9 0"},
		{arrowtest.Sample{Type: text, JSON: `["a", "` + long + `"]`}, "none 0"},
		{arrowtest.Sample{Type: text, JSON: `["a", "` + long + `", "~"]`}, "61 7e 0"},
		{arrowtest.Sample{Type: arrow.ListOf(int32s), JSON: "[[2, null], [], null, [1]]"}, "01000000 02000000 3"},
	} {
		stored := libraryFooter(t, encode(t, arrowtest.Of(t, c.in))).RowGroups[0].Columns[0].MetaData.Statistics
		got := fmt.Sprintf("%x %x %d", stored.MinValue, stored.MaxValue, stored.GetNullCount())
		if !stored.IsSetMinValue() && !stored.IsSetMaxValue() {
			got = fmt.Sprint("none ", stored.GetNullCount())
		}
		if got != c.want {
			t.Errorf("%s %.30s: got %q, want %q", c.in.Type, c.in.JSON, got, c.want)
		}
	}
}
