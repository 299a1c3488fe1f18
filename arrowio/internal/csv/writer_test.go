package csv

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

func write(t testing.TB, r result, delimiter rune, safe bool) (*Writer, *strings.Builder) {
	t.Helper()
	var out strings.Builder
	var needsApostrophe func([]byte) bool
	if safe {
		needsApostrophe = StartsLikeFormula
	}
	w, err := NewWriter(&out, r.schema, delimiter, needsApostrophe)
	if err != nil {
		t.Fatal(err)
	}
	for _, batch := range r.batches {
		if err := w.Write(batch); err != nil {
			t.Fatal(err)
		}
	}
	return w, &out
}

func fromJSON(t *testing.T, rows string, fields ...arrow.Field) result {
	t.Helper()
	schema := arrow.NewSchema(fields, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	if err != nil {
		t.Fatal(err)
	}
	return result{schema: schema, batches: []arrow.Record{batch}}
}

var (
	textField   = arrow.Field{Name: "=s", Type: arrow.BinaryTypes.String}
	numberField = arrow.Field{Name: "2024", Type: arrow.PrimitiveTypes.Float64}
	vectorField = arrow.Field{Name: "v", Type: arrow.FixedSizeListOf(2, arrow.PrimitiveTypes.Float32)}
)

func TestWrittenTextReadsBackAsTheSameValues(t *testing.T) {
	for _, want := range []result{
		fromJSON(t, `[{"=s":" a;\"b\"\nc ","2024":-1e300,"v":[0.1,2]}, {"=s":null,"2024":null,"v":null}, {"=s":"NA","2024":1.234,"v":[3,4]}]`, textField, numberField, vectorField),
		fromJSON(t, `[{"2024":null}, {"2024":0.5}, {"2024":null}]`, numberField),
		fromJSON(t, `[{"=s":"a|b"}, {"=s":"c|d"}, {"=s":" "}]`, textField),
	} {
		for _, delimiter := range ",\t;." {
			_, out := write(t, want, delimiter, false)
			o := Options{Decimal: "point"}
			if delimiter == '.' {
				o.Delimiter = "."
				o.Header = "1"
			}
			got := mustRead(t, out.String(), o)
			for c, field := range want.schema.Fields() {
				if got.schema.Field(c).Name != field.Name || !reflect.DeepEqual(got.values(c), want.values(c)) {
					t.Errorf("%q reads as %s, want %s", out, got, want)
				}
			}
		}
	}
}

func TestSpreadsheetSafeDefusesTextButNotNumbers(t *testing.T) {
	rows := fromJSON(t, `[{"=s":"=1+1","2024":-2}, {"=s":" @x","2024":null}, {"=s":"a-b","2024":null}, {"=s":"","2024":null}]`, textField, numberField)
	for safe, want := range map[bool]string{
		false: "\"=s\",\"2024\"\n=1+1,-2\n\" @x\",\na-b,\n\"\",\n",
		true:  "\"'=s\",\"2024\"\n'=1+1,-2\n' @x,\na-b,\n\"\",\n",
	} {
		if _, out := write(t, rows, ',', safe); out.String() != want {
			t.Errorf("got %q, want %q", out, want)
		}
	}
}

func TestAbortedOutputIsRefused(t *testing.T) {
	w, out := write(t, mustRead(t, clean, Options{}), ',', false)
	w.Abort(errors.New("a \"quoted\"\ncause"))
	for _, o := range []Options{{}, {Encoding: "latin1"}} {
		_, err := read(out.String(), o)
		mustContain(t, fmt.Sprint(err), "line 5")
	}
}

// FuzzCSV checks that no input panics, that errors are one line, and that what is read survives being written.
func FuzzCSV(f *testing.F) {
	for _, seed := range []string{
		clean, resaved(",", ";", ".", ","), "T\n\n,a\n0, \"x\"\"\" \n", "sep=|\na|b\r\n1 234,5|$5\r\n", "a\n\"[1,null]\"\n[]\n",
		"a\tb\n1/31/24 1:05 PM\t2024-01-02T03:04:05.6+01:00\n", "a;b;c\n($1,250.50);12,5 %;0.12345678901234567890\n$ -;0;1e-3\n", "a,b\ntrue,1e5\nNA,-inf\nTotal,3", "\xff\xfea\x00\n\x001\x00",
	} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		o := []Options{{}, {Header: "none"}, {Decimal: "comma", DateOrder: "mdy"}, {Delimiter: " ", Header: "2"}, {Delimiter: "é"}, {NoQuotes: true}}[choice%6]
		first, err := read(text, o)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\r\n\x1b") {
				t.Fatalf("raw control character in %q", err)
			}
			return
		}
		again := Options{Header: "1", Delimiter: ",", Decimal: "point"}
		for _, field := range first.schema.Fields() {
			if field.Type.ID() == arrow.STRING {
				again.Text = append(again.Text, field.Name)
			}
		}
		_, out := write(t, first, ',', false)
		second, err := read(out.String(), again)
		if err != nil {
			t.Fatalf("%q: %v", out, err)
		}
		for c := range first.schema.Fields() {
			a := first.values(c)
			b := second.values(c)
			// Whole floats come back as integers, which have only one zero.
			if !slices.EqualFunc(a, b, func(x, y string) bool { return x == y || x == "-0" && y == "0" }) {
				t.Fatalf("%q became %q through %q", a, b, out)
			}
		}
	})
}
