// Package profile says what each cluster holds in each of the user's columns, and which columns
// set it apart from the other rows.
//
// For each cluster and column it finds the rule, a range of numbers or a set of texts, with the
// largest gap: the share of the cluster's rows that meet the rule, minus the share of the other rows
// that do. For numbers the gap is the two-sample Kuiper statistic. Then
//
//	strength = max(0, (gap - chance) / (1 - chance)),
//
// where chance is about the gap that one random grouping in twenty would reach. For a continuous
// column, with n rows in the cluster and m outside, it is 1.75·√(1/n + 1/m).
//
// The columns are read a few at a time, in one pass each. Memory does not grow with the rows: numbers
// are sampled (sample.go), and texts are counted approximately (counter.go), once there are too many.
package profile

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/elmpipe/elmpipe/stages/internal/circle"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// maxCells bounds the clusters times the columns.
	maxCells = 500_000
	// minStrength is the strength below which a column is not worth a reader's attention.
	minStrength = 0.1
)

// Profile describes the rows that have a cluster.
type Profile struct {
	Rows     int64
	Clusters []Cluster // in the order of their names
	Columns  []Column
	// KeyKind is the kind of the clusters' keys.
	KeyKind stage.Kind
	// Label is the place of the known classes among the columns, or -1.
	Label int
	// Values are the totals to show: those that the user named, or else the evident amounts.
	Values []Value
	// ExamplesOf is the name of the column that the clusters' Examples are from, safe to print. It is empty without them.
	ExamplesOf string
	// Caveats say what was approximated.
	Caveats []string
}

// Cluster is one cluster, with a cell for each column.
type Cluster struct {
	crosstab.Cluster
	Share float64
	Cells []Cell
	// Examples are the texts of its most typical rows, the most typical first.
	Examples []string
}

// Column is one of the user's columns, over all clusters.
type Column struct {
	stage.Field
	// Title is the name, safe to print. If it had to be shortened, it still differs from the others.
	Title string
	// Identifier marks a column whose values may follow the clusters, but explain nothing.
	Identifier bool
	// Period is 0 unless the column goes round, as hours and longitudes do. Its means and medians are then circular.
	Period float64
	// Median is NaN unless the column has numbers.
	Median float64
	// Typical is the median or else the commonest value, rounded for reading.
	Typical string
	// TopShare is the share of the rows that have the commonest value. It is NaN if Typical is a median.
	TopShare float64
	// RateOf is nil unless the column has just two values. It is then the one that a rate counts, and Rate
	// is its share of the rows that have either.
	RateOf *string
	Rate   float64
	// Sum is NaN unless the column's values add up.
	Sum float64

	// isNamedValue means that the user asked for its total, and isGraded that it has a total and over two values.
	isNamedValue, isGraded bool
}

// Cell is one column within one cluster. A number that does not apply is NaN, and a text nil.
type Cell struct {
	Column       *Column
	Nulls        int64
	Mean, Median float64
	// SumShare is Sum over the column's. With values of both signs it may be below 0 or above 1.
	Sum, SumShare float64
	// TopShare is the share of the cluster's rows that have the commonest value.
	TopShare float64
	// Rate is the share of the column's RateOf, among the cluster's rows that have a value.
	Rate float64
	// MedianText is the median, Top the commonest value, and Medoid the medoid's value, all unrounded.
	MedianText, Top, Medoid *string
	// Typical is the median or else the commonest value, rounded for reading.
	Typical string
	// Strength runs from 0, for a column that says nothing of the cluster, to 1, for one that alone
	// picks out its rows.
	Strength float64
	Trait    Trait
}

// Trait is the rule that best sets a cluster apart in one column.
type Trait struct {
	// Rule completes the sentence "these rows are ...": `12 or more`, `"pro"`, `missing`. It is safe to print.
	Rule string
	// Inside and Outside are the shares of the cluster's rows, and of the others, that meet the rule. Inside
	// is the smaller if the rule names the texts that the cluster lacks.
	Inside, Outside float64
	// Direction is 1 or -1 if the rule is a range of high or of low values, and else 0.
	Direction int
}

// Distinction is a cell that sets its cluster apart.
type Distinction struct {
	Cell
	// Alike counts the further text columns that have the very same trait, as when one answer settles several.
	Alike int64
}

// Distinctive returns what sets the cluster apart, strongest first, and at most limit of it.
func (c Cluster) Distinctive(limit int) []Distinction {
	cells := slices.DeleteFunc(slices.Clone(c.Cells), func(cell Cell) bool { return !cell.IsDistinctive() })
	slices.SortStableFunc(cells, func(a, b Cell) int { return cmp.Compare(b.Strength, a.Strength) })
	var found []Distinction
	for _, cell := range cells {
		same := slices.IndexFunc(found, func(d Distinction) bool {
			return d.Trait == cell.Trait && d.Column.Kind == stage.Text && cell.Column.Kind == stage.Text
		})
		if same >= 0 {
			found[same].Alike++
		} else if len(found) < limit {
			found = append(found, Distinction{Cell: cell})
		}
	}
	return found
}

// IsDistinctive reports whether the cell is strong enough to mention.
func (c Cell) IsDistinctive() bool { return c.Strength >= minStrength }

