// Package compare is the stage that lays the candidates for k side by side.
//
// It stands in place of a clusterer, runs kmedoids for each k, and writes a row for each:
//
//   - "k", the number of clusters.
//   - "stability", "separation" and "silhouette", as the score stage defines them.
//   - "smallest_share", the share of the rows that the smallest cluster holds.
//   - "chosen", true for the k that bic-k's default rule takes from the same range.
//
// Every figure is measured on a sample. The summary also carries the table as prose, for a terminal.
package compare

import (
	"cmp"
	"context"
	"errors"

	"github.com/elmpipe/elmpipe/stages/internal/clustering/choosek"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/separation"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	maxK = 256
	// The default range ends at defaultLastK, or pastChosen beyond the chosen k if that is larger.
	defaultLastK = 8
	pastChosen   = 2
)

// Options configure compare. The zero value is the default.
type Options struct {
	// MinK and MaxK bound the candidates, and the choice among them, as they do for bic-k.
	MinK, MaxK int
}

// About implements stage.Stage.
func (*Options) About() stage.About {
	return stage.About{
		Name:    "compare",
		Summary: "lay the candidates for the number of clusters side by side",
		Details: "Stands in place of a clusterer, and runs kmedoids for each k. Writes one row for each, in place of its input: k, stability, " +
			"separation, silhouette, smallest_share and chosen, which marks the k that bic-k would take. On a terminal it also says why. " +
			"It buffers the whole input, and fits on samples.",
		Example: "normalize --auto < measurements.csv | elm-embed | elmpipe compare --max-k 10",
	}
}

// Declare implements stage.Declarer.
func (*Options) Declare() stage.Declaration {
	return stage.Declaration{Features: stage.LatestVector, Writes: stage.WritesTable, FitsSubsets: true, Unembedded: true}
}

// Params implements stage.Stage.
func (o *Options) Params() []stage.Param {
	return []stage.Param{
		{Name: "min-k", Value: &o.MinK, Min: 2, Max: maxK, Help: "start at `K` clusters (default: 2)"},
		{Name: "max-k", Value: &o.MaxK, Min: 2, Max: maxK, Help: "end at `K` clusters (default: 8, or two past the chosen k)"},
	}
}

// Summarize implements stage.Summarizer.
func (o *Options) Summarize(ctx context.Context, in *stage.Input) (*stage.Summary, error) {
	if o.MaxK > 0 && o.MinK > o.MaxK {
		return nil, stage.Usagef("--min-k %d is above --max-k %d", o.MinK, o.MaxK)
	}
	if len(in.Features) == 0 {
		return nil, errors.New("the input has no numeric column to cluster; put normalize before this stage")
	}
	choice, err := choosek.Choose(ctx, in, choosek.Options{MinK: o.MinK, MaxK: o.MaxK, HasRangeFlags: true})
	if err != nil {
		return nil, err
	}
	if choice.K < 2 {
		return nil, errors.New("the rows looked at are all alike, so there are no clusterings to compare; check the features")
	}

	// The curve ends where the sample runs out of distinct rows.
	lastTried := choice.Curve[len(choice.Curve)-1].K
	last := min(cmp.Or(o.MaxK, max(defaultLastK, choice.K+pastChosen)), lastTried)
	if last < o.MaxK {
		in.Notef("stopping at k = %d, since the rows looked at allow no more", last)
	}
	candidates, err := measure(ctx, in, choice.Ground(), &sweep{first: max(o.MinK, 2), last: last})
	if err != nil {
		return nil, err
	}
	choice.Announce(in, separation.VerdictOf(candidates[choice.K-candidates[0].k].separation))
	return &stage.Summary{Table: table(candidates, choice.K), Prose: prose(candidates, choice.K, choice.Doubt())}, nil
}

func table(candidates []candidate, chosen int) *stage.Table {
	t := &stage.Table{Fields: []stage.Field{
		{Name: "k", Kind: stage.Integer},
		{Name: "stability", Kind: stage.Number},
		{Name: "separation", Kind: stage.Number},
		{Name: "silhouette", Kind: stage.Number},
		{Name: "smallest_share", Kind: stage.Number},
		{Name: "chosen", Kind: stage.Boolean},
	}}
	for _, c := range candidates {
		t.Rows = append(t.Rows, []any{
			int64(c.k),
			numberOrNull(c.stability),
			numberOrNull(c.separation),
			numberOrNull(c.silhouette),
			numberOrNull(c.smallestShare),
			c.k == chosen,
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
