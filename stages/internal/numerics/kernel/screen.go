package kernel

import (
	"slices"
	"sync"
)

// A screen spares most of the work of comparing wide rows with many targets. Products of 16-bit integers
// give a lower bound on every squared distance (see rounded), and only the pairs whose bound is low enough
// to matter are measured, with the roundings of Pairwise. So the screen changes no result, and a
// processor that lacks its loops simply measures every pair.

const (
	// Narrower rows are measured as fast as they are screened, and the bounds of wider ones are too loose.
	minScreenDepth = 48
	maxScreenDepth = 1 << 16
	// screenRows is the number of rows screened at once: whole tiles and panels, that stay in the cache.
	screenRows = 96
	// pairCost is how many distances Pairwise takes in the time of one shortlisted pair.
	pairCost = 4
)

// screenLoops is one implementation of the screen's inner loops. Lengths are multiples of Panel.
type screenLoops struct {
	// subtract sets dst to x - origin, and square to the sum of its squares, in any order.
	subtract func(dst, x, origin []float32, square *float32)
	// round writes x × factor as int16, two to each value of dst.
	round func(dst, x []float32, factor float32)
	// integerDots takes the dot products of such vectors, and writes the bits of an int32 for each.
	integerDots sumsLoop
	// lowerBounds turns a matrix of those products into bounds, in place. None is negative.
	lowerBounds func(x, rowSteps, rowSquares, targetSteps, targetSquares []float32)
	// shortlist lists the row and the column of each bound that is not above its row's limit.
	shortlist func(rows, targets []int32, bounds []float32, width int, limits []float32, count *int)
	// pairSquares sets dst[i] to the squared distance from row rows[i] of x to row targets[i] of y, for up
	// to a panel of pairs. It leaves out the last depth mod 8 coordinates. scratch holds a panel of vectors.
	pairSquares func(dst, x, y []float32, depth int, rows, targets []int32, scratch []float32)
}

// screen is the implementation that this processor runs fastest, or nil if it has none.
var screen = append(supportedScreens(), nil)[0]

func screenable(op Op, depth int) bool {
	return screen != nil && op == SquaredEuclidean && depth >= minScreenDepth && depth <= maxScreenDepth
}

// Targets is a set of vectors, laid out both to be screened and to be measured.
type Targets struct {
	packed Packed
	// origin is nil if the targets are not screened, and the fields after it are then unused.
	origin  []float32
	vectors Matrix
	rounded rounded
	words   Packed
}

func (t *Targets) reset(vectors Matrix, origin []float32) {
	t.packed.Reset(vectors)
	t.origin = origin
	if origin == nil {
		return
	}
	t.vectors.Resize(vectors.Rows, vectors.Cols)
	copy(t.vectors.Data, vectors.Data)
	t.rounded.reset(vectors, origin)
	t.rounded.padToPanels()
	t.words.Reset(t.rounded.words)
}

func (t *Targets) replace(j int, vector []float32) {
	t.packed.replace(j, vector)
	if t.origin == nil {
		return
	}
	copy(t.vectors.Row(j), vector)
	t.rounded.set(j, vector, t.origin)
	t.words.replace(j, t.rounded.words.Row(j))
}

// Stride is the number of targets, rounded up to a multiple of Panel.
func (t *Targets) Stride() int { return t.packed.Stride() }

// lowerBounds is Pairwise, but gives a lower bound in place of each squared distance.
func (t *Targets) lowerBounds(dst []float32, rows rounded) {
	words := rows.words
	require(t.words.fits(words) && len(dst) >= words.Rows*t.Stride())
	t.words.eachCacheBlock(func(first, width int, panels []float32) {
		screen.integerDots(dst[first:], t.Stride(), words.Data, words.Rows, words.Cols, panels, width)
	})
	screen.lowerBounds(dst, rows.steps, rows.squares, t.rounded.steps, t.rounded.squares)
}

// screener is the scratch memory of one goroutine's screening.
type screener struct {
	rounded rounded
	bounds  Matrix
	limits  [screenRows]float32
	// favorites holds each row's targets of least and next least bound, and favoriteSums its distances to them.
	favorites    [2][screenRows]int32
	favoriteSums [2][screenRows]float32
	// Pair i is row rows[i] and target targets[i], and count is the number of shortlisted pairs.
	rows, targets []int32
	count         int
	// within holds the targets of one panel of pairs.
	within [Panel]int32
	// sums holds the pairs' squared distances, and differences is the scratch memory of pairSquares.
	sums, differences []float32
}

var screeners = sync.Pool{New: func() any { return new(screener) }}

// reserve makes room for that many pairs.
func (s *screener) reserve(pairs int) {
	s.rows = slices.Grow(s.rows[:0], pairs)[:pairs]
	s.targets = slices.Grow(s.targets[:0], pairs)[:pairs]
}

// tighten replaces each bound that is not above its row's entry of s.limits by the squared distance.
func (s *screener) tighten(bounds []float32, x Matrix, t *Targets) {
	stride := t.Stride()
	bounds = bounds[:x.Rows*stride]
	s.reserve(len(bounds))
	screen.shortlist(s.rows, s.targets, bounds, stride, s.limits[:x.Rows], &s.count)
	if s.count*pairCost > len(bounds) {
		Pairwise(SquaredEuclidean, bounds, x, &t.packed)
		return
	}
	for i, sum := range s.measure(x, t.vectors, s.rows[:s.count], s.targets[:s.count]) {
		bounds[int(s.rows[i])*stride+int(s.targets[i])] = sum
	}
}

// measure returns the squared distance from row rows[i] of x to row targets[i] of y, for each i. As in
// Pairwise, a target in the padding stands for the last one. The result is valid until the next call.
func (s *screener) measure(x, y Matrix, rows, targets []int32) []float32 {
	s.sums = resized(s.sums, roundUp(len(rows), Panel))
	s.differences = resized(s.differences, Panel*x.Cols)
	within := &s.within
	for from := 0; from < len(rows); from += Panel {
		to := min(from+Panel, len(rows))
		for i, target := range targets[from:to] {
			within[i] = min(target, int32(y.Rows-1))
		}
		screen.pairSquares(s.sums[from:], x.Data, y.Data, x.Cols, rows[from:to], within[:], s.differences)
		for j := x.Cols &^ 7; j < x.Cols; j++ {
			for i, row := range rows[from:to] {
				s.sums[from+i] += square(y.Row(int(within[i]))[j] - x.Row(int(row))[j])
			}
		}
	}
	return s.sums[:len(rows)]
}
