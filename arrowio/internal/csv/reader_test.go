package csv

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/apache/arrow/go/v17/arrow"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/elmpipe/elmpipe/arrowio/internal/cell"
	"github.com/elmpipe/elmpipe/arrowio/internal/typing"
)

// result is all that reading a text gave.
type result struct {
	schema          *arrow.Schema
	batches         []arrow.Record
	notes, warnings string
}

func read(text string, o Options) (result, error) { return readFrom(strings.NewReader(text), o, "") }

func readFrom(text io.Reader, o Options, tmpDir string) (got result, err error) {
	r, err := typing.ReadText(NewTable(o, nil, tmpDir, func([]Convention) {}), text, typing.Listener{
		Note:   func(s string) { got.notes += s + "\n" },
		Warn:   func(s string) { got.warnings += s + "\n" },
		Unused: func(*arrow.Schema) []string { return nil },
	})
	if err != nil {
		return got, err
	}
	defer r.Release()
	for got.schema = r.Schema(); r.Next(); {
		r.Record().Retain()
		got.batches = append(got.batches, r.Record())
	}
	return got, r.Err()
}

func mustRead(t testing.TB, text string, o Options) result {
	t.Helper()
	got, err := read(text, o)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// values gives a column's cells as JSON.
func (r result) values(c int) []string {
	var values []string
	for _, batch := range r.batches {
		format := cell.JSON(batch.Column(c))
		for i := range int(batch.NumRows()) {
			values = append(values, string(format(nil, i)))
		}
	}
	return values
}

// String gives "name type value value; name type ...".
func (r result) String() string {
	var columns []string
	for c, field := range r.schema.Fields() {
		kind := field.Type.String()
		if arrow.IsNested(field.Type.ID()) {
			kind = field.Type.Name()
		}
		columns = append(columns, strings.Join(append([]string{field.Name, kind}, r.values(c)...), " "))
	}
	return strings.Join(columns, "; ")
}

func mustContain(t *testing.T, message string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(message, part) {
			t.Errorf("%q lacks %q", message, part)
		}
	}
}

const (
	clean = "zip,city,size,n,day\n02134,Zürich,1.5,3,2024-01-31\n10001,NA,,1200,2024-02-01\n94110,Oslo,1250.25,-7,\n"
	table = `zip utf8 "02134" "10001" "94110"; city utf8 "Zürich" "NA" "Oslo"; size float64 1.5 null 1250.25; ` +
		`n int64 3 1200 -7; day date32 "2024-01-31" "2024-02-01" null`
)

