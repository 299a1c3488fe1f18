package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/parquet/metadata"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/internal/arrowtest"
)

var (
	text    = arrow.BinaryTypes.String
	int32s  = arrow.PrimitiveTypes.Int32
	numbers = arrowtest.Sample{Type: int32s, JSON: "[1, 2, 3]"}

	// producers hold the same rows: see ../testdata/generate.py.
	producers = []string{"duckdb-v2", "polars-lz4", "pyarrow-encodings", "pyarrow-groups"}
)

func write(out io.Writer, records ...arrow.Record) error {
	w, err := NewWriter(out, records[0].Schema())
	if err != nil {
		return err
	}
	for _, record := range records {
		if err := w.Write(record); err != nil {
			return err
		}
	}
	return w.Close()
}

func encode(t testing.TB, records ...arrow.Record) []byte {
	t.Helper()
	var out bytes.Buffer
	arrowtest.Check(t, write(&out, records...))
	return out.Bytes()
}

// decode reads as from a pipe.
func decode(input []byte) ([]arrow.Record, error) {
	return arrowtest.Drain(arrowio.NewReader(bytes.NewBuffer(input), arrowio.ReadOptions{Parquet: NewReader}))
}

func mustDecode(t testing.TB, input []byte) []arrow.Record {
	t.Helper()
	records, err := decode(input)
	arrowtest.Check(t, err)
	return records
}

func testdata(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name+".parquet"))
	arrowtest.Check(t, err)
	return content
}

// pqarrow cannot write string views or large lists.
func TestTypesAndMetadataComeBack(t *testing.T) {
	want := arrowtest.Slices(arrowtest.WithMetadata(arrowtest.Of(t, arrowtest.Storable...), "origin", `{"k": 3}`))
	got := mustDecode(t, encode(t, want...))
	arrowtest.SameRows(t, got, want)
	if schema := got[0].Schema(); !schema.Equal(want[0].Schema()) || !schema.Metadata().Equal(want[0].Schema().Metadata()) {
		t.Errorf("got the schema %s\nwant %s", schema, want[0].Schema())
	}
}

func TestTypesThatChangeKeepTheirValues(t *testing.T) {
	for _, c := range []struct {
		in   arrowtest.Sample
		want arrow.DataType
	}{
		{arrowtest.Sample{Type: arrow.ListViewOf(int32s), JSON: "[[1], null, []]"}, arrow.ListOf(int32s)},
		{arrowtest.Sample{Type: arrow.RunEndEncodedOf(int32s, text), JSON: `["a", "a", "b"]`}, text},
		{arrowtest.Sample{Type: arrowtest.Category(int32s), JSON: "[7, null, 7]"}, int32s},
		{arrowtest.Sample{Type: arrow.FixedWidthTypes.Timestamp_s, JSON: "[-5, null, 1700000000]"}, arrow.FixedWidthTypes.Timestamp_ms},
		{arrowtest.Sample{Type: arrow.FixedWidthTypes.Date64, JSON: "[-86400000, null]"}, arrow.FixedWidthTypes.Date32},
		// pyarrow fails on a null row if the stored schema says that the size is fixed.
		{arrowtest.Sample{Type: arrow.FixedSizeListOf(2, int32s), JSON: "[[1, 2], null, [null, 4]]"}, arrow.ListOf(int32s)},
	} {
		want := arrowtest.Of(t, c.in)
		got := mustDecode(t, encode(t, want))
		arrowtest.SameRows(t, got, []arrow.Record{want})
		if dt := got[0].Column(0).DataType(); !arrow.TypeEqual(dt, c.want) {
			t.Errorf("%s came back as %s, want %s", c.in.Type, dt, c.want)
		}
	}
}

func required(record arrow.Record) arrow.Record {
	schema := arrow.NewSchema([]arrow.Field{{Name: "a", Type: record.Column(0).DataType()}}, nil)
	return array.NewRecord(schema, record.Columns(), record.NumRows())
}

// pqarrow writes this as all nulls.
func TestFixedSizeListThatIsNotNullable(t *testing.T) {
	want := required(arrowtest.Of(t, arrowtest.Sample{Type: arrow.FixedSizeListOfNonNullable(2, int32s), JSON: "[[1, 2], [3, 4]]"}))
	if got := mustDecode(t, encode(t, want))[0]; !array.RecordEqual(got, want) || !got.Schema().Equal(want.Schema()) {
		t.Errorf("got %v", got)
	}
}

