// Package score is the stage that measures a clustering.
//
// It follows a clusterer, and writes one row in place of its input. After the counts "rows" and "k"
// come three internal scores, from Euclidean distances between the features:
//
//   - "silhouette" (Rousseeuw, 1987), from -1 to 1. Higher is better. Its cost is quadratic in the
//     rows, so by default it is measured on at most 10,000.
//   - "davies_bouldin" (Davies and Bouldin, 1979), from 0 up. Lower is better.
//   - "calinski_harabasz" (Caliński and Harabasz, 1974), from 0 up. Higher is better.
//
// Given a label, four external scores compare the clusters with the known classes. Each is 1 at best:
//
//   - "accuracy", the share of rows that are right under the best one-to-one matching.
//   - "purity", the share of rows that are in their cluster's commonest class.
//   - "ari", the adjusted Rand index, which is near 0 for a random clustering.
//   - "nmi", the mutual information divided by the mean of the two entropies.
//
// A label of two values may be an outcome, so a terminal then also gets its rate in each cluster.
//
// Two more scores come last, and say whether to believe the clusters:
//
//   - "separation", from 0 to 1: how much thinner the ground is between the clusters than within them.
//   - "stability", on request: the mean adjusted Rand index of refits on subsamples against this fit.
//
// A score that is undefined, such as the silhouette of one cluster, is null, and a caution says why.
package score

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	silhouetteScore  = "silhouette"
	daviesBouldin    = "davies_bouldin"
	calinskiHarabasz = "calinski_harabasz"
	accuracy         = "accuracy"
	purity           = "purity"
	ari              = "ari"
	nmi              = "nmi"
	separationScore  = "separation"
	stabilityScore   = "stability"
)

var (
	counts          = []string{"rows", "k"}
	geometryScores  = []string{silhouetteScore, daviesBouldin, calinskiHarabasz}
	agreementScores = []string{accuracy, purity, ari, nmi}
	evidenceScores  = []string{separationScore, stabilityScore}
	// distanceScores are all those that are measured on the features.
	distanceScores = slices.Concat(geometryScores, []string{separationScore})
)

// Options configure score. The zero value is the default.
type Options struct {
	// Min holds the least value that each named score may have. If one is lower, or undefined, the
	// output is still whole, but ends with a [stage.GateError]. The keys are the output's column names
	// other than "davies_bouldin", for which lower is better. The external scores need a label.
	Min map[string]float64
	// Report, if set, receives the table of scores. The stage then passes its input on unchanged, so
	// that it can act as a gate in the middle of a pipeline.
	Report stage.Sink
	// Stability refits the stream's chain on subsamples, and adds "stability". A Min for it implies this.
	Stability bool
}

func (o *Options) wantsStability() bool {
	_, gated := o.Min[stabilityScore]
	return o.Stability || gated
}

// About implements stage.Stage.
func (*Options) About() stage.About {
	return stage.About{
		Name:    "score",
		Summary: "measure a clustering, and gate on the result",
		Details: "Writes one row in place of its input: rows, k, silhouette, davies_bouldin and calinski_harabasz and, with a label, " +
			"accuracy, purity, ari and nmi. Then comes separation, which is near 0 for slices of one population and 0.5 or more for " +
			"separate groups, and on request stability. Geometry is measured on the features column, or else on what the clusterer read. " +
			"It buffers the whole input.",
		Example: "score --min stability=0.8 < labelled.arrows",
	}
}

// Declare implements stage.Declarer.
func (o *Options) Declare() stage.Declaration {
	d := stage.Declaration{Features: stage.ScaledFeatures, Unembedded: true, Writes: stage.WritesTable, Gates: len(o.Min) > 0, FitsSubsets: o.wantsStability()}
	if o.Report != nil {
		d.Writes = stage.WritesInput
	}
	return d
}

