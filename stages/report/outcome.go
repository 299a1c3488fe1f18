package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
)

// outcome is a label of two values, such as churn. Its rate in each cluster says more than the agreement
// of the clusters with its classes would.
type outcome struct {
	*profile.Column
	// Lowest and Highest are the featured clusters with those rates. They are nil if the rates are all alike.
	Lowest, Highest *cluster
}

// outcome gives the clusters their rates of the label. It returns nil unless the label has two values.
func (p *page) outcome() *outcome {
	if p.Label < 0 || !p.Columns[p.Label].HasRate() {
		return nil
	}
	o := &outcome{Column: &p.Columns[p.Label]}
	for _, c := range p.Featured {
		c.Rate = c.Cells[p.Label].Rate
	}
	rated := slices.DeleteFunc(slices.Clone(p.Featured), func(c *cluster) bool { return math.IsNaN(c.Rate) })
	if slices.ContainsFunc(rated, func(c *cluster) bool { return c.Rate != rated[0].Rate }) {
		byRate := func(a, b *cluster) int { return cmp.Compare(a.Rate, b.Rate) }
		o.Lowest = slices.MinFunc(rated, byRate)
		o.Highest = slices.MaxFunc(rated, byRate)
	}
	return o
}

// rateText writes a rate, or a dash if no row had a value.
func rateText(rate float64) string {
	if math.IsNaN(rate) {
		return dash
	}
	return profile.Percent(rate)
}
