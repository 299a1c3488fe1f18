package profile

import (
	"cmp"
	"math"
	"slices"
)

// resultant is the sum of values as unit vectors on their circle. Its angle is their circular mean.
type resultant struct{ sin, cos float64 }

func (r *resultant) add(other resultant) {
	r.sin += other.sin
	r.cos += other.cos
}

// dial is the one turn of a circle on which a column's values are written.
type dial struct{ start, period float64 }

// newDial follows the column's own convention: hours from 0, months from 1, longitudes from -180.
func newDial(period float64, all distribution) dial {
	d := dial{period: period}
	if len(all) == 0 {
		return d
	}
	lowest := all[0].value
	highest := all[len(all)-1].value
	switch {
	case lowest < 0:
		d.start = -period / 2
	case highest >= period && highest-lowest < period:
		d.start = lowest
	}
	return d
}

// wrap returns the value on the dial that is whole periods from v.
func (d dial) wrap(v float64) float64 {
	return v - float64(d.period*math.Floor((v-d.start)/d.period))
}

// wrapAll returns the distribution with its values on the dial.
func (d dial) wrapAll(values distribution) distribution {
	wrapped := make([]weighted, len(values))
	for i, s := range values {
		wrapped[i] = weighted{d.wrap(s.value), values.weight(i)}
	}
	return weightedDistribution(wrapped)
}

// mean is NaN if the rows lie evenly round the circle.
func (d dial) mean(sum resultant, rows float64) float64 {
	// Turns are rounded to this many parts, or a mean at the start of the dial could come out at its end.
	const parts = 1 << 40
	if math.Hypot(sum.sin, sum.cos) < rows/parts {
		return math.NaN()
	}
	turns := math.Round(math.Atan2(sum.sin, sum.cos)/(2*math.Pi)*parts) / parts
	return d.wrap(turns * d.period)
}

// median cuts the circle opposite the mean. The values must be on the dial.
func (d dial) median(values distribution, sum resultant) float64 {
	mean := d.mean(sum, values.rows())
	if math.IsNaN(mean) {
		return values.median()
	}
	cut, _ := slices.BinarySearchFunc(values, d.wrap(mean+d.period/2), func(s step, v float64) int { return cmp.Compare(s.value, v) })

	// Ranks go round in place of the values, so that a median which is one of them keeps all its digits.
	var ranks distribution
	for rank := range values {
		ranks = append(ranks, step{value: float64(rank), upTo: ranks.rows() + values.weight((cut+rank)%len(values))})
	}
	middle := ranks.median()
	first := values[(cut+int(middle))%len(values)].value
	second := values[(cut+int(math.Ceil(middle)))%len(values)].value
	if second < first {
		second += d.period
	}
	return d.wrap(first/2 + second/2)
}

// arcTrait puts a range on a circle into words. It has two ends, and is neither high nor low.
func (s groupSizes) arcTrait(from, to boundary, style notation) Trait {
	trait := s.trait(to.own-from.own, to.all-from.all)
	trait.Rule = style.rounded(from.value)
	if to.value != from.value {
		trait.Rule += " to " + style.rounded(to.value)
	}
	return trait
}
