package rules

import (
	"cmp"
	"errors"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/tree"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	sampleRows = 40_000
	// The sample of a wide table is cut to sampleCells, but not below fewestSampleRows.
	sampleCells      = 2_000_000
	fewestSampleRows = 1000
)

// sample is the rows that the tree is fitted to.
type sample struct {
	columns []*column
	values  []tree.Column
	// classes holds each row's class, and clusters each class's place in the crosstab.
	classes  []uint8
	clusters []int
}

func drawSample(in *stage.Input, counted *crosstab.Counts, fields []stage.Field) (*sample, error) {
	size := cmp.Or(in.SampleLimit, min(sampleRows, max(fewestSampleRows, sampleCells/max(len(fields), 1))))
	block, _, err := in.Sample(append(slices.Clone(fields), counted.Column), size)
	if err != nil {
		return nil, err
	}
	if int64(block.Rows) < in.Rows() {
		in.Notef("fitting the rules on %d of %d rows, and counting all; --sample changes it", block.Rows, in.Rows())
	}

	s := &sample{clusters: largestClusters(counted)}
	labels := block.Columns[len(fields)]
	classes := s.classesOf(counted, labels.Names)
	var kept []int
	for row, code := range labels.Codes {
		if code >= 0 && classes[code] >= 0 {
			kept = append(kept, row)
			s.classes = append(s.classes, uint8(classes[code]))
		}
	}
	if len(kept) == 0 {
		return nil, errors.New("no row of the sample has a cluster that a rule could give; raise --sample")
	}
	for j, f := range fields {
		c := &column{Field: f, seen: noExtent}
		if f.Kind == stage.Text {
			c.categories = commonTexts(block.Columns[j], kept)
		}
		all := c.values(nil, block.Columns[j])
		values := make([]float64, len(kept))
		for i, row := range kept {
			values[i] = all[row]
		}
		s.columns = append(s.columns, c)
		s.values = append(s.values, tree.Column{Values: values, Round: c.rounding(values)})
	}
	return s, findZones(in, s.columns, size)
}

// largestClusters returns the places in the crosstab of as many clusters as can have a rule.
func largestClusters(counted *crosstab.Counts) []int {
	clusters := make([]int, len(counted.Sizes))
	for i := range clusters {
		clusters[i] = i
	}
	slices.SortStableFunc(clusters, func(a, b int) int { return cmp.Compare(counted.Sizes[b], counted.Sizes[a]) })
	return clusters[:min(len(clusters), tree.MaxClasses)]
}

// classesOf returns the class of each of a block's cluster names, or -1.
func (s *sample) classesOf(counted *crosstab.Counts, names []string) []int {
	classes := counted.Clusters.Numbers(names)
	for code, cluster := range classes {
		classes[code] = slices.Index(s.clusters, cluster)
	}
	return classes
}
