package manifold

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/blobs"
)

func TestEachGroupIsAPartAndAFreeCut(t *testing.T) {
	x, _ := blobs.Make(1, 4, 20, 100, 100, 100, 100)
	_, hint, err := Fit(t.Context(), Input{Points: x}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if hint.Groups != 4 || hint.Parts != 4 {
		t.Errorf("four blobs have the structure %+v", hint.Structure)
	}
	if hint.Gamma[2] > 1e-5 || hint.Gamma[3] < 1e-2 {
		t.Errorf("four blobs have the spectrum %v", hint.Gamma[:5])
	}
}

func TestAWildValueIsClampedAndARareFlagIsKept(t *testing.T) {
	ratings := slices.Repeat([]float64{1, 2, 3, 4, 5}, 100)
	ratings[0] = 1e6
	if c := describe(ratings); c.low != -1 || c.high != 7 {
		t.Errorf("ratings: %+v", c)
	}
	if c := describe(append(make([]float64, 500), 1)); c.high < 1 || c.deviation < 0.04 {
		t.Errorf("flag: %+v", c)
	}
}

func TestAStepReachesAQuarterAsManyRowsAsThoseThatShareTheValue(t *testing.T) {
	var exact []float64
	for value := range 100 {
		exact = append(exact, float64(1+value))
	}
	fill := append(make([]float64, 60), exact...)
	for name, c := range map[string]struct {
		values []float64
		want   float64
	}{
		"a count":           {slices.Repeat([]float64{0, 1, 2, 3}, 50), 1},
		"past rare values":  {append(slices.Repeat([]float64{0, 10}, 100), 1, 9), 10},
		"a small spike":     {append(make([]float64, 8), exact...), 2},
		"a small fill":      {fill[48:], 2 * stat.PopStdDev(fill[48:], nil)},
		"a fill":            {fill, 2 * stat.PopStdDev(fill, nil)},
		"beside a rare one": {append(make([]float64, 400), 1), 0.1},
	} {
		if steps, commonest := findSteps(c.values); math.Abs(steps[0]-c.want) > 1e-9 || commonest != 0 {
			t.Errorf("%s: the step of 0 is %g, want %g; the commonest value is %g", name, steps[0], c.want, commonest)
		}
	}
}

func TestOnlyAStepThatThreeColumnsShareIsSparedTheDither(t *testing.T) {
	for copies, want := range map[int]float32{1: 0.5, 2: 0.5, 3: 0} {
		x, _ := blobs.Make(1, 4, 0, 300)
		for i := range x.Rows {
			for j := range copies {
				x.Row(i)[j] = float32(i % 2)
			}
		}
		dither, _ := ditherOf(t.Context(), x, []float64{1, 1, 1, 1}, 2)
		dither = transposed(dither)
		if got := dither.Row(0); got[0] != want || got[3] != 0 {
			t.Errorf("with %d equal flags, a row's dither is %v", copies, got)
		}
	}
}

func TestALoneNodeIsNoWiderThanItsNeighborsAllow(t *testing.T) {
	x := kernel.NewMatrix(21, 1)
	for i := range x.Data {
		x.Data[i] = float32(i)
	}
	x.Data[20] = 1e4
	layer, err := placeNodes(t.Context(), x, Options{Nodes: 21, Threads: 1}, rand.New(rand.NewPCG(1, 0)))
	if err != nil {
		t.Fatal(err)
	}
	if widest := slices.Min(layer.Sharpness); widest < steepness/(14*14.0) {
		t.Errorf("the widest node has sharpness %g", widest)
	}
}

func BenchmarkFit(b *testing.B) {
	x, _ := blobs.Make(1, 16, 10, slices.Repeat([]int{300}, 10)...)
	for b.Loop() {
		if _, _, err := Fit(b.Context(), Input{Points: x}, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkEmbed(b *testing.B) {
	x, _ := blobs.Make(1, 16, 10, slices.Repeat([]int{300}, 10)...)
	network, _, err := Fit(b.Context(), Input{Points: x}, Options{})
	if err != nil {
		b.Fatal(err)
	}
	embed := network.NewEmbedder(0)
	embedded := kernel.NewMatrix(x.Rows, network.Width())
	for b.Loop() {
		embed(embedded, x)
	}
}
