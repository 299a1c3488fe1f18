package rules

import (
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/tree"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// counter counts the rows of each leaf, a block at a time. It serves one goroutine.
type counter struct {
	*sample
	counts *crosstab.Counts
	root   *tree.Node
	leaves map[*tree.Node]*leaf
	// places are those of the columns that the tree uses, in the order in which a block has them.
	places []int

	block  []tree.Column
	rows   []int32
	found  []leafCount
	ranges []extent
}

// leafCount is one block's part of a leaf.
type leafCount struct {
	leaf       *leaf
	rows, hits int64
	// metMissing lists the leaf's conditions whose column some of these rows lack.
	metMissing []int
}

// countRows sends every row down the tree. It fills in the leaves' counts, and what their columns hold.
func countRows(in *stage.Input, counted *crosstab.Counts, s *sample, root *tree.Node, leaves []*leaf) error {
	shared := counter{sample: s, counts: counted, root: root, leaves: map[*tree.Node]*leaf{}}
	var fields []stage.Field
	isUsed := map[int]bool{}
	for _, l := range leaves {
		shared.leaves[l.node] = l
		for _, c := range l.conditions {
			if !isUsed[c.place] {
				isUsed[c.place] = true
				shared.places = append(shared.places, c.place)
				fields = append(fields, c.Field)
			}
		}
	}
	return in.ScanWeighted(append(fields, counted.Column), func() stage.Visitor {
		own := shared
		own.block = make([]tree.Column, len(s.columns))
		return own.visit
	})
}

func (c *counter) visit(b stage.Block) (merge func()) {
	c.ranges = c.ranges[:0]
	for j, place := range c.places {
		values := c.columns[place].values(c.block[place].Values, b.Columns[j])
		c.block[place].Values = values
		c.ranges = append(c.ranges, extentOf(values))
	}
	labels := b.Columns[len(c.places)]
	c.rows = c.rows[:0]
	for row, code := range labels.Codes {
		if code >= 0 {
			c.rows = append(c.rows, int32(row))
		}
	}
	classes := c.classesOf(c.counts, labels.Names)
	c.found = c.found[:0]
	c.root.Route(c.block, c.rows, func(n *tree.Node, rows []int32) {
		count := leafCount{leaf: c.leaves[n], metMissing: c.findMissing(c.leaves[n], rows)}
		for _, row := range rows {
			count.rows += b.Weight(int(row))
			if classes[labels.Codes[row]] == n.Class {
				count.hits += b.Weight(int(row))
			}
		}
		c.found = append(c.found, count)
	})
	return c.merge
}

func (c *counter) findMissing(l *leaf, rows []int32) (conditions []int) {
	for i := range l.conditions {
		values := c.block[l.conditions[i].place].Values
		if l.conditions[i].takesMissing && slices.ContainsFunc(rows, func(row int32) bool { return math.IsNaN(values[row]) }) {
			conditions = append(conditions, i)
		}
	}
	return conditions
}

func (c *counter) merge() {
	for j, place := range c.places {
		c.columns[place].seen.add(c.ranges[j])
	}
	for _, count := range c.found {
		count.leaf.rows += count.rows
		count.leaf.hits += count.hits
		for _, i := range count.metMissing {
			count.leaf.conditions[i].metMissing = true
		}
	}
}

func extentOf(values []float64) extent {
	e := noExtent
	for _, v := range values {
		if v < e.lowest {
			e.lowest = v
		}
		if v > e.highest {
			e.highest = v
		}
		e.hasMissing = e.hasMissing || math.IsNaN(v)
	}
	return e
}
