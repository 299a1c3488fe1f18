package remedy_test

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/internal/remedy"
	"github.com/elmpipe/elmpipe/stages"
	"github.com/elmpipe/elmpipe/stages/describe"
	"github.com/elmpipe/elmpipe/stages/kmeans"
	"github.com/elmpipe/elmpipe/stages/normalize"
	"github.com/elmpipe/elmpipe/stages/report"
	"github.com/elmpipe/elmpipe/stages/stage"
)

func read(t *testing.T, text string) array.RecordReader {
	t.Helper()
	rows, err := arrowio.NewReader(strings.NewReader(text), arrowio.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); !strings.Contains(text, want) {
		t.Errorf("%q lacks %q", text, want)
	}
}

func TestReadersAndWritersNameTheirOptions(t *testing.T) {
	for text, want := range map[string]string{
		"PAR1\x15 and so on":     "is Parquet, so set ReadOptions.Parquet",
		"\xfd7zXZ\x00 and so on": "read what xz makes of it",
		"a\n\"open\n":            "needs CSVOptions.NoQuotes",
	} {
		_, err := arrowio.NewReader(strings.NewReader(text), arrowio.ReadOptions{})
		expect(t, err, want)
	}

	var warnings []string
	options := arrowio.ReadOptions{Warn: func(message string) { warnings = append(warnings, message) }}
	options.Note = options.Warn
	if _, err := arrowio.NewReader(strings.NewReader("day,x\n01/02/2024,1\n03/04/2024,2\n"), options); err != nil {
		t.Fatal(err)
	}
	expect(t, warnings, "give CSVOptions.DateOrder dmy")
	expect(t, arrowio.CSVOptions{Decimal: "dot"}.Check(), `CSVOptions.Decimal "dot"`)

	_, err := arrowio.NewWriter(io.Discard, arrow.NewSchema(nil, nil), arrowio.WriteOptions{Format: arrowio.CSV})
	expect(t, err, "use WriteOptions.Format arrow")
}

func TestTheEngineNamesItsOptions(t *testing.T) {
	const rows = "user_id,x,day\n101,1.5,2024-01-01\n102,2.5,2024-02-01\n103,9.5,2024-03-01\n"
	_, err := filter.Fit(t.Context(), read(t, rows), filter.Config{}, filter.Step{Stage: &kmeans.Options{K: 5}})
	expect(t, err, "ask for fewer clusters with Options.K")

	_, err = filter.Fit(t.Context(), read(t, rows), filter.Config{}, filter.Step{Stage: &normalize.Options{}, Columns: []string{"a --log"}})
	usage, _ := errors.AsType[stage.UsageError](err)
	expect(t, usage, `Step.Columns: the input has no column "a --log"`)

	var notes []string
	var saved bytes.Buffer
	config := filter.Config{Threads: 1, Log: func(_ string, _ filter.Level, message string) { notes = append(notes, message) }}
	result, err := filter.Fit(t.Context(), read(t, rows), config,
		filter.Step{Stage: &normalize.Options{Age: []string{"day"}, AsOf: "2025-01-01"}},
		filter.Step{Stage: &kmeans.Options{K: 2}, SaveModel: &saved},
		filter.Step{Stage: &describe.Options{}})
	if err != nil {
		t.Fatal(err)
	}
	defer result.Release()
	expect(t, notes, "identifier; Step.Columns overrides")
	expect(t, result.Prose, "read the Result's records")

	model, err := filter.Load(&saved, stages.All())
	if err != nil {
		t.Fatal(err)
	}
	_, err = model.Bind(read(t, rows).Schema(), config, filter.ApplyOptions{})
	expect(t, err, "give AsOf YYYY-MM-DD")
	_, err = model.Bind(read(t, "x,day,cluster\n1,2024-01-01,0\n").Schema(), config, filter.ApplyOptions{AsOf: "today"})
	expect(t, err, "other names with Prefix")
}

func TestAnErrorWithoutARemedyStaysItself(t *testing.T) {
	if err := remedy.Error(io.EOF); err != io.EOF { //nolint:errorlint // callers compare it so
		t.Errorf("got %#v", err)
	}
}

func TestEveryMessageNamesOnlyWhatAGoCallerHas(t *testing.T) {
	exists := map[string]bool{}
	structs := []any{&filter.Step{}, &filter.ApplyOptions{}, &filter.SelectOptions{}, &arrowio.ReadOptions{}, &arrowio.CSVOptions{}, &arrowio.WriteOptions{}, &report.Options{}}
	for _, s := range stages.All() {
		structs = append(structs, s)
	}
	for _, s := range structs {
		kind := reflect.TypeOf(s).Elem()
		for _, f := range reflect.VisibleFields(kind) {
			exists[kind.Name()+"."+f.Name] = true
		}
	}

	commandLine := regexp.MustCompile("\\B--[a-z]|pipeline with|`elmpipe|run `|(give|run) elmpipe")
	field := regexp.MustCompile(`\b(Step|\w*Options)\.\w+`)
	messages := libraryMessages(t)
	if len(messages) < 1000 {
		t.Fatalf("found only %d texts", len(messages))
	}
	for _, message := range messages {
		respelled := remedy.Text(message)
		if commandLine.MatchString(respelled) {
			t.Errorf("a Go caller is told %q", respelled)
		}
		for _, name := range field.FindAllString(respelled, -1) {
			if !exists[name] {
				t.Errorf("there is no %s, which %q names", name, respelled)
			}
		}
	}
}

// libraryMessages returns every text in the library's source, but for the help of the commands.
func libraryMessages(t *testing.T) (messages []string) {
	collect := func(node ast.Node) bool {
		if pair, ok := node.(*ast.KeyValueExpr); ok {
			return !slices.Contains([]string{"Help", "Details", "Example"}, fmt.Sprint(pair.Key))
		}
		text, isText := textOf(node)
		if isText {
			messages = append(messages, text)
		}
		return !isText
	}
	isSkipped := regexp.MustCompile(`_test\.go$|/(remedy|calibration|generator)/`)
	for _, top := range []string{"arrowio", "filter", "internal", "stages"} {
		err := filepath.WalkDir("../../"+top, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || isSkipped.MatchString(filepath.ToSlash(path)) {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			ast.Inspect(file, collect)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return messages
}

// textOf joins a sum of strings, with a word in place of each variable.
func textOf(node ast.Node) (text string, isText bool) {
	switch node := node.(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(node.Value)
		return text, err == nil
	case *ast.BinaryExpr:
		left, isLeft := textOf(node.X)
		right, isRight := textOf(node.Y)
		return left + right, isLeft || isRight
	}
	return "WORD", false
}
