package ndjson

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/valyala/fastjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/elmpipe/elmpipe/arrowio/internal/csv"
	"github.com/elmpipe/elmpipe/arrowio/internal/typing"
	"github.com/elmpipe/elmpipe/internal/spill"
)

// The limits that docs/reference/inputs.md states.
const (
	maxLineBytes = 16 << 20
	maxKeys      = 1 << 16
	maxRowValues = 1 << 24
)

// Table is a typing.TextTable for NDJSON. Its columns are all the keys of all the files, in the order in
// which they first appear, since many writers leave out a key whose value is null.
type Table struct {
	options  csv.Options
	supplied []string
	spill    *spill.Buffer
	// bounds holds where each file's lines start in the spill buffer, and then where the last one's end.
	bounds []int64
	survey survey
	schema *arrow.Schema
	parser fastjson.Parser
	// keys holds the positions of each file's keys.
	keys [][]int
}

// NewTable returns an empty table that spills in tmpDir. Of the options, only Nulls and Text apply. supplied
// names the columns that come from elsewhere if the files lack them.
func NewTable(o csv.Options, supplied []string, tmpDir string) *Table {
	return &Table{options: o, supplied: supplied, spill: spill.New(tmpDir), bounds: []int64{0}, survey: survey{nulls: o.Nulls}}
}

// Add implements typing.TextTable.
func (t *Table) Add(r io.Reader, file string, note, _ func(string)) error {
	lines := newScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Split(scanAnyLines)
	at := place{file: file, line: 1}
	objectsBefore := t.survey.objects
	noted := false
	for ; lines.Scan(); at.line++ {
		line := bytes.TrimSpace(lines.Bytes())
		if replaceLoneSurrogates(line) && !noted {
			noted = true
			note(fmt.Sprintf("line %d escapes half of a UTF-16 pair, which is no character; each such half is read as U+FFFD", at.line))
		}
		err := t.addLine(line, at)
		if err != nil && lines.Err() == nil { // a failure to read also cuts a line short
			return fmt.Errorf("line %d: %w", at.line, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d passes the limit of %d MiB for a line of NDJSON; give the data as Arrow or Parquet", at.line, maxLineBytes>>20)
	}
	t.bounds = append(t.bounds, t.spill.Size())
	t.recordKeys(objectsBefore)
	return lines.Err()
}

// recordKeys finds the keys of the file that has just been added.
func (t *Table) recordKeys(objectsBefore int64) {
	var own []int
	for i, member := range t.survey.row.members {
		if member.lastObject > objectsBefore {
			own = append(own, i)
		}
	}
	// Files nearly always agree, and sharing keeps memory from growing with files times keys.
	if last := len(t.keys) - 1; last >= 0 && slices.Equal(t.keys[last], own) {
		own = t.keys[last]
	}
	t.keys = append(t.keys, own)
}

// Columns implements typing.TextTable.
func (t *Table) Columns(file int) []int { return t.keys[file] }

func newScanner(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 32<<10), maxLineBytes)
	return lines
}

// scanAnyLines is bufio.ScanLines for lines that may also end in CR alone. No JSON string holds a raw one.
func scanAnyLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	toLF, _, _ := bytes.Cut(data, []byte{'\n'})
	if end := bytes.IndexByte(toLF, '\r'); end >= 0 && end+1 < len(toLF) {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func (t *Table) addLine(line []byte, at place) error {
	switch {
	case len(line) == 0:
		return nil
	case bytes.HasPrefix(line, []byte(abortMark)):
		return errors.New("the command that wrote this NDJSON failed, so it is incomplete; see that command's message")
	case !utf8.Valid(line):
		return errors.New("it has bytes that are not UTF-8, as JSON must be; convert the file with iconv")
	}
	row, err := t.parser.ParseBytes(line)
	if err != nil {
		line = shortenInfinity(line)
		row, err = t.parser.ParseBytes(line)
	}
	if err != nil || row.Type() != fastjson.TypeObject {
		return fmt.Errorf("%s is not one whole JSON object: the file is cut short, has other text among its objects, "+
			"or does not have one a line, which `jq -c .` mends", typing.Quote(line))
	}
	if err := t.survey.addRow(row, at); err != nil {
		return err
	}
	if _, err := t.spill.Write(line); err != nil {
		return err
	}
	_, err = t.spill.Write([]byte{'\n'})
	return err
}

// Settle implements typing.TextTable.
func (t *Table) Settle(to typing.Listener) (*arrow.Schema, error) {
	row := &t.survey.row
	if len(row.members) == 0 {
		return nil, errors.New("the input's objects have no keys")
	}
	if err := t.survey.foldMaps(); err != nil {
		return nil, err
	}
	asText, err := t.options.TextColumns(row.keys, t.supplied)
	if err != nil {
		return nil, err
	}
	for _, i := range asText {
		row.members[i].keptAsText = true
	}
	fields := make([]arrow.Field, len(row.members))
	var j judge
	for i, key := range row.keys {
		fields[i] = j.chooseColumn(key, row.members[i])
	}
	t.schema = arrow.NewSchema(fields, nil)
	return t.schema, cmp.Or(to.Raise(j.doubts, to.UnusedIn(t.schema)), t.spill.Flush())
}

// IsBlank implements typing.TextTable.
func (t *Table) IsBlank(column int) bool {
	s := t.survey.row.members[column]
	return len(s.samples) == 0 && !s.keptAsText
}

// Close implements typing.TextTable.
func (t *Table) Close() {
	_ = t.spill.Close() // Nothing more is wanted from it.
}

// isListed reports whether v is a string among the given ones.
func isListed(v *fastjson.Value, texts []string) bool {
	return len(texts) > 0 && v.Type() == fastjson.TypeString && slices.Contains(texts, string(v.GetStringBytes()))
}
