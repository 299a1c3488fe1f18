package ndjson

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"pgregory.net/rapid"

	"github.com/elmpipe/elmpipe/arrowio/internal/csv"
	"github.com/elmpipe/elmpipe/arrowio/internal/typing"
	"github.com/elmpipe/elmpipe/internal/arrowtest"
)

// readColumn reads lines that each have one of the values under the same key.
func readColumn(t *rapid.T, values []string, o csv.Options) arrow.Array {
	text := `{"a":` + strings.Join(values, "}\n"+`{"a":`) + "}"
	ignore := func(string) {}
	listener := typing.Listener{Note: ignore, Warn: ignore, Unused: func(*arrow.Schema) []string { return nil }}
	batches, err := arrowtest.Drain(typing.ReadText(NewTable(o, nil, ""), strings.NewReader(text), listener))
	if err != nil {
		t.Fatal(err)
	}
	return batches[0].Column(0)
}

var (
	jsonNumbers = rapid.StringMatching(`-?(0|[1-9][0-9]{0,8})(\.[0-9]{1,6})?([eE][-+]?[0-9]{1,2})?`)
	jsonStrings = rapid.StringMatching(`"([a-c ,:{}é😀]|\\["\\/bfnrt]|\\u00[0-9a-fA-F]{2}|\\ud83d\\ude00){0,20}"`)
	jsonSpaces  = rapid.SampledFrom([]string{"", "", " ", "\t "})
)

// drawValue gives valid JSON, with spaces wherever they may stand.
func drawValue(t *rapid.T, depth int) string {
	spaced := func(text string) string { return jsonSpaces.Draw(t, "before") + text + jsonSpaces.Draw(t, "after") }
	var parts []string
	switch rapid.IntRange(0, min(4, 2+depth)).Draw(t, "sort") {
	case 0:
		return spaced(jsonNumbers.Draw(t, "number"))
	case 1:
		return spaced(jsonStrings.Draw(t, "string"))
	case 2:
		return spaced(rapid.SampledFrom([]string{"null", "true", "false", "[ ]", "{ }"}).Draw(t, "literal"))
	case 3:
		for range rapid.IntRange(1, 3).Draw(t, "items") {
			parts = append(parts, drawValue(t, depth-1))
		}
		return spaced("[" + strings.Join(parts, ",") + "]")
	}
	keys := rapid.SampledFrom([]string{`""`, `"a"`, `"ab"`, `"\"\u00e9"`})
	for _, key := range rapid.SliceOfNDistinct(keys, 1, 3, rapid.ID).Draw(t, "keys") {
		parts = append(parts, spaced(key)+":"+drawValue(t, depth-1))
	}
	return spaced("{" + strings.Join(parts, ",") + "}")
}

func TestTextAgreesWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string { return drawValue(t, 3) }), 1, 10).Draw(t, "values")
		got := readColumn(t, values, csv.Options{Text: []string{"a"}}).(*array.String)
		for i, value := range values {
			var want string
			if json.Unmarshal([]byte(value), &want) != nil {
				var compact bytes.Buffer
				if err := json.Compact(&compact, []byte(value)); err != nil {
					t.Fatal(err)
				}
				want = compact.String()
			}
			if got.Value(i) != want || got.IsNull(i) != (strings.TrimSpace(value) == "null") {
				t.Fatalf("%s is read as %q, want %q", value, got.Value(i), want)
			}
		}
	})
}

func TestNumbersAgreeWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(jsonNumbers, 30, 30).Draw(t, "values")
		got := readColumn(t, append(values, "0.5"), csv.Options{}).(*array.Float64)
		for i, value := range values {
			if want, _ := strconv.ParseFloat(value, 64); math.Float64bits(got.Value(i)) != math.Float64bits(want) {
				t.Fatalf("%s is read as %v", value, got.Value(i))
			}
		}
	})
}

func TestBrokenSyntaxIsRefused(t *testing.T) {
	lines := []string{`{"a":1,}`, `{,"a":1}`, `{"a":[1,]}`, `{"a":[,1]}`, `{"a":[1}`, `{"a" 1}`, `{a:1}`, `{"a":}`, `{"a":-}`, `{"a":tru}`, `{"a":1 2}`, `{"a":"\"}`}
	const whole = `{"a":[1.5,{"b\n":"x\u00e9\\"},null,true],"c":-Infinity}`
	for end := 1; end < len(whole); end++ {
		lines = append(lines, whole[:end])
	}
	for _, line := range lines {
		err := NewTable(csv.Options{}, nil, "").Add(strings.NewReader(whole+"\n"+line+"\n"+whole), "", nil, nil)
		arrowtest.Refused(t, err, "line 2", "not one whole JSON object")
	}
}
