package score

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/silhouette"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// clusterStats is one cluster's size and shape.
type clusterStats struct {
	rows     float64
	centroid []float64
	// distances and squares sum each row's distance to the centroid, and its square.
	distances, squares float64
}

// scatter is the mean distance of the cluster's rows from its centroid.
func (c clusterStats) scatter() float64 { return c.distances / c.rows }

// measureGeometry sets the internal scores, which need no label.
func (s scores) measureGeometry(ctx context.Context, in *stage.Input, counted *crosstab.Counts) error {
	if len(in.Features) == 0 {
		undefined(in, "the input has no numeric column to measure distances on", distanceScores...)
		return nil
	}
	size := silhouette.SampleSize(in)
	sample, err := featurespace.Fit(in, size, featurespace.Distances)
	if err != nil {
		return err
	}
	stats, err := measureClusters(in, sample.Space, counted)
	if err != nil {
		return err
	}

	rows := 0.0
	for _, c := range stats {
		rows += c.rows
	}
	if rows < s["rows"] {
		in.Warnf("the geometry leaves out %.0f rows that have a cluster but a missing feature", s["rows"]-rows)
	}
	if len(stats) < 2 || float64(len(stats)) == rows {
		undefined(in, "they need at least two clusters, and one with more than one row", distanceScores...)
		return nil
	}

	s.measureCalinskiHarabasz(in, stats, rows)
	if err := s.measureDaviesBouldin(ctx, in, stats); err != nil {
		return err
	}
	if err := s.measureSilhouette(ctx, in, sample, size, counted); err != nil {
		return err
	}
	return s.measureSeparation(ctx, in, counted)
}

// measureClusters makes two passes over all rows: one for the centroids, and one for the distances
// to them. It returns the clusters that have complete rows.
func measureClusters(in *stage.Input, sp *featurespace.Space, counted *crosstab.Counts) ([]clusterStats, error) {
	centroids, rows, err := counted.Centroids(in, sp)
	if err != nil {
		return nil, err
	}

	sums, err := counted.SumPoints(in, sp, 2, func(sum []float64, point []float32, cluster int, weight float64) {
		square := crosstab.SquaredDistance(point, centroids[cluster])
		sum[0] += float64(weight * math.Sqrt(square))
		sum[1] += float64(weight * square)
	})
	if err != nil {
		return nil, err
	}
	var stats []clusterStats
	for cluster, sum := range sums {
		if rows[cluster] > 0 {
			stats = append(stats, clusterStats{rows: rows[cluster], centroid: centroids[cluster], distances: sum[0], squares: sum[1]})
		}
	}
	return stats, nil
}

func (s scores) measureDaviesBouldin(ctx context.Context, in *stage.Input, stats []clusterStats) error {
	index, err := daviesBouldinIndex(ctx, stats, in.Threads)
	if stage.Missing(index) {
		undefined(in, "two clusters have the same centroid", daviesBouldin)
	} else {
		s[daviesBouldin] = index
	}
	return err
}

// measureCalinskiHarabasz sets the variance ratio (B / (k - 1)) / (W / (n - k)), where B is the sum of
// squares between the k clusters and W that within them.
func (s scores) measureCalinskiHarabasz(log stage.Log, stats []clusterStats, rows float64) {
	mean := make([]float64, len(stats[0].centroid))
	for _, c := range stats {
		floats.AddScaled(mean, c.rows/rows, c.centroid)
	}
	var between, within float64
	for _, c := range stats {
		d := floats.Distance(c.centroid, mean, 2)
		between += c.rows * d * d
		within += c.squares
	}
	k := float64(len(stats))
	if within == 0 {
		undefined(log, "every row equals its cluster's centroid", calinskiHarabasz)
	} else {
		s[calinskiHarabasz] = between / (k - 1) / (within / (rows - k))
	}
}

// measureSilhouette sets the mean silhouette of a sample, which was drawn with the given size.
func (s scores) measureSilhouette(ctx context.Context, in *stage.Input, sample *featurespace.Sample, size int, counted *crosstab.Counts) error {
	kept, clusters, err := counted.Among(in, sample, size)
	if err != nil {
		return err
	}
	if clusters == nil || slices.Min(clusters) == slices.Max(clusters) {
		undefined(in, "the sample holds fewer than two clusters; raise --sample", silhouetteScore)
		return nil
	}
	if sample.Partial(in) {
		in.Notef("the silhouette is of a sample of %d of the %d rows (--sample changes it)", len(kept), in.Rows())
	}
	silhouette.CheckSample(in, clusters, counted.Sizes)
	values, err := silhouette.Values(ctx, sample.Points.Take(kept), clusters, in.Threads)
	s[silhouetteScore] = stat.Mean(values, nil)
	return err
}
