// Package choosek chooses the number of clusters. A rule gives each k a score, and the lowest wins.
//
// The default rule (auto.go) clusters a sample for each k as a clusterer would (trials.go), takes some measures
// of each result (measures.go), and rates those with a small trained network (scorer.go).
//
// The other rules (sweep.go) fit a Gaussian mixture by EM for each k, and read k off
//
//	BIC = p·ln N - 2·ln L,
//
// for p parameters, N rows and the likelihood L, as in the BELMKN paper (Senthilnath and others, 2018).
// For d coordinates an iteration costs O(N·k·d), or O(N·k·d²) with full covariances.
package choosek

import (
	"cmp"
	"context"
	"fmt"

	"github.com/elmpipe/elmpipe/stages/internal/embedding/viewfit"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/separation"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/internal/findings"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/mixture"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// The rules that read k off the curve.
const (
	Auto   = "auto"
	Lowest = "lowest"
	Elbow  = "elbow"
)

// Options are bic-k's. The zero value is its default choice.
type Options struct {
	MinK, MaxK    int
	Covariance    mixture.Covariance
	VarianceFloor float64
	Rule          string
	// HasRangeFlags says that the calling stage takes --min-k and --max-k. Advice names bic-k's otherwise.
	HasRangeFlags bool
	// IsRangeFixed says that the range follows from other needs, so that no advice to widen it is given.
	IsRangeFixed bool
}

// Choice is a number of clusters, and the grounds for it.
type Choice struct {
	K     int
	Curve []findings.CurvePoint
	// Sample holds the complete rows among the Drawn.
	Sample *featurespace.Sample
	Drawn  int

	options Options
	// distinct is the number of distinct points in Sample.
	distinct int
	// fits holds the mixture of each k, if they were fitted to the points of Sample.
	fits map[int]*mixture.Mixture
	// bench and trials are set by the auto rule.
	bench  *Bench
	trials []*Trial
}

// Choose scores each k and takes the best. The caller must then call one of the Announce methods.
func Choose(ctx context.Context, in *stage.Input, o Options) (*Choice, error) {
	o.Rule = cmp.Or(o.Rule, Auto)
	o.MinK = cmp.Or(o.MinK, 1)
	if o.Covariance == Auto {
		o.Covariance = ""
	}
	size := featurespace.SampleSize(in, separation.SampleRows)
	sample, err := featurespace.Fit(in, size, featurespace.Distances)
	if err != nil {
		return nil, err
	}
	c := &Choice{Sample: sample, Drawn: int(min(int64(size), in.Rows())), options: o, distinct: len(sample.Points.DistinctRows())}
	if sample.NeedsNote(in) {
		in.Notef("choosing k on a sample of %d of the %d rows (--sample changes it)", c.Drawn, in.Rows())
	}
	if o.MinK > c.distinct {
		return nil, fmt.Errorf("--min-k is %d, but the number of distinct complete rows looked at is only %d; lower it", o.MinK, c.distinct)
	}
	if o.Rule == Auto {
		err = c.scoreByTrials(ctx, in)
	} else {
		err = c.scoreByBIC(ctx, in)
	}
	if err != nil {
		return nil, err
	}
	best := &c.Curve[c.ranking()[0]]
	best.Chosen = true
	c.K = best.K
	return c, nil
}

// lastK is the end of the range: the user's, or else the rule's default.
func (c *Choice) lastK(byDefault int) int {
	return min(max(cmp.Or(c.options.MaxK, byDefault), c.options.MinK), c.distinct)
}

// Mixture returns a mixture of K components, and the space that it lives in. Of a hinted embedding,
// that is the view that the clusterers get.
func (c *Choice) Mixture(ctx context.Context, in *stage.Input) (*mixture.Mixture, *featurespace.Space, error) {
	const restarts = 4
	if err := c.Sample.Watch(ctx, in); err != nil {
		return nil, nil, err
	}
	hint, err := viewfit.Of(in.Features)
	if err != nil {
		return nil, nil, err
	}
	if c.fits != nil && (hint == nil || c.options.Rule != Auto) {
		return c.fits[c.K], c.Sample.Space, nil
	}
	sample := c.Sample
	spread := sample.Points
	if hint != nil && c.K > 1 {
		viewed, view, err := hint.ViewSample(ctx, in, sample, c.K)
		if err != nil {
			return nil, nil, err
		}
		sample = viewed
		// The parts lie so far apart that a floor taken from their positions would blur all else.
		spread = viewed.Points.Columns(0, view.BlendDims())
	}
	options, err := c.options.forMixture(spread, in.Seed)
	if err != nil {
		return nil, nil, err
	}
	options.Restarts = restarts
	options.Threads = in.Threads
	fit, err := mixture.Fit(ctx, sample.Points, c.K, options)
	if err != nil {
		return nil, nil, unfitted(c.K, err)
	}
	return fit, sample.Space, nil
}

// forMixture fills in the defaults for a fit to x.
func (o Options) forMixture(x kernel.Matrix, seed uint64) (mixture.Options, error) {
	const (
		defaultFloor = 0.01
		// A covariance matrix costs the square of the width, in time and in rows to estimate it from.
		widestFullByDefault = 32
		widestCorrelated    = 512
	)
	covariance := o.Covariance
	switch {
	case covariance == "" && x.Cols <= widestFullByDefault:
		covariance = mixture.Full
	case covariance == "":
		covariance = mixture.Diag
	case (covariance == mixture.Full || covariance == mixture.Tied) && x.Cols > widestCorrelated:
		return mixture.Options{}, stage.Usagef("--covariance %s on %d features is above the limit of %d; use diag, or run elm-embed first", covariance, x.Cols, widestCorrelated)
	}
	floor := cmp.Or(o.VarianceFloor, defaultFloor) * cmp.Or(x.TotalVariance()/float64(x.Cols), 1)
	return mixture.Options{Covariance: covariance, Floor: floor, Seed: seed}, nil
}

func unfitted(k int, cause error) error {
	return fmt.Errorf("no mixture of %d components fits: %w; raise --variance-floor", k, cause)
}
