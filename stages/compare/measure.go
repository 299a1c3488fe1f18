package compare

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/separation"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/silhouette"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/stability"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// fitRows is the default size of the sample on which each candidate is fitted.
	fitRows = 10_000
	// silhouetteRows are fewer than score's, which must also serve each cluster. The cost is quadratic, and only the means are shown.
	silhouetteRows = 5000
)

// candidate is one k and its figures, which are NaN where they are undefined.
type candidate struct {
	k             int
	stability     float64
	separation    float64
	silhouette    float64
	smallestShare float64
}

// comparison fills in the candidates, one figure at a time.
type comparison struct {
	in *stage.Input
	// model appends a cluster column for each candidate.
	model      stage.Model
	candidates []candidate
}

func measure(ctx context.Context, in *stage.Input, ground *separation.Ground, s *sweep) ([]candidate, error) {
	size := featurespace.SampleSize(in, fitRows)
	if int64(size) < in.Rows() {
		in.Notef("fitting each k on a sample of %d of the %d rows (--sample changes it)", size, in.Rows())
	}
	c := &comparison{in: in}
	for i := range s.count() {
		c.candidates = append(c.candidates, candidate{k: s.first + i, separation: math.NaN(), silhouette: math.NaN()})
	}

	// The one fit leaves cores idle for much of its time, so the refits run beside it.
	var own [][]int
	var refitted [][][]int
	err := parallel.Steps(in.Threads, func() (err error) {
		own, err = c.fitAndMeasure(ctx, ground, stage.Subset{MaxRows: size, Seed: in.Seed, Stages: []stage.Fitter{s}})
		return err
	}, func() (err error) {
		refitted, err = refit(ctx, in, s)
		return err
	})
	if err != nil {
		return nil, err
	}
	return c.candidates, parallel.Each(ctx, in.Threads, len(c.candidates), func(_, i int) {
		k := c.candidates[i].k
		c.candidates[i].stability = stability.Compare(own[i], k, refitted[i]).Overall
		c.candidates[i].smallestShare = smallestShare(own[i], k)
	})
}

// fitAndMeasure returns each candidate's clusters for the rows that the refits label.
func (c *comparison) fitAndMeasure(ctx context.Context, ground *separation.Ground, subset stage.Subset) (_ [][]int, err error) {
	c.model, err = c.in.FitSubset(ctx, subset)
	if err != nil {
		return nil, err
	}
	if err := c.measureSeparation(ground); err != nil {
		return nil, err
	}
	if err := c.measureSilhouette(ctx); err != nil {
		return nil, err
	}
	return c.label(stability.SampleSize(c.in))
}

func isCluster(f stage.Field) bool { return f.Role == stage.RoleCluster }

// label returns each candidate's clusters for the input's sample of that size.
func (c *comparison) label(size int) ([][]int, error) {
	return stability.Clusterings(c.in, c.model, size, isCluster)
}

// refit returns the clusters that each refit gives, for each candidate.
func refit(ctx context.Context, in *stage.Input, s *sweep) ([][][]int, error) {
	// The user's own columns have no stage before them to refit.
	isAppended := len(in.Features) == 1 && in.Features[0].Role != ""
	refitted, err := stability.Refit(ctx, in, stage.Subset{Upstream: isAppended, Stages: []stage.Fitter{s}}, isCluster)
	if err != nil {
		return nil, err
	}
	return refitted[len(refitted)-s.count():], nil // any before those are of a clusterer upstream
}

func smallestShare(clusters []int, k int) float64 {
	sizes := make([]float64, k)
	for _, cluster := range clusters {
		if cluster >= 0 {
			sizes[cluster]++
		}
	}
	return slices.Min(sizes) / floats.Sum(sizes)
}

func (c *comparison) measureSeparation(ground *separation.Ground) error {
	clusterings, err := c.label(ground.SampleSize)
	if err != nil {
		return err
	}
	for i, clusters := range clusterings {
		if result := ground.Measure(clusters, c.candidates[i].k); result.Defined {
			c.candidates[i].separation = result.Overall
		}
	}
	return nil
}

func (c *comparison) measureSilhouette(ctx context.Context) error {
	scaled := separation.Unembedded(c.in)
	size := min(silhouette.SampleSize(scaled), featurespace.SampleSize(scaled, silhouetteRows))
	sample, err := featurespace.Fit(scaled, size, featurespace.Distances)
	if err != nil {
		return err
	}
	clusterings, err := c.label(size)
	if err != nil {
		return err
	}
	places := sample.Places()
	for i, clusters := range clusterings {
		clusterings[i] = make([]int, len(places))
		for point, place := range places {
			clusterings[i][point] = clusters[place]
		}
	}
	values, err := silhouette.OfEach(ctx, sample.Points, clusterings, c.in.Threads)
	if err != nil {
		return err
	}
	for i := range c.candidates {
		c.candidates[i].silhouette = stat.Mean(slices.DeleteFunc(values[i], math.IsNaN), nil)
	}
	return nil
}
