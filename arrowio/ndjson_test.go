package arrowio

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/internal/arrowtest"
)

func TestNDJSONTypesComeFromEveryRow(t *testing.T) {
	for input, want := range map[string]string{
		`{"b":1,"a":true}|{"c":"\u00e9\n","b":2.5}|{}`:             `b:float64 a:bool c:utf8 [1,true,null][2.5,null,"é\n"][null,null,null]`,
		"\ufeff{}\r||  {\"a\":9007199254740993,\"b\":null}\r|":     `a:int64 b:float64 [null,null][9007199254740993,null]`,
		"\xff\xfe{\x00\"\x00a\x00\"\x00:\x001\x00}\x00":            `a:int64 [1]`,
		`{"a":18446744073709551615,"b":"007"}|{"a":1}`:             `a:utf8 b:utf8 ["18446744073709551615","007"]["1",null]`,
		"{\"a\":1}\r{\"a\":2}\r\r{\"a\":3}\r":                      `a:int64 [1][2][3]`,
		`{"a":"9999-12-31T00:00:00.000000001"}`:                    `a:utf8 ["9999-12-31T00:00:00.000000001"]`,
		`{"a":"2024-02-29","b":"2024-02-30"}`:                      `a:date32 b:utf8 ["2024-02-29","2024-02-30"]`,
		`{"a":"2024-02-29 10:00:00.5"}|{"a":"2024-03-01"}`:         `a:timestamp[us] ["2024-02-29 10:00:00.5Z"]["2024-03-01 00:00:00Z"]`,
		`{"a":"2024-02-29T10:00:00.000000001+02"}`:                 `a:timestamp[ns, tz=UTC] ["2024-02-29 08:00:00.000000001Z"]`,
		`{"a":"2024-02-29T10:00:00Z"}|{"a":"2024-02-29T10:00:00"}`: `a:utf8 ["2024-02-29T10:00:00Z"]["2024-02-29T10:00:00"]`,
		`{"a":[1,null]}|{"a":[]}|{"a":null}|{"a":[0.5]}`:           `a:list<item: float64, nullable> [[1,null]][[]][null][[0.5]]`,
		`{"a":{"x":1}}|{"a":null}|{"a":{"y":"z"}}`:                 `a:struct<x: int64, y: utf8> [{"x":1,"y":null}][null][{"x":null,"y":"z"}]`,
	} {
		if got := spell(t, mustDecode(t, []byte(strings.ReplaceAll(input, "|", "\n")))); got != want {
			t.Errorf("%s gives\n%s\nwant\n%s", input, got, want)
		}
	}
}

func TestNDJSONTakesTheNonFiniteNumbersOfPythonAndSpark(t *testing.T) {
	input := strings.ReplaceAll(`{"a":1}|{"a":NaN}|{"a":"NaN"}|{"a":"-Infinity"}|{"a":-Infinity}`, "|", "\n")
	if got := string(encode(t, CSV, mustDecode(t, []byte(input))...)); got != "a\n1\nNaN\nNaN\n-Inf\n-Inf\n" {
		t.Errorf("got %q", got)
	}
}

func TestNDJSONPassesThroughUnchanged(t *testing.T) {
	for _, input := range []string{
		`{"a":12345678901234567890.12,"b":[0.123456789012345678]}`,
		`{"a":9007199254740993.0}|{"a":0.5}`,
		`{"a":{},"b":[{}],"c":{"d":{}}}|{"a":null,"b":[],"c":null}`,
		`{"a":"2024-02-29T10:00:00.0123456789"}`,
	} {
		input = strings.ReplaceAll(input+"|", "|", "\n")
		if got := string(encode(t, NDJSON, mustDecode(t, []byte(input))...)); got != input {
			t.Errorf("%s gives %s", input, got)
		}
	}
}

func TestHalfASurrogatePairSpoilsNoOtherCharacter(t *testing.T) {
	for escaped, want := range map[string]string{
		`\ud83d\u00e9x`: "\ufffdéx", `\ude00\ud83d\ude00`: "\ufffd😀", `a\uD83D`: "a\ufffd", `\ud83d\n`: "\ufffd\n", `\\ud83d`: `\ud83d`,
	} {
		if got := mustDecode(t, []byte(`{"a":"`+escaped+`"}`))[0].Column(0).ValueStr(0); got != want {
			t.Errorf("%s gives %q, want %q", escaped, got, want)
		}
	}
}

// numbered returns a line for each number below rows.
func numbered(rows int, format string) []byte {
	var text []byte
	for i := range rows {
		text = fmt.Appendf(text, format+"\n", i)
	}
	return text
}

func TestAnObjectThatServesAsAMapIsKeptAsJSON(t *testing.T) {
	for _, c := range []struct {
		rows         int
		format, want string
	}{
		{70_000, `{"a":{"sku%d":1}}`, "utf8"},
		{300, `{"a":{"n":1,"cart":{"sku%d":{"n":"\u0001"}}}}`, "struct<n: int64, cart: utf8>"},
		{300, `{"a":[{"sku%d":1}]}`, "list<item: utf8, nullable>"},
		{2, `{"a":{"sku%d":1}}`, "struct<sku0: int64, sku1: int64>"},
	} {
		input := numbered(c.rows, c.format)
		batches := mustDecode(t, input)
		if got := batches[0].Schema().Field(0).Type.String(); got != c.want {
			t.Errorf("%s gives %s, want %s", c.format, got, c.want)
		}
		if c.rows > 2 && string(encode(t, NDJSON, batches...)) != string(input) {
			t.Errorf("%s does not come back as it was", c.format)
		}
	}
	refuse(t, numbered(5000, `{"sku%d":1}`), "5000 keys", "1 in 1000")
}