// Params implements stage.Stage.
func (o *Options) Params() []stage.Param {
	return []stage.Param{
		{Name: "min", Value: &o.Min, Choices: slices.Concat(counts, geometryScores, agreementScores, evidenceScores), Min: -1, Max: 1e18,
			Help: "exit with code 3 if a score is below its bar or undefined, as `SCORE=BAR,...`"},
		{Name: "report", Value: &o.Report, Help: "write the scores to `FILE`, and pass the input on"},
		{Name: "stability", Value: &o.Stability, Help: "refit the stages before this one on subsamples, and add how well the clusters repeat"},
	}
}

// scores holds the defined scores by name.
type scores map[string]float64

// Summarize implements stage.Summarizer.
func (o *Options) Summarize(ctx context.Context, in *stage.Input) (*stage.Summary, error) {
	if err := o.checkMin(in); err != nil {
		return nil, err
	}
	counted, err := crosstab.CountFinest(in, in.Label)
	if err != nil {
		return nil, err
	}

	s := scores{"rows": float64(counted.Rows), "k": float64(len(counted.Clusters.List))}
	if err := s.measureGeometry(ctx, in, counted); err != nil {
		return nil, err
	}
	names := geometryScores
	var rates *outcome
	if in.Label != nil {
		s.measureAgreement(in, counted)
		rates = newOutcome(in, counted)
		noteCeiling(in, counted, rates)
		names = slices.Concat(names, agreementScores)
	}
	names = slices.Concat(names, []string{separationScore})
	if o.wantsStability() {
		if err := s.measureStability(ctx, in, counted); err != nil {
			return nil, err
		}
		names = append(names, stabilityScore)
	}

	summary := &stage.Summary{Gate: s.gate(o.Min)}
	if o.Report != nil {
		return summary, o.Report(s.table(names))
	}
	summary.Table = s.table(names)
	if rates != nil {
		summary.Prose = rates.prose(s, names)
	}
	return summary, nil
}

// checkMin refuses a gate that could not do what the user means by it.
func (o *Options) checkMin(in *stage.Input) error {
	if _, gated := o.Min[daviesBouldin]; gated {
		return stage.Usagef("--min %s would pass the worse clusterings, since lower is better; gate on %s", daviesBouldin, silhouetteScore)
	}
	for _, name := range agreementScores {
		if _, gated := o.Min[name]; gated && in.Label == nil {
			return stage.Usagef("--min %s needs the known classes; name their column with --label", name)
		}
	}
	return nil
}

// undefined tells the user why the named scores are null.
func undefined(log stage.Log, reason string, names ...string) {
	log.Cautionf("null for %s: %s", strings.Join(names, ", "), reason)
}

// table returns one row: the counts, and then the named scores.
func (s scores) table(names []string) *stage.Table {
	t := &stage.Table{Rows: make([][]any, 1)}
	for _, name := range counts {
		t.Fields = append(t.Fields, stage.Field{Name: name, Kind: stage.Integer})
		t.Rows[0] = append(t.Rows[0], int64(s[name]))
	}
	for _, name := range names {
		var cell any
		if value, defined := s[name]; defined {
			cell = value
		}
		t.Fields = append(t.Fields, stage.Field{Name: name, Kind: stage.Number})
		t.Rows[0] = append(t.Rows[0], cell)
	}
	return t
}

// gate returns a GateError that lists every score below its minimum, or nil.
func (s scores) gate(minimums map[string]float64) error {
	var failures []string
	for _, name := range slices.Sorted(maps.Keys(minimums)) {
		if value, defined := s[name]; !defined {
			failures = append(failures, fmt.Sprintf("%s is undefined, so it misses --min %g", name, minimums[name]))
		} else if value < minimums[name] {
			failures = append(failures, fmt.Sprintf("%s is %.6g, below --min %g", name, value, minimums[name]))
		}
	}
	if failures == nil {
		return nil
	}
	return stage.GateError(strings.Join(failures, "; "))
}
