package kernel

import "math"

const (
	// roundedLength is the length to which a vector is scaled before it is rounded. Each coordinate then
	// fits an int16 and, by the Cauchy-Schwarz inequality, each sum of products an int32.
	roundedLength = 32_000
	// Below tinySquare a squared length may have lost digits to underflow, and above hugeSquare a sum of
	// a few may overflow.
	tinySquare = 1e-24
	hugeSquare = 1e37
)

// rounded holds vectors as 16-bit integers, whose products take half the time of float32 ones.
//
// A vector u, taken from a common origin, is stored as q = round(u/s) with the step s = ‖u‖/roundedLength.
// For u and another vector v, stored as p with the step t, the kernel's squared distance is at least
//
//	(1 - slack)·(‖u‖² + ‖v‖²) - 2·s·t·(q·p).
type rounded struct {
	// words has a row for each vector. Each value is no float, but the bits of two coordinates, so that
	// they can be packed and tiled as floats are.
	words Matrix
	// steps holds each vector's s, and squares its (1 - slack)·‖u‖².
	steps, squares []float32
	// share is 1 - slack.
	share float32

	// centered is scratch memory for one vector, and square for its squared length.
	centered []float32
	square   float32
}

// slack covers every error of the bound, as a share of ‖u‖² + ‖v‖², for vectors of that many coordinates.
func slack(depth int) float64 {
	// Rounding moves each coordinate by at most half a step, and so a vector by this share of its length.
	moved := 0.51 * math.Sqrt(float64(depth)) / roundedLength
	// A float32 sum errs by at most 2⁻²⁴ of itself for each term. That counts once for the squared lengths,
	// and twice for the distance, which is at most twice their sum. The rest is for the single operations.
	summed := float64(4*depth+64) * 0x1p-24
	return 2*moved + moved*moved + summed
}

// reset rounds the rows of x, reusing the memory.
func (r *rounded) reset(x Matrix, origin []float32) {
	r.centered = resized(r.centered, roundUp(x.Cols, Panel))
	clear(r.centered)
	r.words.Resize(x.Rows, len(r.centered)/2)
	r.steps = resized(r.steps, x.Rows)
	r.squares = resized(r.squares, x.Rows)
	r.share = float32(1 - slack(x.Cols))
	for i := range x.Rows {
		r.set(i, x.Row(i), origin)
	}
}

// set rounds row as vector i.
func (r *rounded) set(i int, row, origin []float32) {
	whole := len(row) / Panel * Panel
	screen.subtract(r.centered, row[:whole], origin[:whole], &r.square)
	for j := whole; j < len(row); j++ {
		r.centered[j] = row[j] - origin[j]
		r.square += square(r.centered[j])
	}

	if r.square < hugeSquare {
		r.steps[i] = float32(math.Sqrt(float64(r.square+tinySquare))) / roundedLength
		r.squares[i] = r.share*r.square - tinySquare
		screen.round(r.words.Row(i), r.centered, 1/r.steps[i])
	} else {
		// All bounds of a huge or NaN vector are 0, so each of its pairs is measured.
		r.steps[i] = 0
		r.squares[i] = -infinity
	}
}

// slice returns the vectors in [from, to), sharing their memory.
func (r *rounded) slice(from, to int) rounded {
	return rounded{words: r.words.Slice(from, to), steps: r.steps[from:to], squares: r.squares[from:to]}
}

// padToPanels fills the last panel with bounds of +∞, which no finite limit admits.
func (r *rounded) padToPanels() {
	for len(r.steps)%Panel != 0 {
		r.steps = append(r.steps, 0)
		r.squares = append(r.squares, infinity)
	}
}

// roughMean returns a point amid the rows of x. The bounds hold for any origin, but are tightest near it.
func roughMean(x Matrix) []float32 {
	const enoughRows = 32
	count := min(x.Rows, enoughRows)
	mean := make([]float32, x.Cols)
	share := 1 / float32(count)
	for i := range count {
		for j, v := range x.Row(i * x.Rows / count) {
			mean[j] += share * v
		}
	}
	return mean
}
