// Package crosstab counts the rows of each cluster and, given known classes, makes the contingency
// table of clusters by classes. It reads the input once. Every stage that summarises a clustering
// starts from it.
package crosstab

import (
	"errors"
	"fmt"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// maxCells is the most cells that the contingency table may have: 128 MiB of counts.
const maxCells = 1 << 24

// Counts counts the rows that have a cluster.
type Counts struct {
	// Column is the cluster column, read as Text.
	Column stage.Field
	// Stored is the same column, with the kind that it has in the input.
	Stored stage.Field
	// Rows is the number of rows that have a cluster.
	Rows int64
	// Clusters and Classes give the numbers by which Sizes and Shared are indexed.
	Clusters, Classes Names
	// Sizes holds the number of rows in each cluster.
	Sizes []int64
	// Shared is the contingency table: Shared[cluster][class] counts the rows that have both.
	// It is nil without a label.
	Shared [][]int64
}

// CountFinest counts the latest subclusters, or the clusters if they have none. Unless label is nil, it counts the classes too.
func CountFinest(in *stage.Input, label *stage.Field) (*Counts, error) {
	cluster, err := finest(in)
	if err != nil {
		return nil, err
	}
	c := &Counts{Stored: cluster}
	cluster.Kind = stage.Text
	c.Column = cluster
	fields := []stage.Field{cluster}
	if label != nil {
		fields = append(fields, *label)
	}

	// A visitor cannot stop a scan, so the first error is kept and later blocks are ignored. The
	// counting is done in the merge step, which runs in block order, so the numbering is repeatable.
	var limitErr error
	err = in.ScanWeighted(fields, func() stage.Visitor {
		return func(b stage.Block) func() {
			return func() {
				if limitErr == nil {
					limitErr = c.add(b, fields)
				}
			}
		}
	})
	switch {
	case err != nil || limitErr != nil:
		return nil, errors.Join(err, limitErr)
	case c.Rows == 0:
		return nil, fmt.Errorf("column %q is null in every row, so there are no clusters; check the stage or query that fills it", cluster.Name)
	case c.Rows < in.Rows():
		in.Notef("left out %d rows that have no cluster", in.Rows()-c.Rows)
	}
	return c, nil
}

// Among looks up the clusters of a sample's points, which was drawn with the given size. It returns the indices
// of those that have a cluster, and their cluster numbers.
func (c *Counts) Among(in *stage.Input, sample *featurespace.Sample, size int) (kept, clusters []int, err error) {
	drawn, err := c.Sample(in, size)
	if err != nil {
		return nil, nil, err
	}
	for i, place := range sample.Places() {
		if drawn[place] >= 0 {
			kept = append(kept, i)
			clusters = append(clusters, drawn[place])
		}
	}
	return kept, clusters, nil
}

// Sample returns the cluster number of each row in the input's sample of that size, or -1 if it has none.
func (c *Counts) Sample(in *stage.Input, size int) ([]int, error) {
	block, _, err := in.Sample([]stage.Field{c.Column}, size)
	if err != nil {
		return nil, err
	}
	numbers := c.Clusters.Numbers(block.Columns[0].Names)
	clusters := slices.Repeat([]int{-1}, block.Rows)
	for i, code := range block.Columns[0].Codes {
		if code >= 0 {
			clusters[i] = numbers[code]
		}
	}
	return clusters, nil
}

// add counts one block, whose columns are the cluster and, if there is one, the label.
func (c *Counts) add(b stage.Block, fields []stage.Field) error {
	clusters, ok := c.Clusters.add(b.Columns[0].Names)
	if !ok {
		return fmt.Errorf("column %q has more than the limit of %d clusters", fields[0].Name, maxNames)
	}
	c.Sizes = extend(c.Sizes, len(c.Clusters.List))
	for i, code := range b.Columns[0].Codes {
		if code >= 0 {
			c.Rows += b.Weight(i)
			c.Sizes[clusters[code]] += b.Weight(i)
		}
	}
	if len(fields) == 1 {
		return nil
	}

	classes, ok := c.Classes.add(b.Columns[1].Names)
	if !ok || len(c.Clusters.List)*len(c.Classes.List) > maxCells {
		return fmt.Errorf("the label %q has too many distinct values to be classes (the limits are %d, and %d for classes times clusters)",
			fields[1].Name, maxNames, maxCells)
	}
	c.Shared = extend(c.Shared, len(c.Clusters.List))
	for i := range c.Shared {
		c.Shared[i] = extend(c.Shared[i], len(c.Classes.List))
	}
	for i, cluster := range b.Columns[0].Codes {
		class := b.Columns[1].Codes[i]
		if cluster >= 0 && class >= 0 {
			c.Shared[clusters[cluster]][classes[class]] += b.Weight(i)
		}
	}
	return nil
}

// extend appends zero values to s until it has length n.
func extend[T any](s []T, n int) []T {
	return append(s, make([]T, n-len(s))...)
}
