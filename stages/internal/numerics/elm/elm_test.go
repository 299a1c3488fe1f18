package elm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/linalg"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
)

func gram(random *rand.Rand, rows, cols int) *mat.Dense {
	x := mat.NewDense(rows, cols, nil)
	x.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, x)
	return kernel.TransposedProduct(x, x)
}

func TestSmoothestSolvesTheEigenproblem(t *testing.T) {
	const size = 40
	for _, rank := range []int{size, 7} {
		random := rand.New(rand.NewPCG(1, 0))
		a := gram(random, 2*size, size)
		b := gram(random, rank, size)
		gamma, vectors, err := Smoothest(a, b, 10)
		if err != nil || len(gamma) != rank || !slices.IsSorted(gamma) {
			t.Fatalf("rank %d: γ = %v, error %v", rank, gamma, err)
		}
		for c, g := range gamma[:min(rank, 10)] {
			var av, bv, residual mat.VecDense
			av.MulVec(a, vectors.ColView(c))
			bv.MulVec(b, vectors.ColView(c))
			residual.AddScaledVec(&av, -g, &bv)
			if residual.Norm(2) > 1e-9*av.Norm(2) {
				t.Errorf("rank %d: vector %d has the residual %g", rank, c, residual.Norm(2))
			}
			if length := mat.Dot(vectors.ColView(c), &bv); math.Abs(length-1) > 1e-9 {
				t.Errorf("rank %d: vector %d has vᵀBv = %g", rank, c, length)
			}
		}
	}
}

func TestSmoothestTakesTheSmallest(t *testing.T) {
	diagonal := func(values ...float64) *mat.Dense { return mat.DenseCopyOf(mat.NewDiagDense(len(values), values)) }
	gamma, _, err := Smoothest(diagonal(9, 1, 16, 4), diagonal(1, 4, 0, 1), 2)
	if err != nil || !slices.Equal(gamma, []float64{0.25, 4, 9}) {
		t.Errorf("γ = %v, error %v", gamma, err)
	}
}

func TestRoughnessSumsOverEachEdgeOnce(t *testing.T) {
	points := kernel.Matrix{Rows: 3, Cols: 1, Data: []float32{0, 1, 3}}
	nearest, err := neighbors.Find(t.Context(), points, 1, 1)
	if err != nil {
		t.Fatal(err)
	}
	g := NewGraph(nearest)
	want := []neighbors.Edge{{A: 0, B: 1, Length: 1}, {A: 2, B: 1, Length: 2}}
	if !slices.Equal(g.Edges, want) {
		t.Fatalf("got %v, want %v", g.Edges, want)
	}
	g.Weights = []float64{5, 7}
	if got := g.Roughness(linalg.Widen(points)).At(0, 0); got != 5*1+7*4 {
		t.Errorf("roughness %g", got)
	}
}
