// Package radix sorts numbers several times as fast as a comparison sort, whose branches are mispredicted half the time.
// A fit sorts a sample of every column more than once, which on a wide table would be most of its work.
package radix

import (
	"math"
	"slices"
)

const (
	// Fewer values do not repay the counting.
	minValues = 200
	// The passes look at the leading bytes only: the sign, the exponent and six decimal digits.
	digits = 4
)

type float interface{ float32 | float64 }

// Sort sorts values, none of which is NaN, in ascending order.
func Sort[T float](values []T) {
	if len(values) < minValues {
		slices.Sort(values)
		return
	}
	var counts [digits][256]int
	for _, v := range values {
		key := keyOf(v)
		counts[0][byte(key)]++
		counts[1][byte(key>>8)]++
		counts[2][byte(key>>16)]++
		counts[3][byte(key>>24)]++
	}

	// An even number of passes ends in values.
	from := values
	to := make([]T, len(values))
	for digit := range digits {
		deal(to, from, &counts[digit], 8*uint(digit))
		from, to = to, from
	}
	sortRuns(values)
}

// keyOf returns the leading bits of v, changed so that they sort as the numbers do.
func keyOf[T float](v T) uint32 {
	bits := uint32(math.Float64bits(float64(v)) >> 32)
	return bits ^ (uint32(int32(bits)>>31) | 1<<31)
}

// deal is a stable counting sort by the byte of the key at shift.
func deal[T float](to, from []T, counts *[256]int, shift uint) {
	next := 0
	for b, count := range counts {
		counts[b] = next
		next += count
	}
	for _, v := range from {
		b := byte(keyOf(v) >> (shift & 31))
		to[counts[b]] = v
		counts[b]++
	}
}

// sortRuns sorts each run of values with the same key, if it is out of order.
func sortRuns[T float](values []T) {
	for i := 1; i < len(values); i++ {
		if values[i] >= values[i-1] {
			continue
		}
		key := keyOf(values[i])
		first := i
		for first > 0 && keyOf(values[first-1]) == key {
			first--
		}
		for i+1 < len(values) && keyOf(values[i+1]) == key {
			i++
		}
		slices.Sort(values[first : i+1])
	}
}

// Sorted returns a sorted copy.
func Sorted(values []float64) []float64 {
	sorted := slices.Clone(values)
	Sort(sorted)
	return sorted
}