func TestNDJSONFaultsNameTheLine(t *testing.T) {
	for second, word := range map[string]string{
		`{"a":2`:           "cut short",
		`{"a":2}{"a":3}`:   "one whole JSON object",
		`[2]`:              "one whole JSON object",
		`{"a":"2"}`:        `--text "a"`,
		`{"a":2,"a":3}`:    "twice",
		`{"a":1-2}`:        "not a number",
		`{"a":1e999}`:      "not a number",
		`{"a":007}`:        "not a JSON number",
		"{\"b\":\"\xe9\"}": "UTF-8",
		`{elmpipe failed`:  "incomplete",
		`{"b":` + strings.Repeat("[", 70) + strings.Repeat("]", 70) + "}": "nesting",
		`{"b":"` + strings.Repeat("x", 16<<20) + `"}`:                     "16 MiB",
	} {
		refuse(t, []byte("{\"a\":1}\n"+second), "line 2", word)
	}
}

func TestNDJSONOfManyChunksIsTypedFromEveryRow(t *testing.T) {
	const rows = 100_000
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		early := bytes.ReplaceAll(numbered(rows, `{"n":%d,"day":"2024-02-29"}`), []byte("\n"), []byte(lineEnd))
		input := slices.Concat(early, []byte(`{"late":[true],"day":"soon","n":0.5}`))
		want := string(numbered(rows, `{"n":%d,"day":"2024-02-29","late":null}`)) + `{"n":0.5,"day":"soon","late":[true]}` + "\n"
		if got := string(encode(t, NDJSON, mustDecode(t, input)...)); strings.ReplaceAll(got, ".0,", ",") != want {
			t.Errorf("lines that end in %q give other rows", lineEnd)
		}
		refuse(t, slices.Concat(early, []byte(`{"n":true}`)), "line 100001", `column "n"`, "0 (line 1)")
		refuse(t, slices.Concat(early, []byte(`{"n":`+lineEnd), early), "line 100001", "cut short")
	}
}

func TestSparseNDJSONComesInSmallBatches(t *testing.T) {
	var input []byte
	for row := range 3000 {
		input = fmt.Appendf(input, `{"k%d":%d}`+"\n", row%500, row)
	}
	row := 0
	for _, batch := range mustDecode(t, input) {
		if cells := batch.NumRows() * batch.NumCols(); cells > 600_000 {
			t.Errorf("a batch has %d cells", cells)
		}
		for i := range int(batch.NumRows()) {
			if got := batch.Column(row % 500).ValueStr(i); got != fmt.Sprint(row) || !batch.Column((row+1)%500).IsNull(i) {
				t.Fatalf("row %d has %s, or one value too many", row, got)
			}
			row++
		}
	}
	if row != 3000 {
		t.Errorf("got %d rows", row)
	}
}

func TestACommentAboveNDJSONIsNotTakenForCSV(t *testing.T) {
	refuse(t, []byte("# exported\n{\"a\":1}\n"), "line 1", "JSON object")
	refuse(t, []byte("```json\n{\"a\":1,\"b\":2}\n```\n"), "line 1", "JSON object")
}

func TestNDJSONRemedies(t *testing.T) {
	input := `{"a":1.50,"b":1,"day":"2024-02-29"}` + "\n" + `{"a":{"x":[1]},"b":"lost"}`
	batches, err := arrowtest.Drain(NewReader(strings.NewReader(input), ReadOptions{CSV: CSVOptions{Text: []string{"*a*"}, Nulls: []string{"lost"}}}))
	arrowtest.Check(t, err)
	if got := spell(t, batches); got != `a:utf8 b:int64 day:utf8 ["1.50",1,"2024-02-29"]["{\"x\":[1]}",null,null]` {
		t.Errorf("got %s", got)
	}
}

// FuzzNDJSON checks that what is read can be written as Arrow and as valid JSON.
func FuzzNDJSON(f *testing.F) {
	f.Add(`1,"b":[{"c":"2024-02-29"},null]}` + "\n" + `{"a":2.5,"b":[{"d":{}}]}`)
	f.Add(`0.12345678901234567890,"b":"2024-02-29T10:00:00.5+02"}` + "\r" + `{"a":1e-3,"c":-Infinity,"d":"\ud83d"}`)
	f.Fuzz(func(t *testing.T, rest string) {
		// In unused columns, mixtures are converted too.
		o := ReadOptions{Unused: func(*arrow.Schema) []string { return []string{"a", "b"} }}
		batches, err := arrowtest.Drain(NewReader(strings.NewReader(`{"a":`+rest), o))
		if err != nil || len(batches) == 0 {
			return
		}
		mustDecode(t, encode(t, Arrow, batches...))
		for line := range bytes.Lines(encode(t, NDJSON, batches...)) {
			if !json.Valid(line) {
				t.Fatalf("%q is not JSON", line)
			}
		}
	})
}
