package rules

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/tree"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// leastNonFinite is where numbers start to count as missing. Databases order NaN above all numbers, and
	// share no other test for it, so a condition finds NaN and infinity by this bound.
	leastNonFinite = 1e308
	// fewValues is the most values of a text column that are all categories, however rare.
	fewValues = 8
)

// column is one of the user's columns, as the rules see it.
type column struct {
	stage.Field
	// categories holds the texts that a rule may list, in order. The code of one is its index plus 1.
	categories []string
	// hasZone marks timestamps that are instants, and not readings of a clock.
	hasZone bool
	seen    extent
}

// extent is what a column holds in all the rows. For text, it is the range of the codes.
type extent struct {
	lowest, highest float64
	hasMissing      bool
}

var noExtent = extent{lowest: math.Inf(1), highest: math.Inf(-1)}

func (e *extent) add(other extent) {
	e.lowest = min(e.lowest, other.lowest)
	e.highest = max(e.highest, other.highest)
	e.hasMissing = e.hasMissing || other.hasMissing
}

// commonTexts returns the commonest texts of the rows. It returns none if most of many texts stand alone, as
// keys and names do.
func commonTexts(sample stage.Column, rows []int) (texts []string) {
	counts := make([]int, len(sample.Names))
	present := 0
	for _, row := range rows {
		if code := sample.Codes[row]; code >= 0 {
			counts[code]++
			present++
		}
	}
	var codes []int
	for code, count := range counts {
		if count > 0 {
			codes = append(codes, code)
		}
	}
	hasMany := len(codes) > fewValues
	codes = slices.DeleteFunc(codes, func(code int) bool {
		return hasMany && counts[code] == 1 || !isPortableText(sample.Names[code])
	})
	slices.SortStableFunc(codes, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
	held := 0
	for _, code := range codes[:min(len(codes), tree.MaxCategories)] {
		texts = append(texts, sample.Names[code])
		held += counts[code]
	}
	const leastHeld = 0.1
	if float64(held) < leastHeld*float64(present) {
		return nil
	}
	slices.Sort(texts)
	return texts
}

// values returns a block's column as the tree reads it, in the memory of dst.
func (c *column) values(dst []float64, from stage.Column) []float64 {
	dst = dst[:0]
	if c.Kind != stage.Text {
		for _, v := range from.Float64 {
			if v >= leastNonFinite {
				v = math.NaN()
			}
			dst = append(dst, v)
		}
		return dst
	}
	// The block's code -1 is a null, so this table is read one place further on.
	codes := slices.Repeat([]float64{tree.Other}, 1+len(from.Names))
	codes[0] = math.NaN()
	for i, name := range from.Names {
		if at, found := slices.BinarySearch(c.categories, name); found {
			codes[1+i] = float64(1 + at)
		}
	}
	for _, code := range from.Codes {
		dst = append(dst, codes[1+code])
	}
	return dst
}

// findZones sets hasZone. A Time does not tell, but its text does.
func findZones(in *stage.Input, columns []*column, sampleSize int) error {
	var times []*column
	var fields []stage.Field
	for _, c := range columns {
		if c.Kind == stage.Time {
			times = append(times, c)
			fields = append(fields, stage.Field{Name: c.Name, Kind: stage.Text})
		}
	}
	if len(times) == 0 {
		return nil
	}
	block, _, err := in.Sample(fields, sampleSize)
	if err != nil {
		return err
	}
	for j, c := range times {
		c.hasZone = slices.ContainsFunc(block.Columns[j].Names, func(text string) bool {
			_, err := time.Parse(time.RFC3339, text)
			return err == nil
		})
	}
	return nil
}
