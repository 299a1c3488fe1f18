// Command workloads calls each kernel once on a small input, and prints the calls' names.
// integration/measure/bench/arm.py counts the instructions of each call in an emulator's trace.
package main

import (
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
)

const (
	rows    = 96
	dims    = 16
	centres = 64
)

var random = rand.New(rand.NewPCG(1, 2))

func main() {
	debug.SetGCPercent(-1) // the collector would lengthen the trace

	distances()
	activations()
	gaussians()
	conversions()
}

func call(name string, run func()) {
	fmt.Println(name)
	begin()
	run()
	end()
}

// begin marks the start of a call in the trace.
//
//go:noinline
func begin() {}

// end marks the end of a call.
//
//go:noinline
func end() {}

func values[T float32 | float64](n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(random.Float64())
	}
	return x
}

func matrix(rows, cols int) kernel.Matrix {
	return kernel.Matrix{Rows: rows, Cols: cols, Data: values[float32](rows * cols)}
}

func distances() {
	x := matrix(rows, dims)
	targets := kernel.Pack(matrix(centres, dims))
	dst := make([]float32, rows*centres)
	nearest := make([]int32, rows)
	first := make([]float32, rows)
	call("Pairwise/dot", func() { kernel.Pairwise(kernel.Dot, dst, x, targets) })
	call("Pairwise/euclidean", func() { kernel.Pairwise(kernel.SquaredEuclidean, dst, x, targets) })
	call("Pairwise/manhattan", func() { kernel.Pairwise(kernel.Manhattan, dst, x, targets) })
	call("Nearest/euclidean", func() { kernel.Nearest(kernel.SquaredEuclidean, x, targets, nearest, first) })
	packed := kernel.Pack(x)
	call("NearestOfFew", func() { kernel.NearestOfFew(kernel.SquaredEuclidean, packed, x.Slice(0, 6), nearest, first) })

	gain := new([kernel.Panel]float32)
	loss := make([]float32, centres*kernel.Panel)
	second := values[float32](rows)
	call("SwapCosts", func() { kernel.SwapCosts(gain, loss, dst, nearest, first, second) })

	totals := make([]float64, centres*dims)
	call("AddByLabel", func() { kernel.AddByLabel(totals, x, nearest) })
}

func activations() {
	const nodes = 256
	x := matrix(8, nodes)
	scale := values[float32](nodes)
	call("Sqrt", func() { kernel.Sqrt(x.Data) })
	call("Sigmoid", func() { kernel.Sigmoid(x.Data) })
	call("Softmin", func() { kernel.Softmin(x, scale) })
}

func gaussians() {
	const components = 8
	x := matrix(rows, dims)
	packed := kernel.Pack(x)
	norms := matrix(components, rows)
	full := kernel.NewWhitener(x.Row(0), matrix(dims, dims))
	diagonal := kernel.NewWhitener(x.Row(0), matrix(1, dims))
	call("SquaredNorms/full", func() { full.SquaredNorms(norms.Row(0), packed) })
	call("SquaredNorms/diagonal", func() { diagonal.SquaredNorms(norms.Row(1), packed) })

	offsets := values[float32](components)
	least := make([]float32, rows)
	total := make([]float32, rows)
	call("Posterior", func() { kernel.Posterior(norms, offsets, least, total) })

	moments := kernel.NewMoments(x.Row(0), true)
	widened := kernel.Widen(x, rows)
	weights := values[float32](rows)
	call("Moments", func() { moments.Add(&widened[0], weights) })

	hidden := mat.NewDense(4*rows, 40, values[float64](4*rows*40))
	call("TransposedProduct", func() { kernel.TransposedProduct(hidden, hidden) })
}

func conversions() {
	const width = 256
	column := values[float64](1024)
	features := kernel.NewMatrix(len(column), dims)
	call("Standardize", func() { kernel.Standardize(features.Data, dims, column, 0.5, 2, 100) })
	call("Within", func() { kernel.Within(features.Data[:len(column)], 100) })

	x := matrix(8, width)
	dst := kernel.NewMatrix(x.Rows, width)
	low := make([]float32, width)
	high := slices.Repeat([]float32{1}, width)
	call("Clamp", func() { kernel.Clamp(dst.Row(0), x.Row(0), x.Row(1), low, high) })
	call("ScaleColumns", func() { kernel.ScaleColumns(dst, 0, x, 0, high) })
}
