// Package silhouette measures how well each point sits in its cluster (Rousseeuw, "Silhouettes: a
// graphical aid to the interpretation and validation of cluster analysis", 1987).
//
// If a is a point's mean Euclidean distance to the other points of its cluster, and b is its least
// mean distance to the points of another cluster, its silhouette is
//
//	(b - a) / max(a, b),
//
// which runs from -1 to 1. For n points of d coordinates it takes O(n²·d) time, so callers measure a
// sample. No n × n matrix is kept: each thread holds one small tile of it.
package silhouette

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// SampleSize returns how many rows to measure. The cost is quadratic, so even --sample is capped.
func SampleSize(in *stage.Input) int {
	const (
		defaultRows = 10_000
		maxRows     = 200_000
	)
	return min(featurespace.SampleSize(in, defaultRows), maxRows)
}

// CheckSample cautions the user if more than one sampled row in twenty is the only one sampled from
// a larger cluster. Such a row has a silhouette of 0, which biases the mean. clusters holds the
// cluster of each sampled row, and sizes the size of each cluster in the whole input.
func CheckSample(log stage.Log, clusters []int, sizes []int64) {
	sampled := make([]int, len(sizes))
	for _, cluster := range clusters {
		sampled[cluster]++
	}
	isolated := 0
	for cluster, rows := range sampled {
		if rows == 1 && sizes[cluster] > 1 {
			isolated++
		}
	}
	if 20*isolated > len(clusters) {
		log.Cautionf("the silhouette is drawn towards 0, since %d of the %d sampled rows have no other row of their cluster in the sample; raise --sample",
			isolated, len(clusters))
	}
}

// A tile of distances, from tileRows points to the tileCols whose silhouettes are being found, stays in the cache.
const (
	tileRows = 96
	tileCols = 4 * kernel.Panel
)

// Values returns each point's silhouette; a point alone in its cluster has 0. clusters holds each
// point's cluster, and must name at least two.
func Values(ctx context.Context, points kernel.Matrix, clusters []int, threads int) ([]float64, error) {
	values, err := OfEach(ctx, points, [][]int{clusters}, threads)
	return values[0], err
}

// OfEach is Values for several clusterings of the same points, and measures each distance once for all of them.
// A point in cluster -1 is left out of that clustering. Its silhouette is NaN, as are all if there is one cluster.
func OfEach(ctx context.Context, points kernel.Matrix, clusterings [][]int, threads int) ([][]float64, error) {
	cells, firsts := intersect(clusterings)
	values := make([][]float64, len(clusterings))
	sizes := make([][]float64, len(clusterings))
	for c, clusters := range clusterings {
		values[c] = make([]float64, points.Rows)
		sizes[c] = sizesOf(clusters)
	}

	meters := make([]meter, threads)
	jobs := (points.Rows + tileCols - 1) / tileCols
	err := parallel.Each(ctx, threads, jobs, func(worker, job int) {
		from := job * tileCols
		to := min(from+tileCols, points.Rows)
		m := &meters[worker]
		m.sumByCell(points, points.Slice(from, to), cells, len(firsts))
		for c, clusters := range clusterings {
			m.sumByCluster(clusters, firsts, len(sizes[c]))
			for i := from; i < to; i++ {
				values[c][i] = m.silhouette(i-from, clusters[i], sizes[c])
			}
		}
	})
	return values, err
}

// intersect numbers the cells: the sets of points that share a cluster in every clustering. It returns each
// point's cell, and each cell's first point.
func intersect(clusterings [][]int) (cells []int32, firsts []int) {
	cells = make([]int32, len(clusterings[0]))
	for _, clusters := range clusterings {
		numbers := map[[2]int]int32{}
		firsts = nil
		for i, cluster := range clusters {
			key := [2]int{int(cells[i]), cluster}
			if _, seen := numbers[key]; !seen {
				numbers[key] = int32(len(firsts))
				firsts = append(firsts, i)
			}
			cells[i] = numbers[key]
		}
	}
	return cells, firsts
}

func sizesOf(clusters []int) []float64 {
	sizes := make([]float64, slices.Max(clusters)+1)
	for _, cluster := range clusters {
		if cluster >= 0 {
			sizes[cluster]++
		}
	}
	return sizes
}

// meter sums the distances from a few target points, for one goroutine.
type meter struct {
	targets kernel.Packed
	tile    kernel.Matrix
	// byCell and byCluster have a row of sums for each cell or cluster, and a column for each target.
	byCell, byCluster []float64
}

func (m *meter) sumByCell(points, targets kernel.Matrix, cells []int32, count int) {
	m.targets.Reset(targets)
	m.byCell = append(m.byCell[:0], make([]float64, count*m.targets.Stride())...)
	for from := 0; from < points.Rows; from += tileRows {
		to := min(from+tileRows, points.Rows)
		m.tile.Resize(to-from, m.targets.Stride())
		kernel.Pairwise(kernel.SquaredEuclidean, m.tile.Data, points.Slice(from, to), &m.targets)
		kernel.Sqrt(m.tile.Data)
		kernel.AddByLabel(m.byCell, m.tile, cells[from:to])
	}
}

func (m *meter) sumByCluster(clusters, firsts []int, count int) {
	width := m.targets.Stride()
	m.byCluster = append(m.byCluster[:0], make([]float64, count*width)...)
	for cell, first := range firsts {
		if cluster := clusters[first]; cluster >= 0 {
			floats.Add(m.byCluster[cluster*width:][:width], m.byCell[cell*width:][:width])
		}
	}
}

// silhouette returns that of a target, which lies in the cluster own.
func (m *meter) silhouette(target, own int, sizes []float64) float64 {
	within := 0.0
	nearest := math.Inf(1)
	for cluster, size := range sizes {
		total := m.byCluster[cluster*m.targets.Stride()+target]
		if cluster == own {
			within = total / (size - 1)
		} else if size > 0 {
			nearest = min(nearest, total/size)
		}
	}
	switch {
	case own < 0 || math.IsInf(nearest, 1):
		return math.NaN()
	case sizes[own] == 1 || within == nearest: // both may be 0
		return 0
	}
	return (nearest - within) / max(within, nearest)
}