func resaved(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

func encoded(e encoding.Encoding) string {
	text, _ := e.NewEncoder().String(clean)
	return text
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	quoted := strings.TrimSuffix(`"`+resaved(",", `","`, "\n", "\"\n\""), `"`)
	for name, text := range map[string]string{
		"clean":               clean,
		"BOM and CRLF":        "\ufeff" + resaved("\n", "\r\n"),
		"CR":                  resaved("\n", "\r"),
		"UTF-16":              encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"tabs":                resaved(",", "\t"),
		"pipes":               resaved(",", "|"),
		"decimal commas":      resaved(",", ";", ".", ","),
		"quoted commas":       resaved("1.5", `"1,5"`, "1250.25", `"1.250,25"`),
		"thousands":           resaved("1250.25", `"1,250.25"`),
		"no-break thousands":  resaved("1200", "1\u00a0200"),
		"comment title":       strings.Repeat("Cities\n", 4) + clean,
		"sep line":            "sep=:\r\n" + resaved(",", ":"),
		"spaces":              resaved(",", " ,\u00a0", "\n", " \n"),
		"all quoted":          quoted + `"","","","",""`,
		"spaces round quotes": strings.ReplaceAll(quoted, ",", " , "),
		"title":               "Cities\n\n" + clean,
		"title with commas":   "Cities, large, small, and more\n\n" + clean,
		"padded titles":       "Cities,,,,\nExported:,2024-03-01,,,\n,,,,\n" + clean,
		"title, semicolons":   "Cities, 2024\n" + resaved(",", ";", ".", ","),
		"empty rows":          "\n" + resaved("\n", "\n\n,,,,\n"),
		"empty columns":       "," + strings.TrimSuffix(resaved("\n", ",,\n,"), ","),
		"trailing delimiter":  resaved("day\n", "day\n", "\n", ",\n"),
		"missing":             resaved(",,", ",#N/A,", "-7,", "-7,?"),
		"no final newline":    strings.TrimSuffix(clean, "\n"),
		"minus sign":          resaved("-7", "\u22127"),
		"day first":           resaved("2024-01-31", "31.01.2024", "2024-02-01", "01.02.2024"),
		"month first":         resaved("2024-01-31", "1/31/24", "2024-02-01", "2/1/24"),
		"month names":         resaved("2024-01-31", "31-Jan-24", "2024-02-01", `"February 1st, 2024"`),
	} {
		t.Run(name, func(t *testing.T) {
			got := mustRead(t, text, Options{})
			if got.String() != table || got.warnings != "" {
				t.Errorf("got %s\nwarnings %q", got, got.warnings)
			}
			if strings.Contains(name, "title") {
				mustContain(t, got.notes, `skipped the title "Cities`)
			}
		})
	}
}

func TestValuesAndTypes(t *testing.T) {
	for _, c := range []struct {
		text string
		o    Options
		want string
	}{
		{encoded(charmap.Windows1252), Options{Encoding: "latin1"}, table},
		{"\"open, title\n" + clean, Options{Header: "2"}, table},
		{resaved(",", "§"), Options{Delimiter: "§"}, table},
		{"a\n\"x\n\ny\"\nz\n\n", Options{}, `a utf8 "x\n\ny" "z"`},
		{"Sales, north\n\nk,v\nx,1", Options{}, `k utf8 "x"; v int64 1`},
		{"# a, b\n# c\nk,v\nx,1\ny,2", Options{}, `k utf8 "x" "y"; v int64 1 2`},
		{"#,v\n\nx,NA\ny,2", Options{}, `# utf8 "x" "y"; v int64 null 2`},
		{"a,b", Options{}, "a float64; b float64"},
		{"a;b\n1.234.567 ₫;1.000 ₫", Options{}, "a int64 1234567; b int64 1000"},
		{"\xff\xfea\x00\n\x00\x00\xd8x\x00", Options{}, "a utf8 \"\ufffdx\""},
		{"1,x\n2,y", Options{Header: "none"}, `column1 int64 1 2; column2 utf8 "x" "y"`},
		{"k,2023\nx,1", Options{Header: "1"}, `k utf8 "x"; 2023 int64 1`},
		{"id,2023\n7,1", Options{}, `id int64 7; 2023 int64 1`},
		{",a\n0,5\n1,6", Options{}, "__index_level_0__ int64 0 1; a int64 5 6"},
		{",a\n0.5,5", Options{}, "column1 float64 0.5; a int64 5"},
		{"a,,c\nx,y,z\nu,v,w", Options{}, `a utf8 "x" "u"; column2 utf8 "y" "v"; c utf8 "z" "w"`},
		{"a,a,a_2\n1,2,3", Options{}, "a int64 1; a_3 int64 2; a_2 int64 3"},
		{"a,b\n9223372036854775807,9223372036854775808\n-9223372036854775808,1", Options{},
			`a int64 9223372036854775807 -9223372036854775808; b utf8 "9223372036854775808" "1"`},
		{"a,b\n+4915112345678,+5", Options{}, `a utf8 "+4915112345678"; b int64 5`},
		{"a\n1e3\n.5\n2.\n-1E-2", Options{}, "a float64 1000 0.5 2 -0.01"},
		{"a\nTRUE\nfalse\nNA", Options{}, "a bool true false null"},
		{"a,b\n1.234,5", Options{}, "a float64 1.234; b int64 5"},
		{"a;b\n1,234;0,5", Options{}, "a float64 1.234; b float64 0.5"},
		{"a;b\n1,234;12,34,567", Options{Decimal: "point"}, "a int64 1234; b int64 1234567"},
		{"a;b\n1,234;1.234", Options{Decimal: "comma"}, "a float64 1.234; b int64 1234"},
		{"a;b\n1 234,5;1'234,5", Options{}, "a float64 1234.5; b float64 1234.5"},
		{"a\n1,5\n2,25", Options{Delimiter: ";"}, "a float64 1.5 2.25"},
		{"a,b\n1,x\n-999,lost\nlost,y", Options{Nulls: []string{"lost", "-999"}}, `a int64 1 null null; b utf8 "x" null "y"`},
		{"a\n1.50\n$2", Options{Text: []string{"a"}}, `a utf8 "1.50" "$2"`},
		{"a,b\n\"x\r\n\"\"y\"\"\",\" z \"\n5\" pipe, w ", Options{}, `a utf8 "x\n\"y\"" "5\" pipe"; b utf8 " z " "w"`},
		{"a,b\nx;y;z,1\nu;v;w,2", Options{}, `a utf8 "x;y;z" "u;v;w"; b int64 1 2`},
		{"a\n\"[1, 2.5]\"\n\"[NULL,-4]\"", Options{}, "a fixed_size_list [1,2.5] [null,-4]"},
		{"a\n[1]\n[]\n\"\"", Options{}, "a list [1] [] null"},
		{"a\n01/02/2024", Options{DateOrder: "dmy"}, `a date32 "2024-02-01"`},
		{"a\n01/02/69", Options{DateOrder: "mdy"}, `a date32 "1969-01-02"`},
		{"a\n2024/1/2\n1/13/2024 12:05 AM\n2 Sept 2024 1:05:06.5 pm", Options{},
			`a timestamp[us] "2024-01-02T00:00:00" "2024-01-13T00:05:00" "2024-09-02T13:05:06.5"`},
		{"a\n2024-01-02 00:30:00+01\n2024-01-02T03:04:05.000000001Z", Options{},
			`a timestamp[ns, tz=UTC] "2024-01-01T23:30:00Z" "2024-01-02T03:04:05.000000001Z"`},
		{"a\n1.2.24\n192.168.100.200\n10.0.0.1", Options{}, `a utf8 "1.2.24" "192.168.100.200" "10.0.0.1"`},
		{"a\nHeat\n1917\nAlien", Options{}, `a utf8 "Heat" "1917" "Alien"`},
		{"a\n02134\n10001\nSW1A 1AA", Options{}, `a utf8 "02134" "10001" "SW1A 1AA"`},
		{"a,b\nx,1\nTotal,1", Options{Text: []string{"a"}}, `a utf8 "x" "Total"; b int64 1 1`},
	} {
		if got, err := read(c.text, c.o); err != nil || got.String() != c.want || got.warnings != "" {
			t.Errorf("%q: error %v, warnings %q", c.text, err, got.warnings)
			if err == nil {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		}
	}
}

func TestAmbiguityIsRefused(t *testing.T) {
	for text, parts := range map[string][]string{
		"":                                       {"empty"},
		"a,b\n1.5,\"1,234\"":                     {"line 2", `"b"`, `"1,234"`, "--decimal"},
		"a;b\n1.234;2":                           {"line 2", `"a"`, `"1.234"`, "--decimal"},
		"a;b\n0,5;1.234":                         {"line 2", `"b"`, "--decimal"},
		"a;b\n0.5;1\n0,5;1":                      {"line 3", `"0,5"`, "--decimal"},
		"a,b\n1 234,1":                           {"line 2", `"1 234"`, "--decimal"},
		"5.1,x\n4.9,y":                           {"line 1", "column 1", `"5.1"`, "--header none"},
		"k,2023\nx,1":                            {`"2023"`, "--header 1"},
		"a,b\n1,1\n\n2,oops\n3,3":                {"line 4", `"b"`, `"oops"`, "--null-values", "--text"},
		"a\n1.5\n2.5\n3.5\n4.5\n5.5\nw\nx\ny\nz": {"line 7", `"w"`},
		"a\ntrue\nfalse\nmaybe":                  {"line 4", `"maybe"`},
		"a\n0\n0\n5\n12%":                        {"line 4", `"5"`, "lacks the %"},
		"a\n€1.250\n€900":                        {"line 2", "--decimal"},
		"a,b\n\"$1,250\",\"1,5\"":                {"line 2", `"$1,250"`, "--decimal"},
		"a;b\n1,250 €;1":                         {"line 2", "--decimal"},
		"a\n$5\n$6\n$7\nask":                     {"line 5", `"ask"`},
		"a,b,c\n1,1.5,1\nx,2.5,2\n3,y,3":         {`columns "a", "b" cannot`, "line 3", "line 4"},
		"a,b\n\"x\ny\",2\n3":                     {"line 4", `"b"`, "--delimiter"},
		"a,b\n1,2\n3,4,5":                        {"line 3", `"5"`},
		"a,b\nx,1,2\ny,3,4":                      {"line 2", `"2"`},
		"k,n\nx,1\ny,2\nTotal,3":                 {"line 4", `"k"`, `"Total"`, "--text"},
		"k,n,m\nx,1,2\n\nSource: a survey,,":     {"line 4", "footer"},
		"k,n,m\nA B,,\nx,1,2\nTOTAL:,1,2":        {"line 4", "totals"},
		"a,b\nx,1\ny,2\nz,3,4,5":                 {"line 4", `"4"`},
		"name\nBob\nSmith, John":                 {"line 3", `"John"`},
		"Sales, north\nk,v\nx,1":                 {`"v"`, "--header 2"},
		"a b\n1.5 2":                             {"line 2", "--delimiter"},
		"a,b\n1,\"x\n2,y\n":                      {"line 2", "never closed"},
		"a,b\n1,\"x\"y\n":                        {"line 2", "closing quote"},
		"\ufeff" + encoded(charmap.Windows1252):  {"line 2", "--encoding"},
		encoded(charmap.Windows1252):             {"line 2", "--encoding"},
		"a\x00,\x00b\x00\n\x00":                  {"line 1", "--encoding"},
	} {
		_, err := read(text, Options{})
		mustContain(t, fmt.Sprint(err), parts...)
	}
}

func TestOptionsThatDoNotFitAreRefused(t *testing.T) {
	for flag, o := range map[string]Options{
		"--delimiter": {Delimiter: ",,"}, "--encoding": {Encoding: "morse"}, "--decimal": {Decimal: "dot"},
		"--date-order ": {DateOrder: "ymd"}, "--header \"0": {Header: "0"}, "--header 9": {Header: "9"},
		`matches "nope"`: {Text: []string{"nope"}}, "--date-order mdy": {DateOrder: "mdy"}, "change --decimal": {Decimal: "comma"},
		"line 2 has bytes": {Encoding: "shift_jis"},
	} {
		_, err := read("a,b,c\n31/01/2024,0.5,\u0820\n", o)
		mustContain(t, fmt.Sprint(err), flag)
	}
}

func TestABrokenCharacterOfANamedEncodingIsRefused(t *testing.T) {
	for _, c := range []struct{ encoding, above, whole, broken, want string }{
		{"utf-16le", "a\x00\n\x00", "\x3d\xd8\x00\xde", "\x3d\xd8x\x00", "😀"},
		{"utf-16", "\xfe\xff\x00a\x00\n", "\xd8\x3d\xde\x00", "\xde\x00", "😀"},
		{"gb18030", "a\n", "\xd6\xd0", "\xd6 ", "中"},
	} {
		o := Options{Encoding: c.encoding}
		if got := mustRead(t, c.above+c.whole, o).String(); got != `a utf8 "`+c.want+`"` {
			t.Errorf("%s: got %s", c.encoding, got)
		}
		_, err := read(c.above+c.broken, o)
		mustContain(t, fmt.Sprint(err), "line 2 has bytes")
	}
}

func TestDoubtfulColumnsStayTextWithAWarning(t *testing.T) {
	for text, parts := range map[string][]string{
		"a\n01/01/2024\n01/02/2024":              {"line 3", `"01/02/2024"`, "--date-order"},
		"a\n24-01-15":                            {"line 2", "--date-order"},
		"a\n31/01/2024\n01/31/2024":              {"line 2", "--date-order"},
		"a\n2024-01-01\n2024-02-30":              {"line 3", `"2024-02-30"`},
		"a\n2024-01-01 10:00\n2024-01-01 10:00Z": {"zone"},
		"a\n536365\n536366\nC536379":             {"line 4", `"C536379"`, "--text"},
		"a,b\nx,1\nSubtotal,1\ny,2":              {"line 3", "totals"},
		"a\n$5\n6\n€7":                           {"line 4", `"€7"`, `"$"`},
		"a\n5%\n$7":                              {"line 3", `"$7"`},
		"a\n1.5\n02.5":                           {"line 3", `"02.5"`},
	} {
		got := mustRead(t, text, Options{})
		mustContain(t, got.warnings, append(parts, `column "a"`)...)
		mustContain(t, got.String(), "a utf8 ")
	}
}

func TestDoubtfulRowsGetAWarning(t *testing.T) {
	mustContain(t, mustRead(t, "a\n1\n\n2", Options{}).warnings, "line 3 is blank")
	mustContain(t, mustRead(t, "a,b\n,-\nx,1", Options{}).warnings, "line 2", "units")
}

func TestCodesAreNotRewrittenInSilence(t *testing.T) {
	const text = "code,x\n77,1\n12E3,2\n4e10,3"
	doubted := mustRead(t, text, Options{})
	mustContain(t, doubted.warnings, "line 3", `"12E3" may be a code`, `--text "code"`)
	mustContain(t, doubted.String(), `code utf8 "77" "12E3" "4e10"`)
	for want, o := range map[string]Options{`code utf8 "77" "12E3" "4e10"`: {Text: []string{"code"}}, "code float64 77 12000 40000000000": {Decimal: "point"}} {
		got := mustRead(t, text, o)
		if !strings.HasPrefix(got.String(), want) || got.warnings != "" {
			t.Errorf("got %s\nwarnings %q", got, got.warnings)
		}
	}
	mustContain(t, mustRead(t, "n\n5\n1e6", Options{}).String(), "float64 5 1000000")
	mustContain(t, mustRead(t, "dial\n+44\n+1", Options{}).notes, `"+44" is read as the number 44`, "--text")
	plain := mustRead(t, "a,b,c,d,e\n1e3,1e3,+1,9007199254740993,100000000000000000000\n2.5,1e+06,-1,1,0.5", Options{})
	if said := plain.notes + plain.warnings; said != "" {
		t.Errorf("plain numbers drew %q", said)
	}
}

func TestAFirstRowThatCouldBeDataIsRefused(t *testing.T) {
	for _, text := range []string{
		"Ann,NA\nBob,3", "Ann,\nBob,3", "C53,x\n54,y\n55,z\nC56,w", "Ann,red\nBob,blue\nCy,red",
		"3,Eve,B,0.5\n4,Max,2,1.5", "2020,B\n2021,2", "2024-01-31,B\n2024-02-01,2", "true,B\nfalse,2", "AB-17,Ann\nCD-20,Bob",
	} {
		_, err := read(text, Options{})
		mustContain(t, fmt.Sprint(text, err), "line 1", "--header none")
		if got := mustRead(t, text, Options{Header: "none", Text: []string{"*"}}); len(got.values(0)) != 1+strings.Count(text, "\n") {
			t.Errorf("%q under --header none: %s", text, got)
		}
	}
}

func TestAFirstRowIsNeverTakenForNamesInSilence(t *testing.T) {
	for _, text := range []string{"Ann,Paris\nBob,Rome", "Ann,Paris", "id,0,1\n7,0.5,2", "id,2024-01-31\n7,2", "q1,q2\nyes,no"} {
		got := mustRead(t, text, Options{})
		mustContain(t, got.notes, "took line 1", "--header none")
		if confirmed := mustRead(t, text, Options{Header: "1"}); strings.Contains(confirmed.notes, "took") {
			t.Errorf("%q under --header 1: %q", text, confirmed.notes)
		}
	}
	mustContain(t, mustRead(t, "Na,K\n13.5,0.5", Options{}).String(), "Na float64 13.5")
	if got := mustRead(t, "kind,n\nkind,1\nother,2", Options{}); got.notes+got.warnings != "" {
		t.Errorf("a name above numbers drew %q", got.notes+got.warnings)
	}
}

func TestNumbersKeepEveryDigit(t *testing.T) {
	for text, want := range map[string]string{
		"a\n12345678901234567890.12\n-1.5\nNA":      "a decimal(38, 2) 12345678901234567890.12 -1.50 null",
		"a\n1.5\n9007199254740993":                  "a decimal(38, 1) 1.5 9007199254740993.0",
		"a\n99999999999999.99\n7":                   "a decimal(38, 2) 99999999999999.99 7.00",
		"a;b\n0,123456789012345678;1\n0E-18;1":      "a decimal(38, 18) 0.123456789012345678 0.000000000000000000; b int64 1 1",
		"a;b\n123.456.789.012.345.678,5;1\n1.000;1": "a decimal(38, 1) 123456789012345678.5 1000.0; b int64 1 1",
		"a\n0.1234567890123456789\n1e20":            "a decimal256(76, 19) 0.1234567890123456789 100000000000000000000.0000000000000000000",
		"a\n0.1234567890123456789\nInf":             `a utf8 "0.1234567890123456789" "Inf"`,
		// These are how programs print floats.
		"a\n0.10000000000000001\n1.000000000000000056e-01\n1.500000000000000000\n1700000000123.4568": "a float64 0.1 0.1 1.5 1700000000123.4568",
	} {
		if got := mustRead(t, text, Options{}); got.String() != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestACenturyIsNotGuessed(t *testing.T) {
	const births = "born\n31/01/85\n31/01/55\n29/02/00"
	doubted := mustRead(t, births, Options{})
	mustContain(t, doubted.warnings, "line 3", "--first-year")
	mustContain(t, doubted.String(), `utf8 "31/01/85" "31/01/55"`)
	mustContain(t, mustRead(t, births, Options{FirstYear: 1930}).String(), `date32 "1985-01-31" "1955-01-31" "2000-02-29"`)
	mustContain(t, mustRead(t, births, Options{FirstYear: 2000}).String(), `date32 "2085-01-31" "2055-01-31" "2000-02-29"`)
	mustContain(t, mustRead(t, "day\n31-Jan-24", Options{}).notes, "1969 to 2068")
}

func TestEarlierFilesSettleOnlyWhatAFileLeavesOpen(t *testing.T) {
	german := Options{Earlier: []Convention{{Delimiter: ";", Decimal: "comma", DateOrder: "dmy"}}}
	american := Options{Earlier: []Convention{{Delimiter: ",", Decimal: "point", DateOrder: "mdy"}}}
	for _, c := range []struct {
		text string
		o    Options
		want string
	}{
		{"a;d\n9.100;01/02/2024", german, `a int64 9100; d date32 "2024-02-01"`},
		{"a\tb\n9.100\t9,100", german, "a int64 9100; b float64 9.1"},
		{"a,d\n\"9,100\",01/02/2024", american, `a int64 9100; d date32 "2024-01-02"`},
		{"a;d\n9,5;13/02/2024", american, `a float64 9.5; d date32 "2024-02-13"`},
		{"a,b\n9.100,1", german, "a float64 9.1; b int64 1"},
		{"a;b\n9.100;0.5", german, "a float64 9.1; b float64 0.5"},
		{"a;b\n9,100;1", american, "ambiguous"},
		{"a\n9.100", german, "ambiguous"},
	} {
		got, err := read(c.text, c.o)
		if err != nil {
			mustContain(t, err.Error(), c.want)
		} else if got.String() != c.want {
			t.Errorf("%q gives %s, want %s", c.text, got, c.want)
		}
	}
}

func TestQuotesCanBeOrdinaryCharacters(t *testing.T) {
	for text, want := range map[string]string{
		"a\tn\n\"Heat\" (1995)\t1\n\"\t2\n": `a utf8 "\"Heat\" (1995)" "\""; n int64 1 2`,
		"n\t\"a\r\n1\t\"x \r\n2\t\"\"\r\n":  `n int64 1 2; "a utf8 "\"x" "\"\""`,
		"a\tn\n\"x\t1\ny\t2\nz\"\t3\n":      `a utf8 "\"x" "y" "z\""; n int64 1 2 3`,
		"a\tb\tn\n\"x\ty\"\t1\n":            `a utf8 "\"x"; b utf8 "y\""; n int64 1`,
	} {
		if got := mustRead(t, text, Options{NoQuotes: true}); got.String() != want || got.warnings != "" {
			t.Errorf("%q: got %s, warnings %q", text, got, got.warnings)
		}
		_, err := read(text, Options{})
		mustContain(t, fmt.Sprint(err), "--no-quotes")
	}
	mustContain(t, mustRead(t, "a\tn\n\"x\t1\ny\"\t3\n", Options{Delimiter: "tab"}).String(), "n int64 3")
	if got := mustRead(t, "a\tn\n\"two\nlines\"\t1\n", Options{}); got.warnings != "" {
		t.Errorf("a field of two lines drew %q", got.warnings)
	}
}

func TestTextTakesPatterns(t *testing.T) {
	const text = "a/1,a/2,a*,b[1],b1\n1,2,3,4,5"
	for entry, want := range map[string]string{
		"a?*": "a/1 a/2 a*", "a*": "a*", "*/[!1]": "a/2", "b[1]": "b[1]", "b[12]": "b1", `b\[*`: "b[1]", "*1": "a/1 b1",
	} {
		var kept []string
		for _, field := range mustRead(t, text, Options{Text: []string{entry}}).schema.Fields() {
			if field.Type == arrow.BinaryTypes.String {
				kept = append(kept, field.Name)
			}
		}
		if got := strings.Join(kept, " "); got != want {
			t.Errorf("%q kept %q, want %q", entry, got, want)
		}
	}
}

func TestLongInputIsTypedFromEveryRowAndKeepsItsOrder(t *testing.T) {
	const rows = 150_000
	var text strings.Builder
	var want []string
	text.WriteString("n,note\n")
	for i := range rows {
		fmt.Fprintf(&text, "%d,\"two\nlines\"\n", i)
		want = append(want, fmt.Sprint(i))
	}
	got := mustRead(t, text.String()+"0.5,x\n", Options{})
	if !reflect.DeepEqual(got.values(0), append(want, "0.5")) {
		t.Error("the values differ")
	}
	for _, batch := range got.batches {
		if batch.NumRows() > maxBatchRows {
			t.Errorf("a batch of %d rows", batch.NumRows())
		}
	}
	_, err := read(text.String()+"oops,x\n", Options{})
	mustContain(t, fmt.Sprint(err), fmt.Sprintf("line %d,", 2*rows+2))
}

// endless repeats a byte for ever.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestLimitsAndReadErrors(t *testing.T) {
	for i, c := range []struct {
		rest io.Reader
		want string
	}{
		{endless('x'), "limit of 16 MiB"},
		{io.MultiReader(strings.NewReader(`"`), endless('\n')), "limit of 16 MiB"},
		{strings.NewReader(strings.Repeat(",", maxColumns)), "limit of 65536 CSV columns"},
		{iotest.ErrReader(io.ErrUnexpectedEOF), "unexpected EOF"},
		{iotest.ErrReader(errors.New("disk on fire")), "disk on fire"},
	} {
		_, err := readFrom(io.MultiReader(strings.NewReader("a,b\n1,2\n"), c.rest), Options{}, t.TempDir())
		mustContain(t, fmt.Sprint(i, err), c.want)
	}
	long := strings.Repeat("x\n", 2<<20)
	if got := mustRead(t, "a,b\n\""+long+"\",1\n", Options{}); got.batches[0].Column(0).ValueStr(0) != long {
		t.Error("a long field changed")
	}
}

func BenchmarkRead(b *testing.B) {
	text := "id,x,y,city,day\n" + strings.Repeat("1234567,0.12345678901234,-17.25,Rotterdam,2024-01-31\n", 200_000)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		mustRead(b, text, Options{})
	}
}