// With pqarrow, BYTE_STREAM_SPLIT gives no rows, DuckDB's version 2 integers panic, and lz4, a
// dictionary that spans row groups and a fixed-size list with a null row all fail.
func TestFilesOfRealProducers(t *testing.T) {
	var want strings.Builder
	for i := range 300 {
		x := "null"
		pair := "null"
		if i%7 > 0 {
			x = fmt.Sprint(float64(i) / 4)
		}
		if i%5 > 0 {
			pair = fmt.Sprintf("[%d,%d]", i, -i)
		}
		fmt.Fprintf(&want, "[%d,%s,\"text %d\",%s]\n", i*2654435761%(1<<32)-1<<31, x, i, pair)
	}
	for _, name := range producers {
		if got := arrowtest.Rows(t, mustDecode(t, testdata(t, name))...); got != want.String() {
			t.Errorf("%s: got\n%.500s", name, got)
		}
	}
	want96 := arrowtest.Of(t, arrowtest.Sample{Type: &arrow.TimestampType{Unit: arrow.Microsecond}, JSON: "[-1, 1700000000000001, null]"})
	arrowtest.SameRows(t, mustDecode(t, testdata(t, "int96")), []arrow.Record{want96})
}

func TestRowsCrossPagesBatchesAndGroups(t *testing.T) {
	rows := "[" + strings.Repeat("[1, 2, 3], null, [], [4],", 250) + "[5]]"
	want := arrowtest.Of(t, arrowtest.Sample{Type: arrow.ListOf(arrow.PrimitiveTypes.Int64), JSON: rows})
	const copies = groupRows/1000 + 20
	got := mustDecode(t, encode(t, slices.Repeat([]arrow.Record{want}, copies)...))
	row := int64(0)
	for _, record := range got {
		for from := int64(0); from < record.NumRows(); {
			at := row % want.NumRows()
			n := min(record.NumRows()-from, want.NumRows()-at)
			if !array.SliceEqual(record.Column(0), from, from+n, want.Column(0), at, at+n) {
				t.Fatalf("the rows from %d changed", row)
			}
			from += n
			row += n
		}
	}
	if row != copies*want.NumRows() {
		t.Errorf("got %d rows", row)
	}
}

