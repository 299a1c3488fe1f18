// Package rules is the stage that restates the clusters as a few rules on the user's own columns.
//
// It follows a clusterer, and writes a table in place of its input, with a row for each rule: the rule in
// words and in SQL, and how true it is to its cluster. The summary also carries the rules as prose, for a terminal.
package rules

import (
	"cmp"
	"context"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/rules"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Options configure rules. The engine's choice of columns says which ones the rules may use.
type Options struct {
	// MaxRules is the most rules to give. If it is 0, there are the fewest that lose little.
	MaxRules int
	// Case, if set, is given the rules as one CASE expression.
	Case stage.TextSink
}

// About implements stage.Stage.
func (*Options) About() stage.About {
	return stage.About{
		Name:    "rules",
		Summary: "restate the clusters as a few rules on the original columns, in words and SQL",
		Details: "Fits a small decision tree, and writes a row for each leaf in place of its input: cluster, segment if the clusters have " +
			"names, rule, sql, rows, precision and coverage. Every possible row meets exactly one rule. On a terminal it lists the rules by " +
			"cluster instead. It uses the columns that the clusters were made from, unless --columns names others. It buffers the whole input.",
		Example: "elmpipe rules --case segments.sql < labelled.arrows",
	}
}

// Declare implements stage.Declarer.
func (*Options) Declare() stage.Declaration {
	return stage.Declaration{Features: stage.NoFeatures, Originals: true, Writes: stage.WritesTable}
}

// Params implements stage.Stage.
func (o *Options) Params() []stage.Param {
	return []stage.Param{
		{Name: "max-rules", Value: &o.MaxRules, Min: 1, Max: rules.MaxRules, Help: "give at most `N` rules (default: the fewest that lose little)"},
		{Name: "case", Value: &o.Case, Help: "write the rules to `FILE` as one CASE expression in standard SQL"},
	}
}

// Summarize implements stage.Summarizer.
func (o *Options) Summarize(ctx context.Context, in *stage.Input) (*stage.Summary, error) {
	counted, err := crosstab.CountFinest(in, nil)
	if err != nil {
		return nil, err
	}
	set, err := rules.Find(ctx, in, counted, o.MaxRules)
	if err != nil {
		return nil, err
	}
	if set.Misfit != "" {
		in.Cautionf("%s; label rows with apply or sql instead", set.Misfit)
	} else if without := withoutRules(set); without != "" {
		in.Cautionf("no rule gives %s", without)
	}
	if o.Case != nil {
		if err := o.Case(set.Case()); err != nil {
			return nil, err
		}
	}
	return &stage.Summary{Table: table(set, len(in.Segments) > 0), Prose: prose(set)}, nil
}

// table has a row for each rule. As in apply, a cluster without a name has its number as its segment.
func table(set *rules.Set, isNamed bool) *stage.Table {
	t := &stage.Table{Fields: []stage.Field{{Name: "cluster", Kind: set.KeyKind}}}
	if isNamed {
		t.Fields = append(t.Fields, stage.Field{Name: "segment", Kind: stage.Text})
	}
	t.Fields = append(t.Fields,
		stage.Field{Name: "rule", Kind: stage.Text},
		stage.Field{Name: "sql", Kind: stage.Text},
		stage.Field{Name: "rows", Kind: stage.Integer},
		stage.Field{Name: "precision", Kind: stage.Number},
		stage.Field{Name: "coverage", Kind: stage.Number},
	)
	for _, c := range set.Clusters {
		for _, r := range c.Rules {
			row := []any{c.Key}
			if isNamed {
				row = append(row, cmp.Or(c.Segment, c.Name))
			}
			t.Rows = append(t.Rows, append(row, r.Words, r.SQL, r.Rows, r.Precision, r.Coverage))
		}
	}
	return t
}
