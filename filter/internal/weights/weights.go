// Package weights turns the rows' weights into whole copies. No stage then has to know of weights, and none can
// overlook them.
package weights

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/elmpipe/elmpipe/stages/stage"
)

// MostCopies is what a float64 counts exactly.
const MostCopies = 1 << 53

// Copies rounds a row's weight up or down, with the odds that keep its expected value. The draw
// depends on the row's number alone, so every stage and every pass agree.
func Copies(row int64, weight float64) int64 {
	whole, fraction := math.Modf(weight)
	if fraction > 0 && uniformFor(row) < fraction {
		whole++
	}
	return int64(whole)
}

// uniformFor returns a number from 0 to 1 that looks random from one row to the next.
func uniformFor(row int64) float64 {
	var random rand.PCG
	random.Seed(uint64(row), uint64(row))
	return float64(random.Uint64()>>11) / (1 << 53)
}

// Sum adds up weights before they are rounded.
type Sum struct {
	// Positive counts the rows whose weight is above 0.
	Total, Positive float64
	HasFractions    bool
}

// Add refuses a weight that cannot be counted.
func (s *Sum) Add(column string, row int64, weight float64) error {
	if stage.Missing(weight) || weight < 0 {
		return fmt.Errorf("the weight %q is negative or missing in row %d; mend or remove such rows", column, row+1)
	}
	if weight > 0 {
		s.Total += weight
		s.Positive++
		s.HasFractions = s.HasFractions || weight != math.Trunc(weight)
	}
	return nil
}
