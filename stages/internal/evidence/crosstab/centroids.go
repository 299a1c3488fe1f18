package crosstab

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Centroids returns each cluster's mean point, and the number of its complete rows. Without any, that point is NaN.
func (c *Counts) Centroids(in *stage.Input, sp *featurespace.Space) (centroids [][]float64, rows []float64, err error) {
	sums, err := c.SumPoints(in, sp, 1+sp.Dims(), func(sum []float64, point []float32, _ int, weight float64) {
		sum[0] += weight
		for j, v := range point {
			sum[1+j] += float64(weight * float64(v))
		}
	})
	for _, sum := range sums {
		centroid := sum[1:]
		for j := range centroid {
			centroid[j] /= sum[0]
		}
		centroids = append(centroids, centroid)
		rows = append(rows, sum[0])
	}
	return centroids, rows, err
}

// SumPoints returns width sums for each cluster. It calls add for every complete row that has a
// cluster. Each block is summed by itself and the blocks are then added in order, so the result does
// not depend on the number of threads.
func (c *Counts) SumPoints(in *stage.Input, sp *featurespace.Space, width int,
	add func(sum []float64, point []float32, cluster int, weight float64),
) ([][]float64, error) {
	totals := make([][]float64, len(c.Clusters.List))
	for cluster := range totals {
		totals[cluster] = make([]float64, width)
	}

	fields := append(slices.Clone(sp.Inputs()), c.Column)
	err := in.ScanWeighted(fields, func() stage.Visitor {
		reader := sp.NewReader()
		var sums []float64 // width values for each cluster that the block names
		return func(block stage.Block) func() {
			labels := block.Columns[len(sp.Inputs())]
			block.Columns = block.Columns[:len(sp.Inputs())]
			clusters := c.Clusters.Numbers(labels.Names)
			sums = append(sums[:0], make([]float64, width*len(clusters))...)

			points, rows := reader.ReadComplete(block)
			for i, row := range rows {
				code := int(labels.Codes[row-block.Start])
				if code >= 0 {
					add(sums[code*width:][:width], points.Row(i), clusters[code], float64(block.Weight(int(row-block.Start))))
				}
			}
			return func() {
				for code, cluster := range clusters {
					floats.Add(totals[cluster], sums[code*width:][:width])
				}
			}
		}
	})
	return totals, err
}

// SquaredDistance is that of a point from a centroid.
func SquaredDistance(point []float32, centroid []float64) (sum float64) {
	for j, v := range point {
		difference := float64(v) - centroid[j]
		sum += float64(difference * difference)
	}
	return sum
}
