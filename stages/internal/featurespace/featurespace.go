// Package featurespace turns a stage's feature columns into points that the float32 kernels can work on.
package featurespace

import (
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/novelty"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Limit is where coordinates are clipped, so that no sum of their squares overflows a float32.
const Limit = 1e15

// Mode says which changes of coordinates a method is indifferent to.
type Mode int

// The modes of a space.
const (
	// Distances lets the space be moved and scaled.
	Distances Mode = iota
	// Directions gives each point unit length, for the cosine metric. A zero row counts as missing.
	Directions
	// Verbatim keeps the numbers as they are.
	Verbatim
)

// View is a map that a stage applies to its features before it measures distances. encoding/json saves it.
type View interface {
	// Dims is the number of coordinates of the result.
	Dims() int
	// Skipped is how many of the leading coordinates, of a point that has so many, do not affect the result.
	Skipped(width int) int
	// NewMapper returns a function for one goroutine, whose result is valid until its next call.
	NewMapper() func(points kernel.Matrix) kernel.Matrix
}

// ViewLoader rebuilds a saved view of points that have that many coordinates.
type ViewLoader func(saved json.RawMessage, width int) (View, error)

// Space maps a row x to the point (x - Center) / Scale, which View and Unit may then reshape. A
// model embeds it, and so gets its Inputs and NewWatcher.
type Space struct {
	// Center keeps a small spread around a large offset from being lost in float32. Nil means zeros.
	Center []float64 `json:"center,omitempty"`
	// Scale is a power of two, so scaling is exact.
	Scale float64 `json:"scale"`
	// View is the saved form of view.
	View  json.RawMessage  `json:"view,omitempty"`
	Unit  bool             `json:"unit,omitempty"`
	Drift *novelty.Profile `json:"drift,omitempty"`

	inputs []stage.Field
	view   View
}

// Inputs are the feature columns.
func (s *Space) Inputs() []stage.Field { return s.inputs }

// Dims is the number of coordinates of a point.
func (s *Space) Dims() int {
	if s.view != nil {
		return s.view.Dims()
	}
	return Width(s.inputs)
}

// SkippedCoordinates is the number of leading values of a row that do not affect its point.
func (s *Space) SkippedCoordinates() int {
	if s.view == nil {
		return 0
	}
	return s.view.Skipped(Width(s.inputs))
}

// Width is the number of values that the fields hold for each row.
func Width(fields []stage.Field) int {
	width := 0
	for _, f := range fields {
		width += f.Values()
	}
	return width
}

// Restore gives a space read from JSON its inputs, and checks that the two agree. loadView is nil for a
// stage that never has a view.
func (s *Space) Restore(inputs []stage.Field, loadView ViewLoader) error {
	if s == nil || !s.fits(inputs) || s.View != nil && loadView == nil {
		return errors.New("its space does not match its input columns")
	}
	s.inputs = inputs
	if s.View == nil {
		return nil
	}
	var err error
	s.view, err = loadView(s.View, Width(inputs))
	return err
}

func (s *Space) fits(inputs []stage.Field) bool {
	width := Width(inputs)
	if width == 0 || slices.ContainsFunc(inputs, func(f stage.Field) bool { return !f.Kind.Numeric() }) {
		return false
	}
	centerFits := s.Center == nil || len(s.Center) == width
	return s.Scale > 0 && centerFits && s.Drift.Valid(len(inputs), width)
}

// NewWatcher implements stage.Watched.
func (s *Space) NewWatcher() stage.Watcher {
	widths := make([]int, len(s.inputs))
	for j, f := range s.inputs {
		widths[j] = f.Values()
	}
	reader := (&Space{Center: s.Center, Scale: s.Scale, Unit: s.Unit, inputs: s.inputs}).NewReader()
	var marked kernel.Matrix
	return s.Drift.NewWatcher(widths, func(in, _ stage.Block) kernel.Matrix {
		points, missing := reader.Read(in)
		if len(missing) == 0 {
			return points
		}
		marked.Resize(points.Rows, points.Cols)
		copy(marked.Data, points.Data)
		for _, i := range missing {
			marked.Row(i)[0] = float32(math.NaN())
		}
		return marked
	})
}

// WhyNull implements stage.NullExplainer, for the models that embed a space.
func (s *Space) WhyNull() string {
	switch {
	case s.Unit:
		return "they have a missing value, or only zeros, which have no direction under cosine"
	case slices.ContainsFunc(s.inputs, func(f stage.Field) bool { return f.Role == "" }):
		return "they have a missing value; run normalize first, which fills those"
	}
	return ""
}
