package corpus

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// marks are what recording does to a table. None makes a group, though those that blur can hide one.
var marks = []struct {
	name   string
	chance float64
	blurs  bool
	apply  func(dice, *Table)
}{
	{"copied", 0.2, false, copyColumns},
	{"skewed", 0.35, true, onSomeColumns(exponentiate)},
	{"rounded", 0.3, true, onSomeColumns(round)},
	{"flags", 0.15, true, onSomeColumns(threshold)},
	{"zeros", 0.15, true, onSomeColumns(censor)},
	{"idle", 0.3, true, addIdleColumns},
	{"category", 0.15, false, addCategory},
	{"amount", 0.1, false, addAmount},
	{"blanks", 0.1, true, onSomeColumns(blank)},
	{"stray blanks", 0.15, true, addStrayBlanks},
	{"wild", 0.1, false, addWildCells},
	{"placeholder", 0.05, true, onOneColumn(placeholder)},
	{"both signs", 0.08, true, onOneColumn(stretchBothTails)},
	{"blank for zero", 0.05, true, onOneColumn(blankBelow)},
	{"rare flag", 0.1, false, addRareFlag},
	{"drop-outs", 0.05, false, addDropOuts},
	{"repeats", 0.05, false, repeatRows},
}

// record gives a table some of the marks. Half of such tables are then prepared by normalize --auto.
func record(d dice, t *Table) {
	t.Auto = d.chance(0.5)
	for _, mark := range marks {
		if !d.chance(mark.chance) {
			continue
		}
		mark.apply(d, t)
		t.Name += ", " + mark.name
		if mark.blurs && t.Structure != OnePopulation {
			t.Structure = Unstated
		}
	}
}

func (t *Table) column(j int) []float64 {
	values := make([]float64, len(t.Rows))
	for i, row := range t.Rows {
		values[i] = row[j]
	}
	return values
}

// appendColumns gives each row the values that a function makes of it.
func (t *Table) appendColumns(values func(row []float64) []float64) {
	for i, row := range t.Rows {
		t.Rows[i] = append(row, values(row)...)
	}
}

// standardize replaces a column by a function of its z-scores.
func (t *Table) standardize(j int, change func(z float64) float64) {
	mean, deviation := stat.MeanStdDev(slices.DeleteFunc(t.column(j), math.IsNaN), nil)
	for _, row := range t.Rows {
		row[j] = change((row[j] - mean) / max(deviation, 1e-9))
	}
}

// onSomeColumns changes the z-scores of up to half the columns.
func onSomeColumns(newChange func(dice) func(z float64) float64) func(dice, *Table) {
	return func(d dice, t *Table) {
		columns := len(t.Rows[0])
		for _, j := range d.Perm(columns)[:1+d.IntN(max(columns/2, 1))] {
			t.standardize(j, newChange(d))
		}
	}
}

func onOneColumn(newChange func(dice) func(z float64) float64) func(dice, *Table) {
	return func(d dice, t *Table) { t.standardize(d.IntN(len(t.Rows[0])), newChange(d)) }
}

// placeholder stands for the values that nobody knew, as 99999 or the year 9999 does.
func placeholder(d dice) func(float64) float64 {
	share := d.scale(0.002, 0.05)
	return replaceSome(d, share, oneOf(d, -999.0, 99999))
}

func replaceSome(d dice, share, code float64) func(float64) float64 {
	return func(z float64) float64 {
		if d.chance(share) {
			return code
		}
		return z
	}
}

// stretchBothTails makes an amount such as a profit.
func stretchBothTails(d dice) func(float64) float64 {
	rate := d.between(0.8, 2)
	zero := d.between(-1.5, 0)
	return func(z float64) float64 { return math.Sinh(rate * (min(z, 4) - zero)) }
}

func blankBelow(d dice) func(float64) float64 {
	bar := d.between(-1.5, -0.5)
	return func(z float64) float64 {
		if z < bar {
			return math.NaN()
		}
		return z - bar
	}
}

