package kernel

import (
	"math"
	"sync"
)

// Op is a sum over the coordinates of two vectors, taken in their order.
type Op int

// The sums that Pairwise and Nearest can take.
const (
	Dot              Op = iota // Σ aᵢbᵢ
	SquaredEuclidean           // Σ (aᵢ - bᵢ)²
	Manhattan                  // Σ |aᵢ - bᵢ|
)

var infinity = float32(math.Inf(1))

// Pairwise sets dst[i*targets.Stride()+j] to op of row i and target j. The
// padding of each row repeats the last target's value.
func Pairwise(op Op, dst []float32, rows Matrix, targets *Packed) {
	if rows.Rows == 0 {
		return
	}
	stride := targets.Stride()
	require(targets.fits(rows) && len(dst) >= rows.Rows*stride)
	targets.eachCacheBlock(func(first, width int, panels []float32) {
		active.sums[op](dst[first:], stride, rows.Data, rows.Rows, rows.Cols, panels, width)
	})
}

func (p *Packed) fits(rows Matrix) bool {
	return rows.Cols == p.depth && len(rows.Data) >= rows.Rows*rows.Cols
}

// nearestScratch holds the distances of a few rows at a time. It is small enough to stay in the
// first-level cache between being written and being searched.
type nearestScratch struct {
	sums  [4096]float32
	index [4096 / Panel]int32
	least [4096 / Panel]float32
}

var nearestScratches = sync.Pool{New: func() any { return new(nearestScratch) }}

// Nearest finds, for each row, the first target with the least op. A row of
// NaN gets target 0 and an infinite distance.
func Nearest(op Op, rows Matrix, targets *Packed, index []int32, distance []float32) {
	if rows.Rows == 0 {
		return
	}
	require(targets.fits(rows))
	s := nearestScratches.Get().(*nearestScratch)
	defer nearestScratches.Put(s)
	targets.eachCacheBlock(func(first, width int, panels []float32) {
		step := len(s.sums) / width &^ 3 // whole tiles of four rows
		for from := 0; from < rows.Rows; from += step {
			to := min(from+step, rows.Rows)
			active.sums[op](s.sums[:], width, rows.Data[from*rows.Cols:], to-from, rows.Cols, panels, width)
			if first == 0 {
				active.minima(s.sums[:], width, index[from:to], distance[from:to])
				continue
			}

			// A later block of targets wins only where it is strictly nearer.
			active.minima(s.sums[:], width, s.index[:to-from], s.least[:])
			for i, least := range s.least[:to-from] {
				if least < distance[from+i] {
					index[from+i] = int32(first) + s.index[i]
					distance[from+i] = least
				}
			}
		}
	})
}

// sumsLoop computes an Op between count rows and width packed targets, all of depth coordinates.
// The results for row i start at dst[i*stride].
type sumsLoop func(dst []float32, stride int, rows []float32, count, depth int, panels []float32, width int)

// halfPanel is the number of targets that the Go twins take at once, since the compiler can keep
// that many sums in registers.
type halfPanel = [Panel / 2]float32

// sumsGo makes a sumsLoop of a function that compares one row with half a panel.
func sumsGo(sum func(dst *halfPanel, row, lanes []float32)) sumsLoop {
	return func(dst []float32, stride int, rows []float32, count, depth int, panels []float32, width int) {
		for i := range count {
			for j := 0; j < width; j += Panel / 2 {
				row := rows[i*depth:][:depth]
				lanes := panels[j/Panel*Panel*depth+j%Panel:]
				sum((*halfPanel)(dst[i*stride+j:]), row, lanes)
			}
		}
	}
}

// dots, squares and absolutes each compare one row with half a panel, whose coordinate i starts at
// lanes[i*Panel]. The sums are separate variables because Go does not keep an array in registers.
func dots(dst *halfPanel, row, lanes []float32) {
	var a, b, c, d, e, f, g, h float32
	for i, v := range row {
		t := (*halfPanel)(lanes[i*Panel:])
		a += float32(v * t[0])
		b += float32(v * t[1])
		c += float32(v * t[2])
		d += float32(v * t[3])
		e += float32(v * t[4])
		f += float32(v * t[5])
		g += float32(v * t[6])
		h += float32(v * t[7])
	}
	*dst = halfPanel{a, b, c, d, e, f, g, h}
}

func squares(dst *halfPanel, row, lanes []float32) {
	var a, b, c, d, e, f, g, h float32
	for i, v := range row {
		t := (*halfPanel)(lanes[i*Panel:])
		a += square(t[0] - v)
		b += square(t[1] - v)
		c += square(t[2] - v)
		d += square(t[3] - v)
		e += square(t[4] - v)
		f += square(t[5] - v)
		g += square(t[6] - v)
		h += square(t[7] - v)
	}
	*dst = halfPanel{a, b, c, d, e, f, g, h}
}

func absolutes(dst *halfPanel, row, lanes []float32) {
	var a, b, c, d, e, f, g, h float32
	for i, v := range row {
		t := (*halfPanel)(lanes[i*Panel:])
		a += abs(t[0] - v)
		b += abs(t[1] - v)
		c += abs(t[2] - v)
		d += abs(t[3] - v)
		e += abs(t[4] - v)
		f += abs(t[5] - v)
		g += abs(t[6] - v)
		h += abs(t[7] - v)
	}
	*dst = halfPanel{a, b, c, d, e, f, g, h}
}

func square(v float32) float32 { return float32(v * v) }
func abs(v float32) float32    { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// minimaGo finds the first least value in each of len(index) rows.
func minimaGo(x []float32, width int, index []int32, least []float32) {
	for i := range index {
		where := 0
		best := infinity
		for j, v := range x[i*width:][:width] {
			if v < best {
				where = j
				best = v
			}
		}
		index[i] = int32(where)
		least[i] = best
	}
}