// HasMedian reports whether the cell's Typical is a median.
func (c Cell) HasMedian() bool { return c.MedianText != nil && c.Column.Kind != stage.Boolean }

// Largest returns the largest clusters, at most limit of them, in the order of their names.
func (p *Profile) Largest(limit int) []Cluster {
	clusters := slices.Clone(p.Clusters)
	slices.SortStableFunc(clusters, func(a, b Cluster) int { return cmp.Compare(b.Rows, a.Rows) })
	clusters = clusters[:min(limit, len(clusters))]
	slices.SortFunc(clusters, byName)
	return clusters
}

func byName(a, b Cluster) int { return CompareNames(a.Name, b.Name) }

// builder holds what the passes share. Until Build sorts them, clusters are in the crosstab's order.
type builder struct {
	*Profile
	ctx    context.Context
	in     *stage.Input
	counts *crosstab.Counts
	// medoids holds each cluster's medoid row, or -1.
	medoids []int64
}

// Options say what a profile has besides its cells. Each holds the user's names or patterns, of any of the input's columns.
type Options struct {
	// Values are the columns for Profile.Values.
	Values []string
	// Examples is the column for Cluster.Examples. The stage must then declare Sources, Unembedded and some features.
	Examples string
}

// Build profiles the input's Originals.
func Build(ctx context.Context, in *stage.Input, counted *crosstab.Counts, options Options) (*Profile, error) {
	named, err := findValues(in, options.Values)
	if err != nil {
		return nil, err
	}
	// A named value that is not to be profiled goes through the passes all the same, and is then dropped.
	unprofiled := slices.DeleteFunc(slices.Clone(named), func(f stage.Field) bool { return slices.ContainsFunc(in.Originals, hasName(f.Name)) })
	fields := slices.Concat(in.Originals, unprofiled)
	if k := len(counted.Sizes); k*len(fields) > maxCells {
		return nil, fmt.Errorf("%d clusters times %d columns is above the limit of %d; choose fewer with --columns", k, len(fields), maxCells)
	}

	b := &builder{Profile: newProfile(in, fields, counted), ctx: ctx, in: in, counts: counted}
	values, err := b.markValues(named)
	if err != nil {
		return nil, err
	}
	if err := b.makePasses(options.Examples); err != nil {
		return nil, err
	}
	if values == nil && len(b.Clusters) > 1 {
		values = b.evidentValues()
	}
	for _, j := range values {
		b.Values = append(b.Values, b.value(j))
	}

	b.keepColumns(len(in.Originals))
	slices.SortFunc(b.Clusters, byName)
	for _, caveat := range b.Caveats {
		in.Notef("%s", caveat)
	}
	return b.Profile, nil
}

// makePasses fills the cells, and finds the examples if a column is named for them.
func (b *builder) makePasses(examples string) error {
	if err := b.findMedoids(); err != nil {
		return err
	}
	if examples != "" {
		if err := b.findExamples(examples); err != nil {
			return err
		}
	}
	texts, err := b.profileNumbers()
	if err != nil {
		return err
	}
	return b.profileTexts(texts)
}

// keepColumns drops all but the first n columns.
func (p *Profile) keepColumns(n int) {
	p.Columns = p.Columns[:n]
	for i := range p.Clusters {
		p.Clusters[i].Cells = p.Clusters[i].Cells[:n]
	}
	if p.Label >= n {
		p.Label = -1
	}
}

// newProfile returns a profile that has the clusters' names and sizes, and empty cells.
func newProfile(in *stage.Input, fields []stage.Field, counted *crosstab.Counts) *Profile {
	nan := math.NaN()
	p := &Profile{Rows: counted.Rows, Columns: make([]Column, len(fields))}
	p.Label = slices.IndexFunc(fields, func(f stage.Field) bool { return in.Label != nil && f.Name == in.Label.Name })
	periods := circle.Periods(in.Findings)
	titles := Titles(fields, TitleWidth)
	cells := make([]Cell, len(fields))
	for j, f := range fields {
		p.Columns[j] = Column{Field: f, Title: titles[j], Identifier: in.Identifiers[f.Name], Median: nan, TopShare: nan, Rate: nan, Sum: nan}
		if f.Kind.Numeric() && f.Kind != stage.Vector {
			p.Columns[j].Period = periods[f.Name]
		}
		cells[j] = Cell{Column: &p.Columns[j], Mean: nan, Median: nan, Sum: nan, SumShare: nan, TopShare: nan, Rate: nan, Strength: nan}
	}
	clusters, keyKind := counted.Named(in)
	p.KeyKind = keyKind
	for _, c := range clusters {
		p.Clusters = append(p.Clusters, Cluster{Cluster: c, Share: float64(c.Rows) / float64(p.Rows), Cells: slices.Clone(cells)})
	}
	return p
}

// CompareNames orders the names of clusters or classes: numbers by value, and then the rest as text.
func CompareNames(a, b string) int {
	value := func(name string) float64 {
		if v, err := strconv.ParseFloat(name, 64); err == nil {
			return v
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(value(a), value(b)), cmp.Compare(a, b))
}
