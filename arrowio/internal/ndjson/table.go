package ndjson

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/arrowio/internal/ahead"
	"github.com/elmpipe/elmpipe/arrowio/internal/build"
	"github.com/elmpipe/elmpipe/arrowio/internal/csv"
	"github.com/elmpipe/elmpipe/arrowio/internal/tape"
	"github.com/elmpipe/elmpipe/arrowio/internal/typing"
	"github.com/elmpipe/elmpipe/internal/pool"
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
	tape     *tape.Tape
	files    []part
	// row is the shape of all the rows so far, which has that many keys at any depth.
	row        shape
	rows, keys int64
	batches    *build.Batches
}

// part is what the second pass needs to know of one file.
type part struct {
	columns []int
	extents []tape.Extent
}

// NewTable returns an empty table that spills in tmpDir. Of the options, only Nulls and Text apply. supplied
// names the columns that come from elsewhere if the files lack them.
func NewTable(o csv.Options, supplied []string, tmpDir string) *Table {
	return &Table{options: o, supplied: supplied, tape: tape.New(tmpDir)}
}

// Add implements typing.TextTable.
func (t *Table) Add(r io.Reader, file string, note, _ func(string)) error {
	s := newSource(r)
	nextJob := func() (func() *parser, error) {
		text, err := s.next()
		if text == nil {
			return nil, err
		}
		return func() *parser {
			defer pool.Shared.Free(text)
			return parseChunk(text, t.options.Nulls)
		}, nil
	}
	f := &fileSurvey{Table: t, last: place{file: file}, note: note}
	err := ahead.Each(nextJob, f.addChunk)
	if errors.Is(err, errLongLine) {
		return fmt.Errorf("line %d passes the limit of %d MiB for a line of NDJSON; give the data as Arrow or Parquet", f.last.line+1, maxLineBytes>>20)
	}
	// Files nearly always agree, and sharing keeps memory from growing with files times keys.
	if last := len(t.files) - 1; last >= 0 && slices.Equal(t.files[last].columns, f.columns) {
		f.columns = t.files[last].columns
	}
	t.files = append(t.files, f.part)
	return err
}

// fileSurvey adds the chunks of one file to the table, in order.
type fileSurvey struct {
	*Table
	part
	last  place // that has been added
	note  func(string)
	noted bool
}

func (f *fileSurvey) addChunk(p *parser) error {
	if p.halfPairLine > 0 && !f.noted {
		f.noted = true
		f.note(fmt.Sprintf("line %d escapes half of a UTF-16 pair, which is no character; each such half is read as U+FFFD", f.last.line+p.halfPairLine))
	}
	if p.err != nil {
		return fmt.Errorf("line %d: %w", f.last.line+p.lineNumber, p.err)
	}
	f.rows += int64(p.out.Rows)
	f.keys += f.row.merge(&p.row, f.last)
	if f.keys > maxKeys {
		if err := f.foldMaps(); err != nil {
			return fmt.Errorf("line %d: %w", f.last.line+p.newKeyLine, err)
		}
	}
	f.last.line += p.lineNumber
	for _, key := range p.row.keys {
		f.columns = append(f.columns, f.row.positions[key])
	}
	slices.Sort(f.columns)
	f.columns = slices.Compact(f.columns)
	extent, err := f.tape.Append(p.out)
	f.extents = append(f.extents, extent)
	return err
}

// Columns implements typing.TextTable.
func (t *Table) Columns(file int) []int { return t.files[file].columns }

// Settle implements typing.TextTable.
func (t *Table) Settle(to typing.Listener) (*arrow.Schema, error) {
	row := &t.row
	if len(row.members) == 0 {
		return nil, errors.New("the input's objects have no keys")
	}
	if err := t.foldMaps(); err != nil {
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
	schema := arrow.NewSchema(fields, nil)
	t.batches = build.NewBatches(schema)
	return schema, cmp.Or(to.Raise(j.doubts, to.UnusedIn(schema)), t.tape.Flush())
}

// IsBlank implements typing.TextTable.
func (t *Table) IsBlank(column int) bool {
	s := t.row.members[column]
	return len(s.samples) == 0 && !s.keptAsText
}

// Close implements typing.TextTable.
func (t *Table) Close() { t.tape.Close() }
