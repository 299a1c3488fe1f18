package report

import (
	"cmp"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/matching"
)

// confusion counts the rows by cluster and class.
type confusion struct {
	table
	Label string
	// Accuracy is the share of the labelled rows that the best one-to-one pairing gets right.
	Accuracy float64
	Labelled int64
	// Purity is the share that are in their cluster's commonest class, and Guess the share in the commonest of all.
	Purity, Guess float64
	// IsPaired is false if there are more clusters than classes, which no pairing could suit.
	IsPaired bool
}

// confusion returns the table of clusters by classes, or nil if no row has both.
func (p *page) confusion(label string, counted *crosstab.Counts) *confusion {
	c := &confusion{Label: profile.Shorten(label, profile.TitleWidth)}
	paired := matching.Best(counted.Shared)
	totals := make([]int64, len(counted.Classes.List))
	for i, row := range counted.Shared {
		for class, n := range row {
			totals[class] += n
			c.Labelled += n
		}
		if paired[i] >= 0 {
			c.Accuracy += float64(row[paired[i]])
		}
	}
	if c.Labelled == 0 {
		return nil
	}
	c.Accuracy /= float64(c.Labelled)
	for _, row := range counted.Shared {
		c.Purity += float64(slices.Max(row)) / float64(c.Labelled)
	}
	c.Guess = float64(slices.Max(totals)) / float64(c.Labelled)
	c.IsPaired = p.K <= int64(len(totals))

	classes := p.orderClasses(counted.Classes.List, totals, paired)
	c.omit(len(classes), len(totals), "largest classes")
	c.omit(len(p.Featured), len(p.Clusters), "largest clusters")

	titles := profile.Abbreviate(counted.Classes.List, nameWidth)
	c.Rows = [][]tableCell{{{}}}
	for _, class := range classes {
		c.Rows[0] = append(c.Rows[0], tableCell{Text: titles[class]})
	}
	for _, cluster := range p.Featured {
		row := []tableCell{{Cluster: cluster}}
		for _, class := range classes {
			isPair := c.IsPaired && paired[cluster.Index] == class
			row = append(row, countCell(counted.Shared[cluster.Index][class], cluster.Rows, isPair))
		}
		c.Rows = append(c.Rows, row)
	}
	return c
}

// orderClasses returns the largest classes, in the order that puts the pairs on the diagonal.
func (p *page) orderClasses(names []string, totals []int64, paired []int) []int {
	classes := make([]int, len(names))
	rank := make([]int, len(names))
	for class := range classes {
		classes[class] = class
		rank[class] = len(p.Featured)
	}
	for n, c := range p.Featured {
		if class := paired[c.Index]; class >= 0 {
			rank[class] = n
		}
	}
	slices.SortStableFunc(classes, func(a, b int) int { return cmp.Compare(totals[b], totals[a]) })
	classes = classes[:min(len(classes), maxClassColumns)]
	slices.SortFunc(classes, func(a, b int) int {
		return cmp.Or(cmp.Compare(rank[a], rank[b]), profile.CompareNames(names[a], names[b]))
	})
	return classes
}

// countCell shows a count, shaded by its share of the cluster's rows.
func countCell(count, rows int64, paired bool) tableCell {
	if count == 0 {
		return tableCell{Text: "·"}
	}
	return tableCell{Text: profile.Digits(count), Fill: accentInk.tint(0.04 + 0.46*float64(count)/float64(rows)), Strong: paired}
}
