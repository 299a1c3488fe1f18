package profile

import (
	"fmt"
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/stages/internal/circle"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// maxHeldValues bounds the numbers in memory at once.
	maxHeldValues = 4 << 20
	// A narrower table is sampled as if it had minColumns, since sorting a column takes several times
	// its size in memory.
	minColumns = 4
	// However wide the table, each cluster may keep rowsPerCluster rows, up to maxGuaranteedRows in all.
	rowsPerCluster    = 512
	maxGuaranteedRows = 1 << 18
	// maxExactInteger is where float64 stops holding every integer.
	maxExactInteger = 1 << 53
	// minRepeats is how often a sample must hold a value to show that it is common.
	minRepeats = 10
)

// numberTally is what a pass learns of one column in one cluster.
type numberTally struct {
	sample
	total total
	// resultant is summed only in a column that goes round.
	resultant resultant
	medoid    []float64 // the medoid's value, which for a list is several numbers
}

// numberPass profiles the columns that can be read as numbers.
type numberPass struct {
	*builder
	// sampleLimit is the most values that one cluster's sample may hold.
	sampleLimit int
	// sampled means that some cluster had more.
	sampled bool
	// asText marks the columns that must be read as text, instead or as well.
	asText []bool
}

// profileNumbers fills the cells of the numeric columns, and returns the columns that are left for
// profileTexts.
func (b *builder) profileNumbers() (texts []int, err error) {
	p := &numberPass{builder: b, asText: make([]bool, len(b.Columns))}
	var scalars, lists []int
	for j, c := range b.Columns {
		switch c.Kind {
		case stage.Text, stage.Other:
			p.asText[j] = true
		case stage.Vector:
			lists = append(lists, j)
		default:
			scalars = append(scalars, j)
		}
	}

	rows := b.sampleRows(len(scalars) + len(lists))
	p.sampleLimit = b.perClusterLimit(rows)
	columnsPerPass := max(1, maxHeldValues/rows)
	for columns := range slices.Chunk(scalars, columnsPerPass) {
		if err := p.profile(columns); err != nil {
			return nil, err
		}
	}
	for _, j := range lists {
		// Lists of unequal length cannot be read as numbers, so a failure sends the column to the text
		// pass. If it had another cause, that pass will fail too, and report it.
		err := p.profile([]int{j})
		p.asText[j] = err != nil
	}

	if p.sampled {
		b.Caveats = append(b.Caveats, fmt.Sprintf("in clusters of more than %d rows, the medians, commonest values, rates and strengths of numbers and dates "+
			"come from an even sample (--sample changes it); counts, means and sums are exact", p.sampleLimit))
	}
	for j, asText := range p.asText {
		if asText {
			texts = append(texts, j)
		}
	}
	return texts, nil
}

// sampleRows returns how many rows the clusters may keep between them, for that many numeric columns.
func (b *builder) sampleRows(columns int) int {
	if b.in.SampleLimit != 0 {
		return b.in.SampleLimit
	}
	affordable := maxHeldValues / max(minColumns, columns)
	guaranteed := min(rowsPerCluster*len(b.Clusters), maxGuaranteedRows)
	return max(affordable, guaranteed)
}

// profile reads some columns in one pass, and fills their cells.
func (p *numberPass) profile(columns []int) error {
	fields := make([]stage.Field, len(columns))
	periods := make([]float64, len(columns))
	tallies := make([][]numberTally, len(columns))
	for i, j := range columns {
		fields[i] = p.Columns[j].Field
		periods[i] = p.Columns[j].Period
		tallies[i] = make([]numberTally, len(p.Clusters))
		for c, cluster := range p.Clusters {
			limit := min(int64(p.sampleLimit), cluster.Rows)
			tallies[i][c].sample = newSample(int(limit), p.in.Seed, uint64(c))
		}
	}

	if err := p.scan(fields, func() groupVisitor { return newNumberVisitor(fields, periods, tallies) }); err != nil {
		return err
	}
	for _, column := range tallies {
		p.sampled = p.sampled || slices.ContainsFunc(column, func(t numberTally) bool { return !t.exact() })
	}
	return parallel.Each(p.ctx, p.in.Threads, len(columns), func(_, i int) { p.finish(columns[i], tallies[i]) })
}

// newNumberVisitor returns a visitor that gathers each cluster's values from a block, and adds them
// to tallies[column][cluster] in its merge step.
func newNumberVisitor(fields []stage.Field, periods []float64, tallies [][]numberTally) groupVisitor {
	var parts []numberPart
	var present, means []float64
	return func(b stage.Block, groups []group) func() {
		parts = parts[:0]
		present = slices.Grow(present[:0], b.Rows*len(fields))
		for i, f := range fields {
			values := b.Columns[i].Float64
			if f.Kind == stage.Vector {
				means = appendRowMeans(means[:0], b.Columns[i], b.Rows, f.Width)
				values = means
			}
			for _, g := range groups {
				t := &tallies[i][g.cluster]
				p := gatherPart(present[len(present):], b, g, values, periods[i])
				p.tally = t
				present = present[:len(present)+len(p.values)]
				parts = append(parts, p)

				// Only one block holds the medoid, so it is safe to set outside the merge step.
				if g.medoid >= 0 && !stage.Missing(values[g.medoid]) {
					t.medoid = appendRow(t.medoid, b.Columns[i], g.medoid, f.Values())
				}
			}
		}
		return func() {
			for _, p := range parts {
				p.tally.addWeighted(p.values, p.weights)
				p.tally.total.merge(p.total)
				p.tally.resultant.add(p.resultant)
			}
		}
	}
}

