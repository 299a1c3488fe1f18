package neighbors

import (
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
)

// Ranked is one of the least values, and its index.
type Ranked struct {
	Index int32
	Value float32
}

// Selector finds the least of many values, for one goroutine. Its loops avoid branches, since whether one distance is
// below another cannot be predicted.
type Selector struct {
	// minima holds the least value of each column, when the values are laid out as a matrix.
	minima, coarse   []float32
	columns, passing []int32
	keys             []uint64
	ranked           []Ranked
}

// Smallest returns the k least values, rising. None may be negative or NaN. Equal ones are taken from index
// first on, wrapping around. The result is valid until the next call.
func (s *Selector) Smallest(values []float32, first, k int) []Ranked {
	s.findMinima(values, k)
	return s.rank(values, s.within(values, s.bound(s.minima, k)), first, k)
}

// smallestBounded is Smallest for values that are only lower bounds, until tighten has made those at some indices exact.
func (s *Selector) smallestBounded(values []float32, first, k int, tighten func(indices []int32)) []Ranked {
	// With a spare value or two, the limit seldom falls between the k-th value and its bound.
	const spare = 2
	s.findMinima(values, k)
	limit := s.bound(s.minima, k+spare)
	for {
		shortlist := s.within(values, limit)
		tighten(shortlist)
		ranked := s.rank(values, shortlist, first, k)
		last := math.Float32bits(ranked[k-1].Value)
		if last <= limit {
			return ranked
		}
		limit = last
	}
}

// rank returns the k least of the shortlisted values.
func (s *Selector) rank(values []float32, shortlist []int32, first, k int) []Ranked {
	// A key has a value's bits in its high half, and its turn in the low half. Keys then sort as the values do.
	s.keys = s.keys[:0]
	for _, i := range shortlist {
		s.keys = append(s.keys, uint64(math.Float32bits(values[i]))<<32|uint64(uint32(int(i)-first)))
	}
	if len(s.keys) > 2*k {
		partition(s.keys, k)
		s.keys = s.keys[:k]
	}
	insertionSort(s.keys)

	s.ranked = s.ranked[:0]
	for _, key := range s.keys[:k] {
		s.ranked = append(s.ranked, Ranked{Index: int32(key) + int32(first), Value: math.Float32frombits(uint32(key >> 32))})
	}
	return s.ranked
}

// findMinima lays the values out as a matrix. The kernel finds the least of each column quickly, and a search for
// the k least can then pass over most columns.
func (s *Selector) findMinima(values []float32, k int) {
	depth := max(int(math.Sqrt(float64(len(values)/k))), 1)
	width := len(values) / depth / kernel.Panel * kernel.Panel
	s.minima = s.columnMinima(s.minima, values, width)
}

// within returns the indices of the values whose bits are not above limit. No value may have fallen since findMinima.
func (s *Selector) within(values []float32, limit uint32) []int32 {
	width := len(s.minima)
	s.columns = slices.Grow(s.columns[:0], width)[:width]
	s.passing = slices.Grow(s.passing[:0], len(values))[:len(values)]
	passing := s.passing
	whole := 0
	if width > 0 {
		whole = len(values) / width * width
	}
	count := listWithin(passing, values[whole:], whole, limit)
	for _, column := range s.columns[:listWithin(s.columns, s.minima, 0, limit)] {
		for i := int(column); i < whole; i += width {
			passing[count] = int32(i)
			count += oneIf(math.Float32bits(values[i]) <= limit)
		}
	}
	return passing[:count]
}

// bound returns the bits of a number that at least k of the values do not exceed, and not many more.
func (s *Selector) bound(values []float32, k int) uint32 {
	if len(values) < k {
		return math.MaxUint32
	}
	// The k-th least of the minima of any columns will do, and few are quick to search.
	const columnsPerValue = 2
	if width := (columnsPerValue*k/kernel.Panel + 1) * kernel.Panel; len(values) >= 2*width {
		s.coarse = s.columnMinima(s.coarse, values, width)
		values = s.coarse
	}
	s.keys = s.keys[:0]
	for i, value := range values {
		s.keys = append(s.keys, uint64(math.Float32bits(value))<<32|uint64(i))
	}
	partition(s.keys, k)
	return uint32(s.keys[k-1] >> 32)
}

func (s *Selector) columnMinima(dst, values []float32, width int) []float32 {
	dst = slices.Grow(dst[:0], width)[:width]
	s.columns = slices.Grow(s.columns[:0], width)[:width]
	kernel.ColumnMinima(values, s.columns, dst)
	return dst
}

// listWithin writes the indices, counted from start, of the values whose bits are not above limit. It returns their count.
func listWithin(dst []int32, values []float32, start int, limit uint32) (count int) {
	for i, value := range values {
		dst[count] = int32(start + i)
		count += oneIf(math.Float32bits(value) <= limit)
	}
	return count
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// partition is quickselect on distinct keys: it moves the k-th least to keys[k-1], and the lesser ones before it.
func partition(keys []uint64, k int) {
	for len(keys) > 1 {
		last := len(keys) - 1
		keys[last/2], keys[last] = keys[last], keys[last/2]
		pivot := keys[last]
		below := 0
		for i, key := range keys[:last] {
			keys[i] = keys[below]
			keys[below] = key
			below += oneIf(key < pivot)
		}
		keys[below], keys[last] = keys[last], keys[below]
		switch {
		case below == k-1:
			return
		case below >= k:
			keys = keys[:below]
		default:
			keys = keys[below+1:]
			k -= below + 1
		}
	}
}

// insertionSort beats slices.Sort on the few dozen keys of a usual search.
func insertionSort(keys []uint64) {
	const mostKeys = 96
	if len(keys) > mostKeys {
		slices.Sort(keys)
		return
	}
	for end, key := range keys {
		at := end
		for ; at > 0 && keys[at-1] > key; at-- {
			keys[at] = keys[at-1]
		}
		keys[at] = key
	}
}
