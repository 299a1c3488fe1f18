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
	minima  []float32
	unused  []int32
	passing []int32
	keys    []uint64
	ranked  []Ranked
}

// Smallest returns the k least values, rising. None may be negative or NaN. Equal ones are taken from index
// first on, wrapping around. The result is valid until the next call.
func (s *Selector) Smallest(values []float32, first, k int) []Ranked {
	shortlist := s.shortlist(values, k)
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

// shortlist returns the indices of at least k values, among which are the k least.
func (s *Selector) shortlist(values []float32, k int) []int32 {
	// The kernel finds the least value of each run quickly, and most runs can then be passed over.
	const runsPerValue = 3
	runLength := kernel.Panel * max(len(values)/(kernel.Panel*runsPerValue*k), 1)
	runs := len(values) / runLength
	s.minima = slices.Grow(s.minima[:0], runs)[:runs]
	s.unused = slices.Grow(s.unused[:0], runs)[:runs]
	kernel.Minima(values, runLength, s.unused, s.minima)

	// The k runs with the least minima hold k values that are no larger than the last of those.
	limit := uint32(math.MaxUint32)
	if runs >= k {
		s.keys = s.keys[:0]
		for run, least := range s.minima {
			s.keys = append(s.keys, uint64(math.Float32bits(least))<<32|uint64(run))
		}
		partition(s.keys, k)
		limit = uint32(s.keys[k-1] >> 32)
	}

	s.passing = slices.Grow(s.passing[:0], len(values))[:len(values)]
	count := 0
	for run, least := range s.minima {
		if math.Float32bits(least) <= limit {
			count += listWithin(s.passing[count:], values[run*runLength:][:runLength], run*runLength, limit)
		}
	}
	count += listWithin(s.passing[count:], values[runs*runLength:], runs*runLength, limit)
	return s.passing[:count]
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
