package kernel

//go:generate go run -C generator . -pkg kernel -out ../avx2_amd64.s -stubs ../avx2_amd64.go
//go:generate go run -C generator ./neon -out ../neon_arm64.s -stubs ../neon_arm64.go

// loops is one implementation of the inner loops. The assembly checks no
// bounds, so the exported functions do that before they call it.
type loops struct {
	sums            [3]sumsLoop // by Op
	minima          func(x []float32, width int, index []int32, least []float32)
	columnMinima    func(x []float32, count int, index []int32, least []float32)
	sigmoid, sqrt   func(x []float32)
	softmin         func(x []float32, count int, scale []float32)
	largest         func(x []float32) uint32
	standardize     func(dst []float32, stride int, x []float64, center, factor float64) uint32
	clamp           func(dst, x, center, low, high []float32)
	scaleColumns    func(dst []float32, dstStride int, x []float32, stride, count int, weights []float32)
	addByLabel      func(totals []float64, x []float32, width int, labels []int32)
	swapCosts       func(gain, loss, distances []float32, nearest []int32, first, second []float32)
	triangularNorms func(dst, panels, mean, factor, scratch []float32)
	diagonalNorms   func(dst, panels, mean, factor []float32)
	posterior       func(x, offset, least, total []float32)
	deviations      func(plain, weighted, first, second, centre []float64, x, weights []float32, rows []int32)
	productTile     func(dst, a, b []float64, aStride, bStride, depth int)
}

// twins are the plain Go loops.
var twins = loops{
	sums:            [3]sumsLoop{Dot: sumsGo(dots), SquaredEuclidean: sumsGo(squares), Manhattan: sumsGo(absolutes)},
	minima:          minimaGo,
	columnMinima:    columnMinimaGo,
	sigmoid:         sigmoidGo,
	sqrt:            sqrtGo,
	softmin:         softminGo,
	largest:         largestGo,
	standardize:     standardizeGo,
	clamp:           clampGo,
	scaleColumns:    scaleColumnsGo,
	addByLabel:      addByLabelGo,
	swapCosts:       swapCostsGo,
	triangularNorms: triangularNormsGo,
	diagonalNorms:   diagonalNormsGo,
	posterior:       posteriorGo,
	deviations:      deviationsGo,
	productTile:     productTileGo,
}

// active is the implementation that this processor runs fastest.
var active = fastest()

// vectorMin is the minimum as the VMINPS instruction takes it: unlike min, it gives b if either is NaN.
func vectorMin(a, b float32) float32 {
	if a < b {
		return a
	}
	return b
}

// vectorMax is the maximum as VMAXPS takes it.
func vectorMax(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// require panics on a caller's mistake that would take the assembly out of bounds. It checks only
// shapes, so a user's data cannot trigger it.
func require(shapesAgree bool) {
	if !shapesAgree {
		panic("kernel: the shapes of the arguments do not agree")
	}
}
