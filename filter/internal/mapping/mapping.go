// Package mapping runs a sequence of models over Arrow batches, on all threads. Fitting and applying share it,
// which is why they give the same labels.
package mapping

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/filter/internal/pick"
	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/internal/sequence"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// blockRows are few enough for a batch of a few thousand rows to keep several threads busy.
	blockRows = 1024
	// pieceValues bounds the numbers that are appended at once, to 32 MiB of vectors. The input's batch size cannot do
	// that, since a model may turn a narrow row into thousands of values.
	pieceValues = 1 << 23
)

// Options say what a Mapper does beyond running its sequence.
type Options struct {
	// Kept holds the places of the outputs that become columns. The others never leave a core's cache.
	Kept    []int
	Threads int
	// Respell spells later rows' values as the fit's categories are. WasText names the inputs that were text in the fit.
	Respell bool
	WasText []string
}

// Observer is shown what one link of the sequence read and made. No two calls for one worker overlap.
type Observer func(worker, link int, in, out stage.Block)

// Mapper maps one batch at a time.
type Mapper struct {
	Options
	sequence *sequence.Sequence
	// size is the number of rows in a block.
	size    int
	workers []*worker
	// observe is that of the current batch, or nil.
	observe Observer
	rows    int64
	// nullRows counts, for each link, the rows that got no result.
	nullRows []atomic.Int64
}

// New returns a Mapper whose batches have a column for each of the sequence's inputs.
func New(s *sequence.Sequence, o Options) *Mapper {
	size := columns.RowsWithin(columns.BlockValues, slices.Concat(s.Inputs(), s.Outputs()), blockRows)
	return &Mapper{Options: o, sequence: s.Abridged(o.Kept), size: size, workers: make([]*worker, o.Threads), nullRows: make([]atomic.Int64, len(s.Links))}
}

// Inputs are the columns that Map takes.
func (m *Mapper) Inputs() []stage.Field { return m.sequence.Inputs() }

// Outputs are the columns that Map returns.
func (m *Mapper) Outputs() []stage.Field {
	fields := make([]stage.Field, len(m.Kept))
	for j, place := range m.Kept {
		fields[j] = m.sequence.Outputs()[place]
	}
	return fields
}

// PieceRows is the most rows that a batch should have.
func (m *Mapper) PieceRows() int { return columns.RowsWithin(pieceValues, m.Outputs(), math.MaxInt32) }

// Map returns a batch that the caller releases. observe may be nil. A batch that fails spoils no later one.
func (m *Mapper) Map(ctx context.Context, in columns.Batch, observe Observer) (columns.Batch, error) {
	m.observe = observe
	var outputs []*columns.Output
	for _, f := range m.Outputs() {
		outputs = append(outputs, columns.NewOutput(f, in.Rows))
	}
	var failures []error
	if len(m.sequence.Links) > 0 {
		failures = make([]error, (in.Rows+m.size-1)/m.size)
	}
	err := parallel.Each(ctx, m.Threads, len(failures), func(w, block int) {
		from := block * m.size
		failures[block] = m.worker(w).mapSpan(in.Span(from, min(from+m.size, in.Rows)), outputs)
	})

	out := columns.Batch{Rows: in.Rows, Start: in.Start}
	for _, output := range outputs {
		out.Arrays = append(out.Arrays, output.Finish())
	}
	// The earliest row's error is told, so that the message does not depend on the threads.
	if err := cmp.Or(cmp.Or(failures...), err); err != nil {
		out.Release()
		return columns.Batch{}, err
	}
	m.rows += int64(in.Rows)
	return out, nil
}

// Reset forgets the counts of the batches so far.
func (m *Mapper) Reset() {
	m.rows = 0
	clear(m.nullRows)
}

// ReportNulls says how many rows got no result from the first link that left any without. That is a warning if
// the link reads the user's columns. Otherwise it is only a note, since the stage that did read them has warned already.
func (m *Mapper) ReportNulls(log stage.Log) {
	for i, link := range m.sequence.Links {
		nullRows := m.nullRows[i].Load()
		if nullRows == 0 {
			continue
		}
		say := log.Notef
		why := "they have no " + pick.List(link.Inputs)
		if slices.ContainsFunc(link.Inputs, func(f stage.Field) bool { return f.Role == "" }) {
			say = log.Warnf
			why = "they have a missing value"
		}
		if explainer, ok := link.Model.(stage.NullExplainer); ok {
			why = cmp.Or(explainer.WhyNull(), why)
		}
		say("%d of %d rows get null in %s, since %s", nullRows, m.rows, pick.List(sequence.New(link).Outputs()), why)
		return
	}
}