// numberPart is one block's part of a tally.
type numberPart struct {
	tally     *numberTally
	values    []float64
	weights   []int64 // nil unless the block has them
	total     total
	resultant resultant
}

// gatherPart takes the group's rows that have a value, into the memory of scratch. period is 0 unless they go round.
func gatherPart(scratch []float64, b stage.Block, g group, values []float64, period float64) numberPart {
	p := numberPart{values: scratch}
	for _, row := range g.rows {
		v := values[row]
		if stage.Missing(v) {
			continue
		}
		weight := b.Weight(int(row))
		p.values = append(p.values, v)
		p.total.add(v, weight)
		if b.Weights != nil {
			p.weights = append(p.weights, weight)
		}
		if period > 0 {
			sin, cos := circle.Sincos(v, period)
			p.resultant.add(resultant{sin: float64(float64(weight) * sin), cos: float64(float64(weight) * cos)})
		}
	}
	return p
}

// appendRow appends the values of one row of a column.
func appendRow(values []float64, column stage.Column, row, width int) []float64 {
	for c := range width {
		values = append(values, column.At(row*width+c))
	}
	return values
}

// appendRowMeans appends the mean of each row's list, by which a list column is profiled.
func appendRowMeans(means []float64, lists stage.Column, rows, width int) []float64 {
	for row := range rows {
		sum := 0.0
		for c := range width {
			sum += lists.At(row*width + c)
		}
		means = append(means, sum/float64(width))
	}
	return means
}

// finish fills the cells of column j.
func (p *numberPass) finish(j int, tallies []numberTally) {
	column := &p.Columns[j]
	parts := make([]distribution, len(tallies))
	var overall resultant
	for c := range tallies {
		parts[c] = tallies[c].distribution()
		overall.add(tallies[c].resultant)
	}
	all := mergeAll(parts)
	style := newNotation(column.Kind, all)
	if column.Period > 0 {
		style.dial = newDial(column.Period, all)
		for c := range parts {
			parts[c] = style.dial.wrapAll(parts[c])
		}
		all = mergeAll(parts)
	}
	critical := criticalValue(all)
	if len(all) > 0 {
		column.Median = medianOf(all, overall, style)
		column.Typical = style.rounded(column.Median)
		// Classes are judged as categories, even if they are written as numbers.
		p.asText[j] = j == p.Label || mayLoseDigits(column.Kind, all[0].value, all[len(all)-1].value)
	}

	p.setTotals(j, tallies, all)
	p.setNumberRates(j, parts, all, style)
	for c, t := range tallies {
		cell := &p.Clusters[c].Cells[j]
		cell.Nulls = p.Clusters[c].Rows - t.count()
		if t.count() > 0 {
			t.fill(cell, parts[c], style, p.Clusters[c].Rows)
		}
		p.asText[j] = p.asText[j] || mayLoseDigits(column.Kind, t.medoid...)
		if s, ok := p.groupSizes(c); ok {
			best := s.bestRange(parts[c], all, critical, style)
			allNulls := float64(p.Rows) - all.rows()
			s.setStrength(cell, best, allNulls)
		}
	}
}

func medianOf(values distribution, sum resultant, style notation) float64 {
	if style.isCircular() {
		return style.dial.median(values, sum)
	}
	return values.median()
}

// mayLoseDigits reports whether reading the column as floats may have changed one of the values.
func mayLoseDigits(kind stage.Kind, values ...float64) bool {
	return kind == stage.Integer && slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v) >= maxExactInteger })
}

// fill sets the cell's mean, median, medoid and commonest value, for a cluster of that many rows.
func (t *numberTally) fill(cell *Cell, own distribution, style notation, rows int64) {
	cell.Mean = t.total.mean(t.count())
	if style.isCircular() {
		cell.Mean = style.dial.mean(t.resultant, float64(t.count()))
	}
	cell.Median = medianOf(own, t.resultant, style)
	if len(own) == 1 && t.exact() {
		cell.Mean = cell.Median // free of the sum's rounding
	}
	cell.MedianText = new(style.median(cell.Median))
	cell.Typical = style.rounded(cell.Median)
	if t.medoid != nil {
		cell.Medoid = new(style.value(t.medoid))
	}

	top, count := own.mode()
	reliable := t.exact() || count >= minRepeats*float64(t.stride)
	if reliable && style.kind != stage.Vector {
		cell.Top = new(style.exact(top))
		cell.TopShare = count / float64(rows)
	}
}