func TestCategoriesKeepTheirOrder(t *testing.T) {
	dt := arrowtest.Category(text)
	dt.Ordered = true
	want := arrowtest.Categories(t, dt, `["low", "middle", "high"]`, "[2, null, 0]")
	if got := mustDecode(t, encode(t, want))[0]; !array.RecordEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestCategoriesMayOutgrowTheirIndices(t *testing.T) {
	var want []arrow.Record
	for i := range 200 {
		want = append(want, arrowtest.Categories(t, arrowtest.Category(text), fmt.Sprintf(`["%d"]`, i), "[0]"))
	}
	arrowtest.SameRows(t, mustDecode(t, encode(t, want...)), want)
}

func TestWhatParquetCannotHoldIsNamed(t *testing.T) {
	one := func(dt arrow.DataType, rows string) arrow.Record {
		return arrowtest.Of(t, arrowtest.Sample{Type: dt, JSON: rows})
	}
	for word, record := range map[string]arrow.Record{
		"union":        one(arrow.ListOf(arrow.DenseUnionOf([]arrow.Field{{Name: "n", Type: int32s}}, []arrow.UnionTypeCode{0})), "[[]]"),
		"interval":     one(arrow.FixedWidthTypes.MonthInterval, "[null]"),
		"whole day":    one(arrow.FixedWidthTypes.Date64, "[1]"),
		"not nullable": required(one(int32s, "[null]")),
	} {
		arrowtest.Refused(t, write(io.Discard, record), `"a"`, word)
	}
}

func TestCutAbortedAndJoinedFilesAreRefused(t *testing.T) {
	record := arrowtest.Of(t, numbers)
	whole := encode(t, record)
	for size := range whole {
		_, err := decode(whole[:size])
		arrowtest.Refused(t, err, "upstream stage may have failed")
	}
	_, err := decode(slices.Concat(whole, whole))
	arrowtest.Refused(t, err, "several Parquet files")

	var out bytes.Buffer
	w, err := NewWriter(&out, record.Schema())
	arrowtest.Check(t, err)
	arrowtest.Check(t, w.Write(record))
	w.Abort(errors.New("no rows"))
	arrowtest.Refused(t, w.Close(), "ended")
	_, err = decode(out.Bytes())
	arrowtest.Refused(t, err, "cut short")
}

func withFooter(t *testing.T, whole []byte, change func(*metadata.FileMetaData)) []byte {
	t.Helper()
	encoded, start, err := readFooterBytes(bytes.NewReader(whole), int64(len(whole)))
	arrowtest.Check(t, err)
	footer, err := metadata.NewFileMetaData(encoded, nil)
	arrowtest.Check(t, err)
	change(footer)
	out := bytes.NewBuffer(slices.Clone(whole[:start]))
	size, err := footer.WriteTo(out, nil)
	arrowtest.Check(t, err)
	return append(binary.LittleEndian.AppendUint32(out.Bytes(), uint32(size)), magic...)
}

func TestRowCountIsCheckedAgainstTheFooter(t *testing.T) {
	for _, rows := range []int64{2, 4} {
		_, err := decode(withFooter(t, encode(t, arrowtest.Of(t, numbers)), func(footer *metadata.FileMetaData) {
			footer.NumRows = rows
			footer.RowGroups[0].NumRows = rows
		}))
		arrowtest.Refused(t, err, "number of rows", "damaged")
	}
}

func TestChunkThatEndsAfterAHeader(t *testing.T) {
	const indexPage = 2 // in Thrift's zigzag; readers skip such pages
	whole := encode(t, arrowtest.Of(t, numbers))
	whole[len(magic)+1] = indexPage
	for size := range int64(30) {
		_, err := decode(withFooter(t, whole, func(footer *metadata.FileMetaData) {
			footer.RowGroups[0].Columns[0].MetaData.TotalCompressedSize = size
		}))
		arrowtest.Refused(t, err, `column "a"`)
	}
}

func TestAnErrorInAnEarlierRowGroupIsReported(t *testing.T) {
	r, w := io.Pipe()
	full := errors.New("no space left")
	r.CloseWithError(full)
	if err := write(w, generated(2*groupRows+1, func(row int) int64 { return int64(row % 7) })); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

// The library drops the errors of closing a row group or a file.
func TestWriteErrorsAreReported(t *testing.T) {
	record := arrowtest.Of(t, numbers)
	full := errors.New("no space left")
	for room := range encode(t, record) {
		r, w := io.Pipe()
		go func() {
			_, err := io.CopyN(io.Discard, r, int64(room))
			r.CloseWithError(errors.Join(full, err))
		}()
		if err := write(w, record); !errors.Is(err, full) {
			t.Fatalf("with room for %d bytes: got %v", room, err)
		}
	}
}

// checkDamaged holds that a file is refused, or read with as many rows as its footer says.
func checkDamaged(t *testing.T, input []byte) {
	in := bytes.NewReader(input)
	r, err := NewReader(in, in.Size())
	if err != nil {
		return
	}
	defer r.Release()
	var rows int64
	for r.Next() && rows < 1e6 {
		rows += r.Record().NumRows()
	}
	encoded, _, _ := readFooterBytes(in, in.Size())
	footer, _, _ := decodeStruct(encoded)
	if r.Err() == nil && rows < 1e6 && rows != footer.int(fileRows) {
		t.Fatalf("got %d of %d rows", rows, footer.int(fileRows))
	}
}

func TestDamagedBytesAreSurvived(t *testing.T) {
	for _, name := range producers {
		whole := testdata(t, name)
		for i := 0; i < len(whole); i += 41 {
			input := slices.Clone(whole)
			input[i] ^= 1 << (i % 8)
			checkDamaged(t, input)
		}
	}
}

func FuzzParquet(f *testing.F) {
	for _, name := range producers {
		f.Add(testdata(f, name))
	}
	for _, sample := range arrowtest.Storable {
		f.Add(encode(f, arrowtest.Of(f, sample)))
	}
	f.Fuzz(checkDamaged)
}
