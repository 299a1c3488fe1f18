// Package bick is the bic-k stage, which chooses the number of clusters.
package bick

import (
	"context"

	"github.com/elmpipe/elmpipe/stages/internal/clustering/choosek"
	"github.com/elmpipe/elmpipe/stages/internal/findings"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/mixture"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const maxK = 256

// Options configure bic-k. The zero value is the default.
type Options struct {
	MinK, MaxK int
	// Covariance is "auto", "full", "diag", "tied" or "spherical".
	Covariance string
	// VarianceFloor is a fraction of the mean feature variance.
	VarianceFloor float64
	// Rule is "auto", "lowest" or "elbow".
	Rule string
	// Assign appends each row's cluster and probability under the chosen mixture.
	Assign bool
	// Curve, if set, receives a row for each k.
	Curve stage.Sink
}

// About implements stage.Stage.
func (*Options) About() stage.About {
	return stage.About{
		Name:    "bic-k",
		Summary: "choose the number of clusters, by trial clusterings or by the BIC",
		Details: "Sets k for the clusterer after it, and appends nothing; with --assign it appends cluster and probability. " +
			"It buffers the whole input, and fits on a sample.",
		Example: "normalize --auto < measurements.csv | elm-embed | bic-k --curve bic.csv | kmedoids > labelled.arrows",
	}
}

// Declare implements stage.Declarer.
func (o *Options) Declare() stage.Declaration {
	if o.Assign {
		return stage.Declaration{Previous: true, Unembedded: true}
	}
	return stage.Declaration{Previous: true, Unembedded: true, Writes: stage.WritesInput}
}

// Params implements stage.Stage.
func (o *Options) Params() []stage.Param {
	return []stage.Param{
		{Name: "min-k", Value: &o.MinK, Min: 1, Max: maxK, Help: "try no fewer than `K` clusters (default: 1)"},
		{Name: "max-k", Value: &o.MaxK, Min: 1, Max: maxK, Help: "try no more than `K` clusters (default: 50 for auto, or more if the embedding found more groups; else 20)"},
		{Name: "covariance", Value: &o.Covariance, Choices: []string{choosek.Auto, "full", "diag", "tied", "spherical"}, Help: "the `TYPE` of each component's covariance; auto is full up to 32 features, and then diag"},
		{Name: "variance-floor", Value: &o.VarianceFloor, Min: 1e-12, Max: 100, Help: "the least variance of a component, as a `FRACTION` of the mean feature variance (default: 0.01)"},
		{Name: "rule", Value: &o.Rule, Choices: []string{choosek.Auto, choosek.Lowest, choosek.Elbow}, Help: "the `RULE` that reads k off the curve; auto weighs the BIC with the gaps between trial clusters"},
		{Name: "assign", Value: &o.Assign, Help: "append each row's cluster and probability under the chosen mixture"},
		{Name: "curve", Value: &o.Curve, Help: "write a row for each k to `FILE`"},
	}
}

// Fit implements stage.Fitter.
func (o *Options) Fit(ctx context.Context, in *stage.Input) (stage.Model, error) {
	if o.MaxK > 0 && o.MinK > o.MaxK {
		return nil, stage.Usagef("--min-k %d is above --max-k %d", o.MinK, o.MaxK)
	}
	if in.Previous != nil && !o.Assign {
		return nil, stage.UsageError("--like numbers clusters, which bic-k makes only with --assign; add that, or give --like to the clusterer")
	}
	choice, err := choosek.Choose(ctx, in, choosek.Options{
		HasRangeFlags: true,
		MinK:          o.MinK, MaxK: o.MaxK, Covariance: mixture.Covariance(o.Covariance), VarianceFloor: o.VarianceFloor, Rule: o.Rule,
	})
	if err != nil {
		return nil, err
	}
	choice.AnnounceTrial(in)
	if o.Curve != nil {
		if err := o.Curve(curveTable(choice.Curve)); err != nil {
			return nil, err
		}
	}
	chosen := chosenK{K: choice.K, inputs: in.Features, curve: choice.Curve}
	if o.Assign {
		return newAssigner(ctx, in, chosen, choice)
	}
	if incomplete := choice.Drawn - choice.Sample.Points.Rows; incomplete > 0 {
		in.Warnf("left out %d of the %d rows looked at, which have missing values; normalize fills them", incomplete, choice.Drawn)
	}
	return &chosen, nil
}

func curveTable(curve []findings.CurvePoint) *stage.Table {
	t := &stage.Table{Fields: []stage.Field{{Name: "k", Kind: stage.Integer}, {Name: "bic", Kind: stage.Number}, {Name: "score", Kind: stage.Number}, {Name: "chosen", Kind: stage.Boolean}}}
	for _, point := range curve {
		t.Rows = append(t.Rows, []any{int64(point.K), point.BIC, point.Score, point.Chosen})
	}
	return t
}
