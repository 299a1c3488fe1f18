package csv

import (
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/arrowio/internal/ahead"
	"github.com/elmpipe/elmpipe/arrowio/internal/build"
	"github.com/elmpipe/elmpipe/arrowio/internal/tape"
	"github.com/elmpipe/elmpipe/arrowio/internal/typing"
	"github.com/elmpipe/elmpipe/internal/pool"
)

// Table is the text of one or more files, whose columns are matched by name. A column's type
// comes from all its rows in all the files, so it does not depend on how the rows were split among them.
//
// Add each file, call Settle, and then read each file's Rows.
type Table struct {
	options  Options
	supplied []string
	tape     *tape.Tape
	parts    []*part
	// columns are in the order in which they first appear, and their tallies cover all the files.
	columns []column
	rows    int
	batches *build.Batches
	// conventions are those that the files have shown.
	conventions []Convention
	shown       func([]Convention)
	// buffer is reused from file to file, since most of a small file's cost would be allocating it.
	buffer []byte
}

// part is what the second pass needs to know of one file.
type part struct {
	// places has an entry for each column that the table had after this file.
	places  []place
	extents []tape.Extent
}

// NewTable returns an empty table that spills its text in tmpDir. The caller closes it. supplied names the
// columns that come from elsewhere if the files lack them. Settle tells shown the files' conventions.
func NewTable(o Options, supplied []string, tmpDir string, shown func([]Convention)) *Table {
	return &Table{options: o, supplied: supplied, tape: tape.New(tmpDir), shown: shown}
}

// Add reads all of one file. What is skipped goes to note, and what is doubtful to warn. Only the messages of
// Settle name the file, which may be "".
func (t *Table) Add(r io.Reader, file string, note, warn func(string)) error {
	if err := t.options.Check(); err != nil {
		return err
	}
	s, err := newSource(r, t.options, t.buffer)
	if err != nil {
		return err
	}
	l, first, err := readLayout(s, t.options, note)
	if err != nil {
		return err
	}
	p := &part{}
	whole, err := t.surveyAndSpill(p, s, l, first)
	if err != nil {
		return err
	}
	t.buffer = s.pending
	j := &judge{Options: t.options, layout: l, survey: whole, note: note, warn: warn}
	if !t.knowsName(l.names) { // which proves a later file's header
		if err := j.checkHeader(); err != nil {
			return err
		}
	}
	columns, err := j.columns()
	if err != nil {
		return err
	}
	for _, c := range columns {
		c.setFile(file)
	}
	t.addConvention(j.chooseNotations(columns))
	t.rows += whole.rows
	t.merge(p, columns)
	return nil
}

// knowsName reports whether an earlier file has a column of one of the names.
func (t *Table) knowsName(names []string) bool {
	_, added := typing.Match(columnNames(t.columns), names)
	return len(added) < len(names)
}

// surveyAndSpill is the first pass. Which fault it reports does not depend on the number of cores.
func (t *Table) surveyAndSpill(p *part, s *source, l *layout, first chunk) (*survey, error) {
	// A wide table gets larger chunks, or a batch would hold only a few rows.
	size := min(max(chunkBytes, 256*len(l.names)), maxRowBytes/2)
	whole := &survey{tallies: make([]tally, len(l.names))}
	nextJob := func() (job func() surveyed, err error) {
		c := first
		first = chunk{}
		if len(c.text) == 0 {
			c, err = s.next(l.delimiter, size)
		}
		if len(c.text) == 0 {
			return nil, err
		}
		return func() surveyed {
			defer pool.Shared.Free(c.text)
			out := tape.NewChunk()
			return surveyed{surveyChunk(c, l, t.options.Nulls, out), out}
		}, err
	}
	return whole, ahead.Each(nextJob, func(done surveyed) error {
		if done.err != nil {
			return done.err
		}
		whole.merge(done.survey)
		extent, err := t.tape.Append(done.tokens)
		p.extents = append(p.extents, extent)
		return err
	})
}

// surveyed is what the first pass makes of a chunk.
type surveyed struct {
	*survey
	tokens *tape.Chunk
}

// merge adds a file's tallies to those of the table's columns of the same names.
func (t *Table) merge(p *part, columns []column) {
	positions, added := typing.Match(columnNames(t.columns), columnNames(columns))
	for _, position := range added {
		c := columns[position]
		t.columns = append(t.columns, column{tally: &tally{}, name: c.name, keptAsText: c.keptAsText})
	}
	for i, position := range slices.Concat(positions, added) {
		if position == typing.Absent {
			p.places = append(p.places, nowhere)
			continue
		}
		own := columns[position]
		t.columns[i].tally.merge(own.tally)
		t.columns[i].findings.merge(own.findings)
		p.places = append(p.places, own.place)
	}
	// Files nearly always agree, and sharing keeps memory from growing with files times columns.
	if last := len(t.parts) - 1; last >= 0 && slices.Equal(t.parts[last].places, p.places) {
		p.places = t.parts[last].places
	}
	t.parts = append(t.parts, p)
}

// Columns implements typing.TextTable.
func (t *Table) Columns(file int) (positions []int) {
	for i, place := range t.parts[file].places {
		if place != nowhere {
			positions = append(positions, i)
		}
	}
	return positions
}

func columnNames(columns []column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}

// Settle chooses the types, once every file has been added, or says what is ambiguous.
func (t *Table) Settle(to typing.Listener) (*arrow.Schema, error) {
	if _, err := t.options.TextColumns(columnNames(t.columns), t.supplied); err != nil {
		return nil, err
	}
	j := &judge{Options: t.options, survey: &survey{rows: t.rows}, conventions: t.conventions}
	for i := range t.columns {
		j.settle(&t.columns[i])
	}
	unused := to.UnusedIn(t.currentSchema())
	// Decimal points in a column that is not used say nothing against the decimal commas of one that is.
	hasRival := slices.ContainsFunc(t.columns, func(c column) bool { return c.showsPoints && !unused[c.name] })
	for i := range t.columns {
		if c := &t.columns[i]; c.contested != nil && !hasRival && !unused[c.name] {
			c.contested = nil
			j.settle(c)
		}
	}
	if err := t.tape.Flush(); err != nil {
		return nil, err
	}
	if err := t.keepDigits(); err != nil {
		return nil, err
	}
	var doubts []typing.Doubt
	for _, c := range t.columns {
		doubts = append(doubts, c.doubts...)
		if c.amounts.unit != "" && c.dataType != arrow.BinaryTypes.String && !unused[c.name] {
			t.conventions = append(t.conventions, Convention{Column: c.name, Unit: c.amounts.unit})
		}
	}
	schema := t.currentSchema()
	t.batches = build.NewBatches(schema)
	t.buffer = nil
	t.shown(t.conventions)
	return schema, to.Raise(doubts, unused)
}

func (t *Table) currentSchema() *arrow.Schema {
	fields := make([]arrow.Field, len(t.columns))
	for i, c := range t.columns {
		fields[i] = arrow.Field{Name: c.name, Type: c.dataType, Nullable: true}
	}
	return arrow.NewSchema(fields, nil)
}

// IsBlank reports whether a column has no value in any file, so that its type says nothing.
func (t *Table) IsBlank(column int) bool {
	return !t.columns[column].keptAsText && t.columns[column].present() == 0
}

// Close frees the spilled text.
func (t *Table) Close() { t.tape.Close() }
