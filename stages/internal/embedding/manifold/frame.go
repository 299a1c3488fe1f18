package manifold

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/stages/internal/embedding"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/linalg"
)

// sample holds the rows of a fit in the whitened frame. The bulk's rows come first, then the remote groups'.
type sample struct {
	// dithered is recorded with the bulk's tied values spread out.
	recorded kernel.Matrix
	dithered kernel.Matrix
	// bulk is the number of rows before the remote ones, and remoteSizes the rows of each remote group.
	bulk        int
	remoteSizes []int
}

// fitFrame finds the map from a point to the hidden layer's inputs and to the linear coordinates.
func fitFrame(ctx context.Context, in Input, random *rand.Rand, threads int) (*embedding.Frame, *sample, error) {
	columns := make([]column, in.Points.Cols)
	byColumn := transposed(in.Points)
	err := parallel.Each(ctx, threads, len(columns), func(_, j int) { columns[j] = describe(widen(byColumn.Row(j))) })
	if err != nil {
		return nil, nil, err
	}
	frame := newClamp(columns, in.Remote)
	bulk := frame.Clamp(in.Points)
	rows := &sample{bulk: bulk.Rows}
	recorded := bulk
	for _, group := range in.Remote {
		recorded = stack(recorded, frame.Clamp(group))
		rows.remoteSizes = append(rows.remoteSizes, group.Rows)
	}

	var spreads []float64
	for _, c := range columns {
		spreads = append(spreads, c.deviation)
	}
	var basis *mat.Dense
	var dither kernel.Matrix
	err = parallel.Steps(threads, func() (err error) {
		basis = principalBasis(recorded, random)
		frame.LinearAxes, err = linearAxes(bulk, basis)
		return err
	}, func() (err error) {
		dither, err = ditherOf(ctx, bulk, spreads, threads)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	frame.Axes, err = whiten(ctx, bulk, noiseOf(dither, spreads), basis, threads)
	if err != nil {
		return nil, nil, err
	}

	rows.recorded = linalg.Project(recorded, frame.Axes)
	rows.dithered = linalg.Project(withNoise(recorded, transposed(dither), random), frame.Axes)
	return frame, rows, nil
}

// newClamp returns a frame without axes. Its bounds are the columns', widened to take in the remote groups.
func newClamp(columns []column, remote []kernel.Matrix) *embedding.Frame {
	frame := &embedding.Frame{}
	for j, c := range columns {
		for _, group := range remote {
			values := columnOf(group, j)
			c.low = min(c.low, slices.Min(values))
			c.high = max(c.high, slices.Max(values))
		}
		frame.Center = append(frame.Center, float32(c.mean))
		frame.Low = append(frame.Low, float32(c.low-c.mean))
		frame.High = append(frame.High, float32(c.high-c.mean))
	}
	return frame
}

// linearAxes returns the principal axes of the centred points within the basis. Along them the
// points have a total variance of 1.
func linearAxes(points kernel.Matrix, basis *mat.Dense) (*kernel.Matrix, error) {
	reduced := linalg.Widen(linalg.Project(points, linalg.Narrow(basis)))
	sumsOfSquares, rotation, err := principalAxes(kernel.TransposedProduct(reduced, reduced))
	if err != nil {
		return nil, err
	}
	variance := floats.Sum(sumsOfSquares) / float64(points.Rows)
	axes := product(rotation, basis)
	axes.Scale(1/cmp.Or(math.Sqrt(max(variance, 0)), 1), axes)
	narrow := linalg.Narrow(axes)
	return &narrow, nil
}

func stack(top, bottom kernel.Matrix) kernel.Matrix {
	if bottom.Rows == 0 {
		return top
	}
	return kernel.Matrix{Rows: top.Rows + bottom.Rows, Cols: top.Cols, Data: slices.Concat(top.Data, bottom.Data)}
}
