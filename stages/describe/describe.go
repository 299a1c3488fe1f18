// Package describe is the stage that profiles each cluster in the user's own columns and units.
//
// It follows a clusterer, and writes a table in place of its input, with one row for each cluster and
// column. A row gives the cluster's size, its mean, median or commonest value in that column, and a
// "strength" from 0 to 1, which says how well that column alone sets the cluster apart. The summary
// also carries the same findings as prose, for a terminal.
package describe

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/stability"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Options configure describe. The engine's choice of columns says which ones are profiled.
type Options struct {
	// Stability refits the stream's chain on subsamples, and adds the column "stability": the mean of the
	// cluster's best Jaccard match in those fits.
	Stability bool
	// Value names the columns whose totals the prose shares out. By default it takes the evident amounts.
	Value []string
	// Examples names a column by whose text each cluster's most typical rows are shown. It adds the columns
	// "example_1" to "example_3".
	Examples string
}

// About implements stage.Stage.
func (*Options) About() stage.About {
	return stage.About{
		Name:    "describe",
		Summary: "profile each cluster in the original columns and units",
		Details: "Writes one row for each cluster and input column, in place of its input: cluster, column, rows, share, nulls, mean, median, " +
			"overall_median, typical, top_value, top_share, medoid, strength, which runs from 0 to 1 and says how well the column sets " +
			"that cluster apart, for a column of two values rate_of and rate, and for a number sum and sum_share. On a terminal it writes " +
			"a short profile of each cluster instead. --columns and --exclude choose the columns to profile. It buffers the whole input.",
		Example: "elmpipe describe --value spend < labelled.arrows",
	}
}

// Declare implements stage.Declarer.
func (o *Options) Declare() stage.Declaration {
	d := stage.Declaration{Features: stage.NoFeatures, Originals: true, Writes: stage.WritesTable, FitsSubsets: o.Stability}
	if o.Examples != "" {
		d.Features = stage.ScaledFeatures
		d.Sources = true
		d.Unembedded = true
	}
	return d
}

// Params implements stage.Stage.
func (o *Options) Params() []stage.Param {
	return []stage.Param{
		{Name: "stability", Value: &o.Stability, Help: "refit the stages before this one on subsamples, and add how well each cluster repeats"},
		profile.ValueParam(&o.Value),
		profile.ExamplesParam(&o.Examples),
	}
}

// Summarize implements stage.Summarizer.
func (o *Options) Summarize(ctx context.Context, in *stage.Input) (*stage.Summary, error) {
	counted, err := crosstab.CountFinest(in, nil)
	if err != nil {
		return nil, err
	}
	if len(in.Originals) == 0 {
		return nil, errors.New("the input has no column to profile besides elmpipe's own; keep the original columns, or name some with --columns")
	}
	p, err := profile.Build(ctx, in, counted, profile.Options{Values: o.Value, Examples: o.Examples})
	if err != nil {
		return nil, err
	}
	var stable stability.Result
	if o.Stability {
		stable, err = stability.Measure(ctx, in, counted)
		if err != nil {
			return nil, err
		}
	}
	return &stage.Summary{Table: o.table(p, len(in.Segments) > 0, stable.Clusters), Prose: prose(p, stable.Clusters)}, nil
}

// row is one cluster in one column.
type row struct {
	cluster *profile.Cluster
	*profile.Cell
}

// table has a row for each cluster and column. stabilities is in the crosstab's order, or is nil.
func (o *Options) table(p *profile.Profile, isNamed bool, stabilities []float64) *stage.Table {
	t := &stage.Table{Rows: make([][]any, len(p.Clusters)*len(p.Columns))}
	add := func(name string, kind stage.Kind, value func(row) any) {
		t.Fields = append(t.Fields, stage.Field{Name: name, Kind: kind})
		for i := range t.Rows {
			c := &p.Clusters[i/len(p.Columns)]
			t.Rows[i] = append(t.Rows[i], value(row{c, &c.Cells[i%len(p.Columns)]}))
		}
	}
	add("cluster", p.KeyKind, func(r row) any { return r.cluster.Key })
	add("column", stage.Text, func(r row) any { return r.Column.Name })
	add("rows", stage.Integer, func(r row) any { return r.cluster.Rows })
	add("share", stage.Number, func(r row) any { return r.cluster.Share })
	add("nulls", stage.Integer, func(r row) any { return r.Nulls })
	add("mean", stage.Number, func(r row) any { return numberOrNull(r.Mean) })
	add("median", stage.Number, func(r row) any { return numberOrNull(r.Median) })
	add("overall_median", stage.Number, func(r row) any { return numberOrNull(r.Column.Median) })
	add("typical", stage.Text, func(r row) any { return textOrNull(cmp.Or(r.MedianText, r.Top)) })
	add("top_value", stage.Text, func(r row) any { return textOrNull(r.Top) })
	add("top_share", stage.Number, func(r row) any { return numberOrNull(r.TopShare) })
	add("medoid", stage.Text, func(r row) any { return textOrNull(r.Medoid) })
	add("strength", stage.Number, func(r row) any { return numberOrNull(r.Strength) })
	add("rate_of", stage.Text, func(r row) any { return textOrNull(r.Column.RateOf) })
	add("rate", stage.Number, func(r row) any { return numberOrNull(r.Rate) })
	if isNamed { // as in apply, a cluster without a name gets its number
		add("segment", stage.Text, func(r row) any { return cmp.Or(r.cluster.Segment, r.cluster.Name) })
	}
	if stabilities != nil {
		add("stability", stage.Number, func(r row) any { return numberOrNull(stabilities[r.cluster.Index]) })
	}
	add("sum", stage.Number, func(r row) any { return numberOrNull(r.Sum) })
	add("sum_share", stage.Number, func(r row) any { return numberOrNull(r.SumShare) })
	if o.Examples == "" {
		return t
	}
	for n := range profile.ExamplesPerCluster {
		add(fmt.Sprint("example_", n+1), stage.Text, func(r row) any {
			if n >= len(r.cluster.Examples) {
				return nil
			}
			return r.cluster.Examples[n]
		})
	}
	return t
}

func numberOrNull(v float64) any {
	if stage.Missing(v) {
		return nil
	}
	return v
}

func textOrNull(s *string) any {
	if s == nil {
		return nil
	}
	return *s
}
