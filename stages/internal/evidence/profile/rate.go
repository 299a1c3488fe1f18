package profile

import (
	"slices"

	"github.com/elmpipe/elmpipe/internal/fold"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// minRateRows is the fewest rows in which two values can be told from two measurements.
const minRateRows = 3

// affirmatives are the texts whose rate a reader expects, however common they are.
var affirmatives = []string{"yes", "y", "true", "t", "on", "1", "1.0"}

// Event returns the one of two texts whose rate is of interest: the rarer, unless the commoner affirms something.
func Event(commoner, rarer string) string {
	if slices.Contains(affirmatives, fold.Key(commoner)) {
		return commoner
	}
	return rarer
}

// HasRate reports whether the column has just two values, so that the rate of one says all.
func (c *Column) HasRate() bool { return c.RateOf != nil }

// RateName is RateOf as it stands in a sentence.
func (c *Column) RateName() string {
	if c.Kind == stage.Text {
		return Quote(*c.RateOf)
	}
	return Readable(*c.RateOf, valueWidth)
}

// setNumberRates gives column j the rate of its higher value, if it has just two. parts holds each
// cluster's distribution.
func (b *builder) setNumberRates(j int, parts []distribution, all distribution, style notation) {
	if len(all) != 2 || all.rows() < minRateRows || style.kind == stage.Time || style.kind == stage.Vector {
		return
	}
	high := all[1].value
	b.Columns[j].RateOf = new(style.exact(high))
	b.Columns[j].Rate = all.weight(1) / all.rows()
	for c, own := range parts {
		last := len(own) - 1
		switch {
		case last < 0:
		case own[last].value == high:
			b.Clusters[c].Cells[j].Rate = own.weight(last) / own.rows()
		default:
			b.Clusters[c].Cells[j].Rate = 0
		}
	}
}

// setTextRates gives column j the rate of one of its texts, if it has just two and no rate yet. values
// holds the counts over all clusters, commonest first.
func (b *builder) setTextRates(j int, tallies []textTally, values []entry) {
	if len(values) != 2 || values[0].count+values[1].count < minRateRows || b.Columns[j].HasRate() {
		return
	}
	rated := values[1]
	if Event(values[0].text, values[1].text) == values[0].text {
		rated = values[0]
	}
	b.Columns[j].RateOf = &rated.text
	b.Columns[j].Rate = float64(rated.count) / float64(values[0].count+values[1].count)
	for c, t := range tallies {
		b.Clusters[c].Cells[j].Rate = float64(t.count(rated.hash)) / float64(t.present)
	}
}