func exponentiate(d dice) func(float64) float64 {
	rate := d.between(0.3, 1)
	return func(z float64) float64 { return math.Exp(rate * min(z, 6)) }
}

func round(d dice) func(float64) float64 {
	step := d.scale(0.1, 1)
	return func(z float64) float64 { return math.Round(z / step) }
}

func threshold(d dice) func(float64) float64 {
	bar := d.between(-0.5, 1.5)
	return func(z float64) float64 { return flag(z+0.5*d.NormFloat64() > bar) }
}

func flag(isSet bool) float64 {
	if isSet {
		return 1
	}
	return 0
}

func censor(d dice) func(float64) float64 {
	bar := d.between(-1, 0.7)
	return func(z float64) float64 { return max(z-bar, 0) }
}

func blank(d dice) func(float64) float64 { return replaceSome(d, d.scale(0.01, 0.15), math.NaN()) }

func copyColumns(d dice, t *Table) {
	for range d.count(1, 4) {
		j := d.IntN(len(t.Rows[0]))
		noise := d.scale(0.02, 0.4) * stat.StdDev(t.column(j), nil)
		t.appendColumns(func(row []float64) []float64 { return []float64{row[j] + noise*d.NormFloat64()} })
	}
}

func addIdleColumns(d dice, t *Table) {
	count := oneOf(d, min(len(t.Rows[0]), 40), d.count(1, 30))
	t.appendColumns(func([]float64) []float64 { return d.normal(count, 1) })
}

// addCategory appends a flag or a one-hot column that has nothing to do with the groups.
func addCategory(d dice, t *Table) {
	values := d.count(2, 6)
	t.appendColumns(func([]float64) []float64 {
		columns := oneHot(d.count(1, values)-1, values)
		if values == 2 {
			return columns[:1]
		}
		return columns
	})
}

// addAmount appends the logarithm of an amount that many rows lack, whatever their group.
func addAmount(d dice, t *Table) {
	share := d.between(0.2, 0.8)
	t.appendColumns(func([]float64) []float64 { return []float64{flag(d.chance(share)) * (5 + d.NormFloat64())} })
}

// addStrayBlanks loses a few cells of every column. Their fills land between the groups, in small clumps.
func addStrayBlanks(d dice, t *Table) {
	share := d.scale(0.005, 0.05)
	for _, row := range t.Rows {
		for j := range row {
			if d.chance(share) {
				row[j] = math.NaN()
			}
		}
	}
}

func addRareFlag(d dice, t *Table) {
	share := d.scale(0.002, 0.05)
	t.appendColumns(func([]float64) []float64 { return []float64{flag(d.chance(share))} })
}

// addDropOuts blanks most of some rows, which then belong to no group. Every group keeps its first row.
func addDropOuts(d dice, t *Table) {
	share := d.scale(0.02, 0.15)
	for i, row := range t.Rows {
		if slices.Index(t.Groups, t.Groups[i]) == i || !d.chance(share) {
			continue
		}
		t.Groups[i] = Noise
		for j := 1 + len(row)/5; j < len(row); j++ {
			row[j] = math.NaN()
		}
	}
}

func addWildCells(d dice, t *Table) {
	for range d.count(1, 5) {
		row := oneOf(d, t.Rows...)
		row[d.IntN(len(row))] = oneOf(d, -999, 9999, d.scale(20, 200))
	}
}

// repeatRows makes the table of a third of its rows, each entered three times, exactly or nearly.
func repeatRows(d dice, t *Table) {
	jitter := oneOf(d, 0, 1e-3)
	for i := range t.Rows {
		original := i - i%3
		t.Rows[i] = slices.Clone(t.Rows[original])
		t.Groups[i] = t.Groups[original]
		floats.Add(t.Rows[i], d.normal(len(t.Rows[i]), jitter))
	}
}
