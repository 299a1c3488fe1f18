// Package partition is what every clusterer does around its own search: settle k, draw a sample,
// label rows by their nearest centre, and number the clusters.
package partition

import (
	"context"

	"github.com/elmpipe/elmpipe/stages/internal/clustering/choosek"
	"github.com/elmpipe/elmpipe/stages/internal/embedding/viewfit"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/internal/findings"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Request is what a clusterer wants prepared.
type Request struct {
	// K is the user's, or 0 to take the one set upstream, or failing that to choose one.
	K int
	// NoK is for a method that needs no k: Setup.K is then 0, and the features are seen as they are.
	NoK    bool
	Metric Metric
	// Limits bound the clusters' sizes. The clusterer must then call HoldLimits.
	Limits Limits
	// SampleRows gives the default size of the sample, once k is known. It grows to leave each cluster enough rows.
	SampleRows func(k int) int
}

// Setup is a sample that has at least K distinct points.
type Setup struct {
	*featurespace.Sample
	K int
	// Rough says that the search of the sample should be brief.
	Rough bool
	// Start may hold K points near which the centres are likely to lie.
	Start kernel.Matrix
	// choice is set if K was chosen here. NewCenters announces it.
	choice *choosek.Choice
	// bounds is nil without limits on size, and offsets is set if HoldLimits had to move the borders.
	bounds  *bounds
	offsets *Offsets
	// Sizes may be set by a clusterer that has counted each cluster's rows, to spare NewCenters a pass.
	Sizes []float64
}

// Prepare settles k, and draws and announces the sample.
func Prepare(ctx context.Context, in *stage.Input, r Request) (*Setup, error) {
	bounds, err := r.Limits.resolve(in, r.Metric)
	if err != nil {
		return nil, err
	}
	setup := &Setup{bounds: bounds}
	if err := setup.settleK(ctx, in, r); err != nil {
		return nil, err
	}
	if err := checkSize(in.Features, setup.K); err != nil {
		return nil, err
	}
	usual := featurespace.SampleSize(in, r.SampleRows(setup.K))
	hint, err := viewfit.Of(in.Features)
	if err != nil {
		return nil, err
	}
	mode := r.Metric.mode()
	isViewed := hint != nil && setup.K > 1
	if isViewed && mode == featurespace.Distances {
		mode = featurespace.Verbatim // as a view takes it
	}
	sample, err := featurespace.Fit(in, grownSample(in, usual, setup.K), mode)
	if err != nil {
		return nil, err
	}
	sample.Announce(in)
	sample.NoteDominantColumn(in)
	if err := sample.Watch(ctx, in); err != nil {
		return nil, err
	}
	setup.Sample = sample
	if isViewed {
		if err := setup.takeView(ctx, in, hint, r.Metric); err != nil {
			return nil, err
		}
	}
	setup.Rough = isCostly(in, usual, setup.K, setup.Points.Cols)
	return setup, ensureDistinct(in, setup.Sample, setup.K)
}

// settleK takes the user's k, or else the one set upstream, or else chooses one.
func (s *Setup) settleK(ctx context.Context, in *stage.Input, r Request) error {
	upstream, err := findings.K.Get(in.Findings)
	if err != nil {
		return err
	}
	if latest, _ := findings.K.Latest(in.Findings); r.K == 0 && latest != upstream {
		in.Cautionf("not using k = %d, which was chosen upstream on other features; give -k %d to keep it", latest, latest)
	}
	switch {
	case r.NoK:
	case r.K > 0:
		s.K = r.K
	case upstream > 0:
		s.K = upstream
	default:
		return s.chooseK(ctx, in)
	}
	if s.bounds != nil {
		return s.bounds.check(s.K)
	}
	return nil
}

// chooseK keeps to the ks that can meet the limits on size.
func (s *Setup) chooseK(ctx context.Context, in *stage.Input) (err error) {
	var options choosek.Options
	if s.bounds != nil {
		if err := s.bounds.check(0); err != nil {
			return err
		}
		fewest, most := s.bounds.kRange()
		if fewest >= min(most, viewfit.MaxChosenK) {
			in.Notef("k = %d, the fewest clusters that can keep to the limits on size", fewest)
			s.K = fewest
			return nil
		}
		options = choosek.Options{MinK: fewest, IsRangeFixed: true}
		if most < viewfit.MaxChosenK {
			options.MaxK = most
		}
	}
	s.choice, err = choosek.Choose(ctx, in, options)
	if err != nil {
		return err
	}
	s.K = s.choice.K
	return nil
}

// takeView puts the sample in the view for k.
func (s *Setup) takeView(ctx context.Context, in *stage.Input, hint *viewfit.Hint, metric Metric) error {
	viewed, view, err := hint.ViewSample(ctx, in, s.Sample, s.K)
	if err != nil {
		return err
	}
	// A view can merge rows that the whole embedding keeps apart.
	if len(distinctPoints(viewed.Points, s.K)) < s.K {
		return nil
	}
	s.Sample = viewed
	if metric == Euclidean && view.Centers.Rows == s.K {
		s.Start = view.Centers
	}
	return nil
}

// announce tells the user the chosen k, with the verdict that score and the report will give the same clusters.
func announce(in *stage.Input, choice *choosek.Choice, group Grouper) error {
	ground := choice.Ground()
	block, _, err := in.Sample(in.Features, ground.SampleSize)
	if err != nil {
		return err
	}
	var clusters []int
	for _, cluster := range group(block) {
		clusters = append(clusters, int(cluster))
	}
	choice.Announce(in, ground.Measure(clusters, choice.K).Verdict())
	return nil
}
