// Package embedding is the saved form of an embedding: the Network that maps a row, the View that a clusterer
// takes of the result, and both as SQL. A saved model must keep its labels, so nothing here may change a
// bit of any result. It imports none of the code that fits them, which is free to change.
//
// With d inputs, m nodes and c coordinates, mapping a row costs O(m·(d+c)).
package embedding

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/linalg"
)

// tileRows of activations stay in the first-level cache, so H never exists whole.
const tileRows = 24

// PartSpacing is the distance between two consecutive parts along the part coordinate. It outweighs
// the other coordinates, whose spread is near 1.
const PartSpacing = 4

// Network maps a point through its frame, hidden layer and output weights.
type Network struct {
	Frame  *Frame `json:"frame,omitempty"`
	Hidden Layer  `json:"hidden"`
	// Output has a row of weights for each coordinate. Without it the activations are the embedding.
	Output *kernel.Matrix `json:"output,omitempty"`
	// Parts is how many of Output's last rows score the parts, which are the regions that no cluster may span.
	// Together they give one coordinate: the number of the best-scoring part, times PartSpacing.
	Parts int `json:"groups,omitempty"`
	// Linear is how many of the frame's linear coordinates come last.
	Linear int `json:"linear,omitempty"`
}

// Valid reports whether a network read from a file can map points of that many dimensions.
func (n *Network) Valid(dims int) bool {
	linearDims := dims
	if n.Frame != nil {
		if !n.Frame.valid(dims) {
			return false
		}
		dims = n.Frame.Axes.Rows
		linearDims = n.Frame.linearAxes().Rows
	}
	if !n.Hidden.valid(dims) || n.Linear < 0 || n.Linear > linearDims {
		return false
	}
	if n.Output == nil {
		return n.Parts == 0
	}
	return n.Output.Valid() && n.Output.Cols == n.Hidden.Nodes.Rows && n.Parts >= 0 && n.Parts <= n.Output.Rows
}

// SetOutput takes weights with a row for each node and a column for each coordinate.
func (n *Network) SetOutput(weights mat.Matrix) {
	output := linalg.Narrow(weights.T())
	n.Output = &output
}

// Width is the number of coordinates of the embedding.
func (n *Network) Width() int {
	return n.plainOutputs() + min(n.Parts, 1) + n.Linear
}

// plainOutputs is the number of outputs that are coordinates as they stand.
func (n *Network) plainOutputs() int {
	if n.Output == nil {
		return n.Hidden.Nodes.Rows
	}
	return n.Output.Rows - n.Parts
}

// NewEmbedder returns a function, for one goroutine, that writes each point's embedding to dst. To save
// work, it may write zeros for the first skipped coordinates.
func (n *Network) NewEmbedder(skipped int) func(dst, points kernel.Matrix) {
	frame := n.Frame.newMapper()
	firstLinear := n.Width() - n.Linear
	if n.Output == nil {
		skipped = 0
	}
	skipped = min(skipped, firstLinear)
	throughLayers := func(_, _ kernel.Matrix) {}
	if skipped < firstLinear {
		throughLayers = n.newLayers(skipped)
	}
	return func(dst, points kernel.Matrix) {
		for from := 0; from < points.Rows; from += tileRows {
			to := min(from+tileRows, points.Rows)
			inputs, linear := frame(points.Slice(from, to))
			tile := dst.Slice(from, to)
			throughLayers(tile, inputs)
			for i := range tile.Rows {
				clear(tile.Row(i)[:skipped])
				copy(tile.Row(i)[firstLinear:], linear.Row(i))
			}
		}
	}
}

// newLayers returns a function that writes the coordinates that come from the hidden layer, after the first skipped.
func (n *Network) newLayers(skipped int) func(dst, inputs kernel.Matrix) {
	activator := n.Hidden.newActivator()
	outputLayer := n.newOutputLayer(skipped)
	plain := n.plainOutputs()
	return func(dst, inputs kernel.Matrix) {
		outputs := outputLayer(activator.activate(inputs))
		for i := range outputs.Rows {
			row := dst.Row(i)
			copied := copy(row[skipped:plain], outputs.Row(i))
			if n.Parts > 0 {
				row[plain] = float32(PartSpacing * firstLargest(outputs.Row(i)[copied:][:n.Parts]))
			}
		}
	}
}

// firstLargest returns the index of the largest score, or of the first among equals. It keeps that score as
// its bits, since Go chooses between integers without a branch, and a branch here would often be mispredicted.
func firstLargest(scores []float32) int {
	best := 0
	largest := math.Float32bits(scores[0])
	for i, score := range scores {
		bits := math.Float32bits(score)
		if score > math.Float32frombits(largest) {
			best = i
			largest = bits
		}
	}
	return best
}

// newOutputLayer returns a function from padded activations to the padded outputs after the first skipped.
func (n *Network) newOutputLayer(skipped int) func(kernel.Matrix) kernel.Matrix {
	if n.Output == nil {
		return func(h kernel.Matrix) kernel.Matrix { return h }
	}
	panels := (n.Output.Cols + kernel.Panel - 1) / kernel.Panel
	padded := kernel.NewMatrix(n.Output.Rows-skipped, panels*kernel.Panel)
	for c := range padded.Rows {
		copy(padded.Row(c), n.Output.Row(skipped+c))
	}
	return linalg.NewProduct(padded)
}
