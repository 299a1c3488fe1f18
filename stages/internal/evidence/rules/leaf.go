package rules

import (
	"math"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/tree"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// leaf is a leaf of the tree, with a condition for each column on the way to it.
type leaf struct {
	node       *tree.Node
	conditions []condition
	rows, hits int64
}

// condition is all that the splits above a leaf ask of one column.
type condition struct {
	*column
	// place is the column's place in the sample.
	place int
	// It takes the numbers from low up to, but not including, high.
	low, high float64
	// codes has bit c set if it takes the category with code c.
	codes        uint64
	takesMissing bool
	// metMissing says that some row of the leaf has no value in the column.
	metMissing bool
}

func listLeaves(root *tree.Node, columns []*column) (leaves []*leaf) {
	var descend func(n *tree.Node, conditions []condition)
	descend = func(n *tree.Node, conditions []condition) {
		if n.IsLeaf() {
			leaves = append(leaves, &leaf{node: n, conditions: conditions})
			return
		}
		at := slices.IndexFunc(conditions, func(c condition) bool { return c.place == n.Column })
		if at < 0 {
			at = len(conditions)
			conditions = append(conditions, condition{
				column: columns[n.Column], place: n.Column,
				low: math.Inf(-1), high: math.Inf(1), codes: math.MaxUint64, takesMissing: true,
			})
		}
		left := slices.Clone(conditions)
		right := slices.Clone(conditions)
		left[at], right[at] = conditions[at].divide(n)
		descend(n.Left, left)
		descend(n.Right, right)
	}
	descend(root, nil)
	return leaves
}

// divide narrows a condition by the two sides of a split of its column.
func (c condition) divide(by *tree.Node) (left, right condition) {
	left = c
	left.high = min(c.high, by.Threshold)
	left.codes &= by.Categories
	left.takesMissing = c.takesMissing && by.MissingLeft

	right = c
	right.low = max(c.low, by.Threshold)
	right.codes &^= by.Categories
	right.takesMissing = c.takesMissing && !by.MissingLeft
	return left, right
}

func (c condition) hasLow() bool  { return !math.IsInf(c.low, -1) }
func (c condition) hasHigh() bool { return !math.IsInf(c.high, 1) }

// takesOther reports whether the condition takes the categories that no rule lists.
func (c condition) takesOther() bool { return c.codes>>tree.Other&1 == 1 }

// sortCategories returns the column's categories that the condition takes, and those that it refuses.
func (c condition) sortCategories() (taken, refused []string) {
	for i, category := range c.categories {
		if c.codes>>(1+i)&1 == 1 {
			taken = append(taken, category)
		} else {
			refused = append(refused, category)
		}
	}
	return taken, refused
}

// rule states the leaf, once its rows are counted.
func (l *leaf) rule(clusterRows int64) Rule {
	r := Rule{Rows: l.rows, Precision: share(l.hits, l.rows), Coverage: share(l.hits, clusterRows)}
	var tests []string
	for _, c := range l.conditions {
		if phrase := c.words(); phrase != "" {
			r.Conditions = append(r.Conditions, phrase)
		}
		if test := c.sql(); test != always {
			tests = append(tests, test)
			r.needsGuard = r.needsGuard || c.Kind == stage.Text || !c.hasLow() && !c.hasHigh()
		}
	}
	if r.Conditions == nil {
		r.Conditions = []string{"every row"}
	}
	if tests == nil {
		tests = []string{always}
	}
	r.Words = strings.Join(r.Conditions, " and ")
	r.SQL = strings.Join(tests, " AND ")
	return r
}
