package embedding

import (
	"math"
	"slices"
	"testing"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
)

func twoNodes() *Network {
	return &Network{
		Frame: &Frame{
			Center: []float32{10, 0}, Low: []float32{-1, -1}, High: []float32{1, 1},
			Axes: kernel.Matrix{Rows: 1, Cols: 2, Data: []float32{2, 1}},
		},
		Hidden: Layer{Nodes: kernel.Matrix{Rows: 2, Cols: 1, Data: []float32{0, 3}}, Sharpness: []float32{1, 0.5}},
		Output: &kernel.Matrix{Rows: 1, Cols: 2, Data: []float32{-1, 1}},
		Linear: 1,
	}
}

func TestNetworkFollowsItsFormula(t *testing.T) {
	got := kernel.NewMatrix(2, 2)
	twoNodes().NewEmbedder(0)(got, kernel.Matrix{Rows: 2, Cols: 2, Data: []float32{10.5, 0, 1e9, -7}})
	first := math.Exp(-1)
	second := math.Exp(-2) // both points are framed to 1, the second by clamping
	for i := range got.Rows {
		if row := got.Row(i); math.Abs(float64(row[0])-(second-first)/(first+second)) > 1e-6 || row[1] != 1 {
			t.Errorf("row %d is %v", i, row)
		}
	}
}

func TestOnlySkippedCoordinatesBecomeZero(t *testing.T) {
	n := twoNodes()
	n.Output = &kernel.Matrix{Rows: 4, Cols: 2, Data: []float32{-1, 1, 2, 3, 0, 1, 1, 0}}
	n.Parts = 2
	point := kernel.Matrix{Rows: 1, Cols: 2, Data: []float32{10.5, 0}}
	whole := kernel.NewMatrix(1, n.Width())
	n.NewEmbedder(0)(whole, point)
	for skipped := range n.Width() + 1 {
		got := kernel.Matrix{Rows: 1, Cols: n.Width(), Data: slices.Repeat([]float32{7}, n.Width())}
		n.NewEmbedder(skipped)(got, point)
		want := slices.Clone(whole.Data)
		clear(want[:min(skipped, n.Width()-n.Linear)])
		if slices.Contains(whole.Data, 0) || !slices.Equal(got.Data, want) {
			t.Errorf("skipping %d of %v gives %v", skipped, whole.Data, got.Data)
		}
	}
}

func TestMismatchedNetworkIsInvalid(t *testing.T) {
	if !twoNodes().Valid(2) || twoNodes().Valid(3) {
		t.Error("the network takes two dimensions, and no other number")
	}
	for name, damage := range map[string]func(*Network){
		"bounds":    func(n *Network) { n.Frame.Low = nil },
		"no frame":  func(n *Network) { n.Frame = nil },
		"sharpness": func(n *Network) { n.Hidden.Sharpness = []float32{1} },
		"output": func(n *Network) {
			n.Output.Rows = 2
			n.Output.Cols = 1
		},
		"linear": func(n *Network) { n.Linear = 2 },
	} {
		n := twoNodes()
		damage(n)
		if n.Valid(2) {
			t.Errorf("%s: still valid", name)
		}
	}
}
