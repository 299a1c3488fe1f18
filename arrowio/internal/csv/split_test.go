package csv

import (
	"bytes"
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/elmpipe/elmpipe/arrowio/internal/tape"
)

func TestSplitterAgreesWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		delimiter := rapid.SampledFrom([]string{",", "\t", " ", "§"}).Draw(t, "delimiter")
		// The library would keep spaces around a quoted field.
		pieces := []string{delimiter, delimiter, delimiter, "\n", "\r\n", "\r", `"`, `""`, `"a` + delimiter + `b"`, "\"\r\n\"", "-", "1.5", "12345678", "é"}
		text := []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60).Draw(t, "pieces"), "") + "\n")
		c, used, _ := cutRows(chunk{text: text, line: 1, delimiter: delimiter})
		library := csv.NewReader(bytes.NewReader(text[:used]))
		library.Comma = []rune(delimiter)[0]
		library.FieldsPerRecord = -1
		library.LazyQuotes = true
		for s := newSplitter(c); s.split(); {
			want, err := library.Read()
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for i := range s.width() {
				got = append(got, s.field(i))
			}
			if line, _ := library.FieldPos(0); !slices.Equal(got, want) || s.line != line {
				t.Fatalf("%q: got %q on line %d, want %q on line %d", c.text, got, s.line, want, line)
			}
		}
		if more, err := library.Read(); err != io.EOF {
			t.Fatalf("%q: the row %q is missing", c.text, more)
		}
	})
}

// checkToken holds a short number's token to the parser.
func checkToken(t rapid.TB, value string) (isShort bool) {
	s := newSplitter(chunk{text: []byte("98765.321;" + value + "\n"), delimiter: ";"})
	s.split()
	var tokens [2]tape.Token
	s.readShortNumbers(tokens[:])
	short := tokens[1]
	spelling := string(short.AppendSpelling(nil))
	k := ungroupedKind(short.Mantissa(), short.Decimals())
	if short.IsNumber() && (spelling != value || k != classifyNumber(value)) {
		t.Fatalf("%q is the short number %s, of kind %d", value, spelling, k)
	}
	return short.IsNumber()
}

func TestTokensChangeNothing(t *testing.T) {
	for _, value := range []string{"0", "-0", "-0.0", "0.123", "1.234", "-123.456", "1234.567", "-99999999", "0.000001"} {
		if !checkToken(t, value) {
			t.Errorf("%q is not taken for a short number", value)
		}
	}
	// Every text of up to six of these bytes. The slash and the colon are the neighbours of the digits.
	var extend func(value string)
	extend = func(value string) {
		for _, next := range []string{"0", "9", ".", "-", "/", ":", "\xb9"} {
			checkToken(t, value+next)
			if len(value) < 5 {
				extend(value + next)
			}
		}
	}
	extend("")
}

func TestNumbersAgreeWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, value := range rapid.SliceOfN(rapid.StringMatching(`[-+]?[0-9]{1,20}(\.[0-9]{0,20})?(e-?[0-9]{1,2})?`), 50, 50).Draw(t, "values") {
			var n number
			k := n.scan(value)
			want, _ := strconv.ParseFloat(value, 64)
			if got := n.float(value, '.'); k >= date || math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%q is read as %v, of kind %d", value, got, k)
			}
			checkToken(t, value)
		}
	})
}

// All but the first number of a kind go through the spill as tokens.
func TestShortNumbersKeepTheirSpellingInAColumnOfText(t *testing.T) {
	want := []string{"1.50", "2.50", "-0", "-0.0", "100", "0.000010", "-99999999"}
	got := mustRead(t, "code,n\n"+strings.Join(want, ",1\n")+",1\n", Options{Text: []string{"code"}}).values(0)
	if text := strings.ReplaceAll(strings.Join(got, " "), `"`, ""); text != strings.Join(want, " ") {
		t.Errorf("got %s, want %s", text, want)
	}
}

func TestTextOfAnyLengthComesBack(t *testing.T) {
	var want []string
	for length := 1; length < 2*longText; length++ {
		want = append(want, `"`+strings.Repeat("ab ", length)[:length]+`"`)
	}
	if got := mustRead(t, "text,n\n"+strings.Join(want, ",1\n")+",1\n", Options{}).values(0); !slices.Equal(got, want) {
		t.Errorf("got %s", got)
	}
}
