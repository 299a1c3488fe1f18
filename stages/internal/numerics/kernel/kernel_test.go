package kernel

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func TestPairwiseAndNearestAgreeWithGonum(t *testing.T) {
	exact := map[Op]func(a, b []float64) float64{
		Dot:              floats.Dot,
		SquaredEuclidean: func(a, b []float64) float64 { return math.Pow(floats.Distance(a, b, 2), 2) },
		Manhattan:        func(a, b []float64) float64 { return floats.Distance(a, b, 1) },
	}
	b := newBench()
	eachShape(func(rows, dims, count int) {
		x := b.matrix(rows, dims)
		targets := b.matrix(count, dims)
		packed := Pack(targets)
		dst := NewMatrix(rows, packed.Stride())
		alone := make([]float32, packed.Stride())
		index := make([]int32, rows)
		distance := make([]float32, rows)
		for op, want := range exact {
			Pairwise(op, dst.Data, x, packed)
			Nearest(op, x, packed, index, distance)
			for i := range rows {
				row := dst.Row(i)
				for j, got := range row {
					near(t, "a sum", float64(got), want(widen(x.Row(i)), widen(targets.Row(min(j, count-1)))), 1e-4)
				}
				if least := slices.Min(row); distance[i] != least || int(index[i]) != slices.Index(row, least) {
					t.Fatalf("nearest is %d at %v among %v", index[i], distance[i], row)
				}
				Pairwise(op, alone, x.Slice(i, i+1), packed)
				if !slices.Equal(alone, row) {
					t.Fatalf("row %d alone gives other sums than in its block", i)
				}
			}
		}
	})
}

func TestTheFirstOfEqualTargetsIsNearest(t *testing.T) {
	index := make([]int32, 1)
	distance := make([]float32, 1)
	for _, places := range [][]int{{3, 4}, {7, 8}, {9, 16}, {15, 17}, {40, 600}, {600, 699}} {
		targets := NewMatrix(700, 1)
		targets.Data[places[0]] = 5
		targets.Data[places[1]] = 5
		Nearest(Manhattan, Matrix{Rows: 1, Cols: 1, Data: []float32{4}}, Pack(targets), index, distance)
		if int(index[0]) != places[0] || distance[0] != 1 {
			t.Errorf("of %v, got %d at %v", places, index[0], distance[0])
		}
	}
}

func TestExpAndSigmoidKeepTheirPromisedError(t *testing.T) {
	for v := float32(-39.85); v < 88; v += 0.0037 {
		s := []float32{v}
		want := math.Exp(float64(v))
		Sigmoid(s)
		near(t, "exp over the true value", float64(exp(v))/want, 1, 1e-7*(3+math.Abs(float64(v))))
		near(t, "sigmoid", float64(s[0]), want/(1+want), 2e-7)
	}
	if exp(0) != 1 {
		t.Errorf("exp(0) is %v", exp(0))
	}
	for _, v := range []float32{-39.86, -1e30, -infinity, float32(math.NaN())} {
		if exp(v) != 0 {
			t.Errorf("exp(%v) is %v", v, exp(v))
		}
	}
}

func TestSoftminIsExactFarFromEveryNode(t *testing.T) {
	x := Matrix{Rows: 1, Cols: 32, Data: slices.Repeat([]float32{1e6}, 32)}
	scale := slices.Repeat([]float32{1}, 32)
	x.Data[4] = 1000
	x.Data[21] = 2002
	scale[21] = 0.5
	Softmin(x, scale)
	want := make([]float64, 32)
	want[4] = math.E / (1 + math.E)
	want[21] = 1 / (1 + math.E)
	if !floats.EqualApprox(widen(x.Data), want, 1e-6) {
		t.Errorf("got %v", x.Data)
	}
}

func TestSwapCostsByHand(t *testing.T) {
	// Rows at 0, 1, 10 and 14, medoids at 0 and 10, and a candidate at 14.
	distances := NewMatrix(4, Panel)
	for o, d := range []float32{14, 13, 4, 0} {
		distances.Row(o)[0] = d
	}
	var gain [Panel]float32
	loss := make([]float32, 2*Panel)
	SwapCosts(&gain, loss, distances.Data, []int32{0, 0, 1, 1}, []float32{0, 1, 0, 4}, []float32{10, 9, 10, 14})
	first := gain[0] + loss[0]
	second := gain[0] + loss[Panel]
	if first != 14 || second != 0 {
		t.Errorf("the swaps cost %v and %v, want 14 and 0", first, second)
	}
}

func TestTransposedProductAgreesWithGonum(t *testing.T) {
	b := newBench()
	eachShape(func(rows, dims, cols int) {
		left := b.dense(rows, dims)
		for _, right := range []*mat.Dense{left, b.dense(rows, cols)} {
			var want mat.Dense
			want.Mul(left.T(), right)
			if !mat.EqualApprox(TransposedProduct(left, right), &want, 1e-11) {
				t.Fatalf("wrong product of %d rows, %d by %d", rows, dims, cols)
			}
		}
	})
}

func TestMomentsAgreeWithGonum(t *testing.T) {
	const (
		rows  = 500
		dims  = 11
		block = 200
	)
	b := newBench()
	x := b.matrix(rows, dims)
	weights := b.values(rows, 1)
	for i, w := range weights {
		weights[i] = max(w, 0)
	}
	m := NewMoments(b.values(dims, 1), true)
	for i, view := range Widen(x, block) {
		m.Add(&view, weights[i*block:])
	}
	dense := mat.NewDense(rows, dims, widen(x.Data))
	w := widen(weights)
	total := floats.Sum(w)
	near(t, "the weight", m.Weight(), total, 1e-12)
	for i := range dims {
		near(t, "a mean", m.Mean(i), stat.Mean(mat.Col(nil, i, dense), w), 1e-12)
		for j := range dims {
			unbiased := stat.Covariance(mat.Col(nil, i, dense), mat.Col(nil, j, dense), w)
			near(t, "a covariance", m.Covariance(i, j), unbiased*(total-1)/total, 1e-12)
		}
	}
}

func TestMatrixValid(t *testing.T) {
	if !NewMatrix(2, 3).Valid() {
		t.Error("a new matrix is not valid")
	}
	overflowing := Matrix{Rows: math.MaxInt/2 + 2, Cols: 4, Data: make([]float32, 4)}
	for _, m := range []Matrix{{}, {Rows: -1, Cols: -1, Data: []float32{0}}, {Rows: 1, Cols: 2, Data: make([]float32, 3)}, overflowing} {
		if m.Valid() {
			t.Errorf("%v is valid", m)
		}
	}
}

func TestWithinSeesEveryPlace(t *testing.T) {
	x := newBench().values(2*Panel+5, 1)
	for i := range x {
		for _, v := range []float32{float32(math.NaN()), -infinity, 101, -101, -100} {
			x[i] = v
			if Within(x, 100) != (v == -100) {
				t.Fatalf("wrong answer with %v at %d", v, i)
			}
		}
	}
}

func TestThinningKeepsEveryGroupOfRowsThatComeInTurns(t *testing.T) {
	for _, most := range []int{300, 400, 800} {
		for _, groups := range []int{2, 3, 4} {
			x := NewMatrix(1200, 1)
			for i := range x.Data {
				x.Data[i] = float32(i % groups)
			}
			counts := make([]int, groups)
			for _, group := range x.Thinned(most).Data {
				counts[int(group)]++
			}
			if 2*groups*slices.Min(counts) < most {
				t.Errorf("%d rows fall into the groups as %v", most, counts)
			}
		}
	}
}
