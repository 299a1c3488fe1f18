package profile

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/elmpipe/elmpipe/internal/radix"
)

// sample is a stratified sample of a stream of values, in bounded memory. It keeps one value at random
// from each run of stride values, so that neither sorted nor periodic input biases it. The stride
// starts at 1, and doubles whenever the sample is full.
type sample struct {
	kept   []float64 // its capacity is the limit, and is even
	seen   int64     // the number of values in the stream so far
	stride int64     // a power of two
	next   int64     // the index in the stream of the next value to keep
	random *rand.PCG
	// held are the values of a weighted stream, which is not sampled unless they outnumber the limit.
	held []weighted
}

type weighted struct{ value, weight float64 }

func newSample(limit int, seed, stream uint64) sample {
	return sample{kept: make([]float64, 0, limit+limit%2), stride: 1, random: rand.NewPCG(seed, stream)}
}

// addWeighted adds each value as often as its weight says, or once if weights is nil.
func (s *sample) addWeighted(values []float64, weights []int64) {
	if weights == nil {
		s.add(values)
		return
	}
	for i, v := range values {
		s.held = append(s.held, weighted{v, float64(weights[i])})
	}
	if s.seen > 0 || len(s.held) > cap(s.kept) {
		for _, w := range s.held {
			s.addRun(int64(w.weight), func(int64) float64 { return w.value })
		}
		s.held = nil
	}
}

// count is the number of values in the stream.
func (s *sample) count() int64 {
	count := s.seen
	for _, w := range s.held {
		count += int64(w.weight)
	}
	return count
}

func (s *sample) add(values []float64) {
	s.addRun(int64(len(values)), func(i int64) float64 { return values[i] })
}

// addRun adds length values, and looks only at those that it keeps.
func (s *sample) addRun(length int64, value func(i int64) float64) {
	for s.next < s.seen+length {
		if len(s.kept) == cap(s.kept) {
			s.halve()
		} else {
			s.kept = append(s.kept, value(s.next-s.seen))
		}

		runStart := int64(len(s.kept)) * s.stride
		offset := int64(s.random.Uint64()) & (s.stride - 1)
		// After a halving, the draw must not land among values that have gone by.
		s.next = max(s.seen, runStart+offset)
	}
	s.seen += length
}

// halve keeps one at random of each two neighbouring values, and doubles the stride.
func (s *sample) halve() {
	for i := range len(s.kept) / 2 {
		s.kept[i] = s.kept[2*i+int(s.random.Uint64()&1)]
	}
	s.kept = s.kept[:len(s.kept)/2]
	s.stride *= 2
}

// exact reports whether the sample still holds every value.
func (s *sample) exact() bool { return s.stride == 1 }

// distribution sorts the sample, and weighs each value by the rows that it stands for.
func (s *sample) distribution() distribution {
	if s.held != nil {
		return weightedDistribution(s.held)
	}
	radix.Sort(s.kept)
	d := make(distribution, 0, len(s.kept))
	for i, v := range s.kept {
		if i+1 == len(s.kept) || s.kept[i+1] != v {
			upTo := float64(i+1) * float64(s.seen) / float64(len(s.kept))
			d = append(d, step{value: v, upTo: upTo})
		}
	}
	return d
}

// weightedDistribution sorts the values.
func weightedDistribution(values []weighted) (d distribution) {
	slices.SortFunc(values, func(a, b weighted) int { return cmp.Compare(a.value, b.value) })
	upTo := 0.0
	for i, w := range values {
		upTo += w.weight
		if i+1 == len(values) || values[i+1].value != w.value {
			d = append(d, step{value: w.value, upTo: upTo})
		}
	}
	return d
}

// distribution is an empirical cumulative distribution: a step for each distinct value, in rising order.
type distribution []step

type step struct {
	value float64
	upTo  float64 // the rows with this value or a lower one
}

// before counts the rows below step i, which may be one past the end.
func (d distribution) before(i int) float64 {
	if i == 0 {
		return 0
	}
	return d[i-1].upTo
}

func (d distribution) rows() float64 { return d.before(len(d)) }

// weight counts the rows that have step i's value.
func (d distribution) weight(i int) float64 { return d[i].upTo - d.before(i) }

// median returns the middle value, or the mean of the two middle ones. d must not be empty.
func (d distribution) median() float64 {
	half := d.rows() / 2
	i := sort.Search(len(d), func(i int) bool { return d[i].upTo >= half })
	if d[i].upTo == half {
		return d[i].value/2 + d[i+1].value/2 // their sum could overflow
	}
	return d[i].value
}

// mode returns the lowest of the commonest values, and its rows.
func (d distribution) mode() (value, rows float64) {
	const rounding = 1e-3 // a sample's weights are not whole numbers, so equal ones may differ a little
	for i := range d {
		if d.weight(i) > rows+rounding {
			value = d[i].value
			rows = d.weight(i)
		}
	}
	return value, rows
}

// mergeAll returns the distribution of all the parts' rows together, by merging as merge sort does.
func mergeAll(parts []distribution) distribution {
	if len(parts) == 1 {
		return parts[0]
	}
	a := mergeAll(parts[:len(parts)/2])
	b := mergeAll(parts[len(parts)/2:])

	both := make(distribution, 0, len(a)+len(b))
	var i, j int
	for i < len(a) || j < len(b) {
		var value float64
		if j == len(b) || i < len(a) && a[i].value <= b[j].value {
			value = a[i].value
			i++
		} else {
			value = b[j].value
		}
		if j < len(b) && b[j].value == value {
			j++
		}
		both = append(both, step{value, a.before(i) + b.before(j)})
	}
	return both
}
