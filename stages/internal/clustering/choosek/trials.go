package choosek

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/stages/internal/embedding/manifold"
	"github.com/elmpipe/elmpipe/stages/internal/embedding/viewfit"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/separation"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/lloyd"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/mixture"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// The default range leaves this many rows to a cluster, on average.
const rowsPerCluster = 4

// Trial is the sample as a clusterer would part it for one k.
type Trial struct {
	K int
	// Clusters holds the cluster of each sampled row, or -1 if the row has a missing value.
	Clusters   []int
	Separation separation.Result

	bic        float64
	silhouette float64
}

// Bench is a sample on which each k can be tried.
type Bench struct {
	Ground *separation.Ground

	in *stage.Input
	// embedded is the default embedding of the sample's complete rows, and hint describes it.
	embedded kernel.Matrix
	hint     *viewfit.Hint
	splitter *viewfit.Splitter
	// linear holds the leading linear coordinates: as many as fill a panel of the kernels.
	linear kernel.Matrix
	// places holds each complete row's place among the sampled rows.
	places []int
}

// NewBench draws the sample. If the features are not the default embedding, it embeds them, for the choice alone.
func NewBench(ctx context.Context, in *stage.Input, maxK int) (*Bench, error) {
	b := &Bench{in: in}
	var err error
	b.Ground, err = separation.Survey(ctx, in)
	if err != nil {
		return nil, err
	}
	sample, err := featurespace.Fit(in, b.Ground.SampleSize, featurespace.Distances)
	if err != nil {
		return nil, err
	}
	b.places = sample.Places()
	b.hint, err = viewfit.Of(in.Features)
	if err != nil {
		return nil, err
	}
	if b.hint != nil {
		b.embedded = sample.Verbatim().Points
	} else if err := b.embed(ctx, sample.Points); err != nil {
		return nil, err
	}
	first := b.embedded.Cols - b.hint.Linear
	b.linear = b.embedded.Columns(first, first+min(b.hint.Linear, kernel.Panel))
	b.splitter, err = b.hint.NewSplitter(ctx, b.embedded, max(b.LastK(), maxK), in.Seed)
	return b, err
}

func (b *Bench) embed(ctx context.Context, points kernel.Matrix) error {
	network, hint, err := manifold.Fit(ctx, manifold.Input{Points: points}, manifold.Options{Seed: b.in.Seed, Threads: b.in.Threads})
	if err != nil {
		return err
	}
	b.hint = hint
	b.embedded = kernel.NewMatrix(points.Rows, network.Width())
	network.NewEmbedder(0)(b.embedded, points)
	return nil
}

// LastK is the end of the default range. It takes in the embedding's groups, however many they are.
func (b *Bench) LastK() int {
	last := max(min(viewfit.MaxChosenK, b.linear.Rows/rowsPerCluster), 2, b.hint.Groups)
	return min(last, len(b.linear.DistinctRows()))
}

// Try clusters the sample for each of the ks, which rise.
func (b *Bench) Try(ctx context.Context, ks []int) ([]*Trial, error) {
	trials := make([]*Trial, len(ks))
	failures := make([]error, len(ks))
	err := parallel.Each(ctx, b.in.Threads, len(ks), func(_, job int) {
		i := len(ks) - 1 - job // the slowest first
		trials[i], failures[i] = b.try(ctx, ks[i])
	})
	return trials, cmp.Or(err, cmp.Or(failures...))
}

func (b *Bench) try(ctx context.Context, k int) (*Trial, error) {
	labels, err := b.splitter.Split(ctx, k)
	if err != nil {
		return nil, err
	}
	t := &Trial{K: k, Clusters: slices.Repeat([]int{-1}, int(min(int64(b.Ground.SampleSize), b.in.Rows())))}
	for i, label := range labels {
		t.Clusters[b.places[i]] = int(label)
	}
	t.Separation = b.Ground.Measure(t.Clusters, k)
	t.silhouette = centroidSilhouette(b.linear, labels)
	t.bic, err = b.partitionBIC(ctx, labels)
	return t, err
}

// partitionBIC is that of the Gaussians, of diagonal covariance, that fit the trial's clusters, in the linear coordinates.
func (b *Bench) partitionBIC(ctx context.Context, labels []int32) (float64, error) {
	options, err := Options{Covariance: mixture.Diag}.forMixture(b.linear, b.in.Seed)
	if err != nil {
		return 0, err
	}
	fit, err := mixture.Of(ctx, b.linear, lloyd.Result{Centers: lloyd.Centroids(b.linear, labels), Labels: labels}, options)
	if err != nil {
		return 0, err
	}
	return fit.BIC(b.linear.Rows), nil
}

// centroidSilhouette is the mean of 1 - a/b, for a row's distances a and b to the two nearest centroids.
func centroidSilhouette(x kernel.Matrix, labels []int32) float64 {
	centroids := lloyd.Centroids(x, labels)
	packed := kernel.Pack(centroids)
	squares := kernel.NewMatrix(x.Rows, packed.Stride())
	kernel.Pairwise(kernel.SquaredEuclidean, squares.Data, x, packed)

	sum := 0.0
	for i := range x.Rows {
		nearest := float32(math.MaxFloat32)
		second := nearest
		for _, square := range squares.Row(i)[:centroids.Rows] {
			if square < second {
				second = max(square, nearest)
				nearest = min(square, nearest)
			}
		}
		sum += 1 - math.Sqrt(float64(nearest/cmp.Or(second, 1)))
	}
	return sum / float64(x.Rows)
}
