package featurespace

import (
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Reader turns blocks into points, for one goroutine. Its results are read-only, and valid until
// its next call.
type Reader struct {
	space    *Space
	view     func(kernel.Matrix) kernel.Matrix
	gathered kernel.Matrix
	unit     kernel.Matrix
	compact  kernel.Matrix
	widened  []float64
	missing  []int
	rows     []int64
}

// NewReader returns a Reader.
func (s *Space) NewReader() *Reader {
	r := &Reader{space: s}
	if s.view != nil {
		r.view = s.view.NewMapper()
	}
	return r
}

// Read returns a point for each row, and in rising order the rows with a missing value, whose
// points are finite but mean nothing.
func (r *Reader) Read(b stage.Block) (points kernel.Matrix, missing []int) {
	r.missing = r.missing[:0]
	points = r.gather(b)
	if r.view != nil {
		points = r.view(points)
	}
	if r.space.Unit {
		points = r.scaleToUnit(points)
	}
	slices.Sort(r.missing)
	return points, slices.Compact(r.missing)
}

// ReadComplete returns only the rows that have no missing value, and their numbers, counted from
// the block's Start.
func (r *Reader) ReadComplete(b stage.Block) (points kernel.Matrix, rows []int64) {
	points, missing := r.Read(b)
	r.rows = slices.Grow(r.rows[:0], b.Rows)
	for i := range b.Rows {
		if len(missing) > 0 && missing[0] == i {
			missing = missing[1:]
		} else {
			r.rows = append(r.rows, b.Start+int64(i))
		}
	}
	if len(r.rows) == b.Rows {
		return points, r.rows
	}
	r.compact.Resize(len(r.rows), points.Cols)
	for i, row := range r.rows {
		copy(r.compact.Row(i), points.Row(int(row-b.Start)))
	}
	return r.compact, r.rows
}

func (r *Reader) gather(b stage.Block) kernel.Matrix {
	s := r.space
	if values := b.Columns[0].Float32; len(b.Columns) == 1 && values != nil &&
		s.Center == nil && s.Scale == 1 && kernel.Within(values, Limit) {
		return kernel.Matrix{Rows: b.Rows, Cols: s.inputs[0].Width, Data: values}
	}
	r.gathered.Resize(b.Rows, Width(s.inputs))
	at := 0
	for j, column := range b.Columns {
		width := s.inputs[j].Values()
		center := 0.0
		if s.Center != nil {
			center = s.Center[at]
		}
		if column.Float32 != nil {
			gatherColumn(r, column.Float32, at, width)
		} else if width > 1 || !kernel.Standardize(r.gathered.Data[at:], r.gathered.Cols, column.Float64, center, 1/s.Scale, Limit) {
			gatherColumn(r, column.Float64, at, width)
		}
		at += width
	}
	return r.gathered
}

// gatherColumn fills the coordinates from at on.
func gatherColumn[T float32 | float64](r *Reader, values []T, at, width int) {
	factor := 1 / r.space.Scale
	stride := r.gathered.Cols
	center := r.space.Center
	for i := range r.gathered.Rows {
		point := r.gathered.Data[i*stride+at:][:width]
		for c, raw := range values[i*width:][:width] {
			v := float64(raw)
			if center != nil {
				v -= center[at+c]
			}
			v *= factor
			if !(math.Abs(v) <= Limit) {
				v = math.Copysign(Limit, v)
				if stage.Missing(float64(raw)) {
					v = 0
					r.missing = append(r.missing, i)
				}
			}
			point[c] = float32(v) + 0 // no -0, as in kernel.Standardize
		}
	}
}
