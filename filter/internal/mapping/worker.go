package mapping

import (
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// worker holds what one goroutine of a Mapper needs.
type worker struct {
	*Mapper
	reader  *columns.Reader
	mapRows stage.Mapper
	// spellers has an entry for each input, which is nil unless it holds categories.
	spellers []*columns.Speller
	// scratch is the memory of the outputs that cannot be made in their Arrow column.
	scratch stage.Block
	out     []stage.Column
}

func (m *Mapper) worker(number int) *worker {
	if m.workers[number] != nil {
		return m.workers[number]
	}
	s := m.sequence
	w := &worker{Mapper: m, reader: columns.NewReader(s.Inputs())}
	w.mapRows = s.NewObservedMapper(func(link int, in, out stage.Block) {
		m.nullRows[link].Add(countNulls(out))
		if m.observe != nil {
			m.observe(number, link, in, out)
		}
	})
	w.spellers = make([]*columns.Speller, len(s.Inputs()))
	for j, f := range s.Inputs() {
		if !m.Respell || f.Kind != stage.Text {
			continue
		}
		if categories := s.Categories(j); len(categories) > 0 {
			w.spellers[j] = columns.NewSpeller(f.Name, categories, slices.Contains(m.WasText, f.Name))
		}
	}
	m.workers[number] = w
	return w
}

// countNulls goes by the first value of each row.
func countNulls(out stage.Block) (nulls int64) {
	first := out.Columns[0]
	width := max(len(first.Float32)/out.Rows, 1)
	for row := range out.Rows {
		if math.IsNaN(first.At(row * width)) {
			nulls++
		}
	}
	return nulls
}

func (w *worker) mapSpan(span columns.Span, outputs []*columns.Output) error {
	in, err := w.reader.Read(span)
	if err != nil {
		return err
	}
	for j, speller := range w.spellers {
		if speller == nil {
			continue
		}
		if err := speller.Respell(&in.Columns[j], span.Arrays[j].DataType(), in.Start); err != nil {
			return err
		}
	}

	w.scratch.Resize(w.sequence.Outputs(), in.Rows)
	w.out = append(w.out[:0], w.scratch.Columns...)
	for j, place := range w.Kept {
		w.out[place] = outputs[j].Span(span.From, span.To, w.out[place].Float64)
	}
	if err := w.mapRows(in, stage.Block{Start: in.Start, Rows: in.Rows, Columns: w.out}); err != nil {
		return err
	}
	for j, place := range w.Kept {
		outputs[j].Store(span.From, w.out[place])
	}
	return nil
}
