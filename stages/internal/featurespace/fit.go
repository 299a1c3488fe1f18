package featurespace

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/internal/radix"
	"github.com/elmpipe/elmpipe/stages/internal/novelty"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// sampleValues bounds the memory of a default sample of wide rows.
	sampleValues = 4 << 20
	// frameRows are enough for a rough centre and spread.
	frameRows = 255
	// Spreads within this power of two of 1 are left unscaled, which saves a copy of most input.
	comfortableExponent = 16
)

// Sample is a space, and the complete rows among those drawn to fit it.
type Sample struct {
	Space  *Space
	Points kernel.Matrix
	// Rows holds each point's row number in the input.
	Rows []int64

	block stage.Block
	drawn []int64
}

// SampleSize is the user's limit or else the stage's default, which shrinks for wide rows.
func SampleSize(in *stage.Input, byDefault int) int {
	if in.SampleLimit > 0 {
		return in.SampleLimit
	}
	return min(byDefault, max(sampleValues/Width(in.Features), 256))
}

// Fit draws size rows and fits a space to them. At least one of them is complete.
func Fit(in *stage.Input, size int, mode Mode) (*Sample, error) {
	block, drawn, err := in.Sample(in.Features, size)
	if err != nil {
		return nil, err
	}
	s := &Sample{Space: &Space{Scale: 1, Unit: mode == Directions, inputs: in.Features}, block: block, drawn: drawn}
	if mode != Verbatim {
		s.Space.fitFrame(block, mode == Distances)
	}
	s.project()
	if s.Points.Rows == 0 {
		return nil, s.whyEmpty()
	}
	return s, nil
}

// Partial reports whether the input has rows that were not drawn.
func (s *Sample) Partial(in *stage.Input) bool { return int64(len(s.drawn)) < in.Rows() }

// NeedsNote reports whether the user has yet to hear that the pipeline fits on a sample. Features with a hint
// come from the default embedding, which says so itself. A --sample that the user gave is always confirmed.
func (s *Sample) NeedsNote(in *stage.Input) bool {
	isEmbedded := slices.ContainsFunc(in.Features, func(f stage.Field) bool { return f.Hint != nil })
	return s.Partial(in) && (!isEmbedded || in.SampleLimit > 0)
}

// Announce tells the user, if the fit does not see every row.
func (s *Sample) Announce(in *stage.Input) {
	if s.NeedsNote(in) {
		in.Notef("fitting on a sample of %d of the %d rows (--sample changes it)", len(s.drawn), in.Rows())
	}
}

// Watch lets the space tell drift later, if it reads any of the user's own columns.
func (s *Sample) Watch(ctx context.Context, in *stage.Input) (err error) {
	readsOwn := slices.ContainsFunc(s.Space.inputs, func(f stage.Field) bool { return f.Role == "" })
	if readsOwn && s.Space.View == nil && !in.Unwatched {
		s.Space.Drift, err = novelty.Fit(ctx, s.block, s.Points, in.Seed)
	}
	return err
}

// Verbatim returns the same rows with their numbers as they were written, which is what a view takes.
func (s *Sample) Verbatim() *Sample {
	return s.in(&Space{Scale: 1, inputs: s.Space.inputs})
}

// WithView returns the same rows as seen through a view.
func (s *Sample) WithView(view View) (*Sample, error) {
	saved, err := json.Marshal(view)
	if err != nil {
		return nil, err
	}
	return s.in(&Space{Scale: 1, View: saved, Unit: s.Space.Unit, Drift: s.Space.Drift, inputs: s.Space.inputs, view: view}), nil
}

func (s *Sample) in(space *Space) *Sample {
	moved := &Sample{Space: space, block: s.block, drawn: s.drawn}
	moved.project()
	return moved
}

// Add appends a row that was not drawn. Its point is in the sample's space.
func (s *Sample) Add(row int64, point []float32) {
	s.Points.Data = append(s.Points.Data, point...)
	s.Points.Rows++
	s.Rows = append(s.Rows, row)
}

func (s *Sample) project() {
	s.Points, s.Rows = s.Space.NewReader().ReadComplete(s.block)
	s.Points.Data = slices.Clip(s.Points.Data) // it may share the block's memory, which Add must not write to
	for i, at := range s.Rows {
		s.Rows[i] = s.drawn[at]
	}
}

func (s *Sample) whyEmpty() error {
	for j, f := range s.Space.inputs {
		present := false
		for i := range s.block.Rows * f.Values() {
			present = present || !stage.Missing(s.block.Columns[j].At(i))
		}
		if !present {
			return fmt.Errorf("column %q is missing in all %d rows looked at; leave it out of the fit with --exclude, or run normalize first", f.Name, s.block.Rows)
		}
	}
	return fmt.Errorf("each of the %d rows looked at has a missing value or, under cosine, is all zero; run normalize first, which fills missing values", s.block.Rows)
}

// fitFrame picks a centre and a scale in round binary numbers, which leave everyday values exact.
func (s *Space) fitFrame(block stage.Block, mayCenter bool) {
	var centers []float64
	widest := 0.0
	for j, f := range s.inputs {
		for c := range f.Values() {
			middle, spread := middleAndSpread(block.Columns[j], block.Rows, f.Values(), c)
			switch {
			case !mayCenter:
				spread = max(spread, math.Abs(middle))
				middle = 0
			case spread > 0:
				_, exponent := math.Frexp(spread)
				step := math.Ldexp(1, min(exponent+4, 1023))
				middle = math.Round(middle/step) * step
			}
			centers = append(centers, middle)
			widest = max(widest, spread)
		}
	}
	if slices.ContainsFunc(centers, func(c float64) bool { return c != 0 }) {
		s.Center = centers
	}
	if _, exponent := math.Frexp(widest); max(exponent, -exponent) > comfortableExponent {
		s.Scale = math.Ldexp(1, min(max(exponent, -1000), 1000))
	}
}

// middleAndSpread looks at coordinate c of a column, and ignores a few wild values.
func middleAndSpread(column stage.Column, rows, width, c int) (middle, spread float64) {
	values := make([]float64, 0, frameRows)
	taken := min(rows, frameRows)
	for i := range taken {
		if v := column.At(i*rows/taken*width + c); !stage.Missing(v) {
			values = append(values, v)
		}
	}
	n := len(values)
	if n == 0 {
		return 0, 0
	}
	radix.Sort(values)
	spread = values[n-1-n/10]/2 - values[n/10]/2
	if spread == 0 {
		spread = values[n-1]/2 - values[0]/2
	}
	return values[n/2], spread
}
