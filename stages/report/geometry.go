package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/circle"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/silhouette"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// briefWidth is the most that a component's title shows of a column's name.
const briefWidth = 32

// geometry is a sample of the rows, as the plots show it. Its slices have an entry for each sampled row.
type geometry struct {
	// absentReason, unless empty, says why there is nothing to plot. The other fields are then empty.
	absentReason string
	clusters     []int
	x, y         axis
	silhouettes  []float64 // nil with fewer than two clusters
	// isFlattened means that the rows have more dimensions than the two axes.
	isFlattened bool
	// isEmbedding means that the only features were an embedding's, as in a stream that had no normalize.
	isEmbedding bool
	// method is a sentence on how the rows were placed on the axes.
	method string
	// extent is a phrase that says which rows these are.
	extent string
}

type point struct{ x, y float64 }

func (p point) distance(to point) float64 { return math.Hypot(p.x-to.x, p.y-to.y) }

// measureGeometry places a sample of the rows on two axes, and finds their silhouettes. It draws the
// same sample as score does, so that the two report the same mean.
func measureGeometry(ctx context.Context, in *stage.Input, counted *crosstab.Counts) (*geometry, error) {
	without := func(reason string) (*geometry, error) {
		in.Cautionf("no map and no silhouette: %s", reason)
		return &geometry{absentReason: reason}, ctx.Err()
	}
	if len(in.Features) == 0 {
		return without("the input has no numeric column to measure distances on")
	}

	size := silhouette.SampleSize(in)
	sample, err := featurespace.Fit(in, size, featurespace.Distances)
	if err != nil {
		return without(err.Error()) // the profiles are still worth having
	}
	kept, clusters, err := counted.Among(in, sample, size)
	if err != nil {
		return nil, err
	}
	if kept == nil {
		return without("no row that was looked at has both a cluster and all its features")
	}

	columns, err := sampleColumns(in, size, sample.Places(), kept)
	if err != nil {
		return nil, err
	}

	g := &geometry{clusters: clusters, extent: extent(int64(len(kept)), counted.Rows, sample.Partial(in))}
	g.isEmbedding = in.Features[0].Role == stage.RoleELM
	points := sample.Points.Take(kept)
	if sample.Partial(in) {
		in.Notef("the map and the silhouettes are of %s (--sample changes it)", g.extent)
	}
	g.place(points, clusters, columns)
	if slices.Min(clusters) != slices.Max(clusters) {
		silhouette.CheckSample(in, clusters, counted.Sizes)
		g.silhouettes, err = silhouette.Values(ctx, points, clusters, in.Threads)
	}
	return g, err
}

// extent says which rows are plotted, given that kept of all are.
func extent(kept, all int64, sampled bool) string {
	switch {
	case sampled:
		return fmt.Sprintf("an even sample of %s of the %s", profile.Digits(kept), profile.Count(all, "row"))
	case kept < all:
		return fmt.Sprintf("the %s with no missing feature", profile.Count(kept, "row"))
	}
	return "every row"
}

// sampleColumns reads the user's numeric columns at the kept ones of some places in the sample, to name the axes by.
func sampleColumns(in *stage.Input, size int, places, kept []int) (columns []axis, err error) {
	fields := axisCandidates(in)
	block, _, err := in.Sample(fields, size)
	if err != nil {
		return nil, err
	}
	titles := profile.Titles(fields, nameWidth)
	briefs := profile.Titles(fields, briefWidth)
	periods := circle.Periods(in.Findings)
	for j, f := range fields {
		column := axis{title: titles[j], brief: briefs[j], kind: f.Kind}
		for _, i := range kept {
			column.values = append(column.values, block.Columns[j].Float64[places[i]])
		}
		// A column that goes over halfway round its circle has no higher and no lower end.
		if period := periods[f.Name]; period == 0 || spanOf(column.values) <= period/2 {
			columns = append(columns, column)
		}
	}
	return columns, nil
}

// spanOf returns the range of the values that are not missing.
func spanOf(values []float64) float64 {
	present := slices.DeleteFunc(slices.Clone(values), stage.Missing)
	if len(present) == 0 {
		return 0
	}
	return slices.Max(present) - slices.Min(present)
}

// axisCandidates returns the columns that could name an axis: those with one number a row, other
// than the label.
func axisCandidates(in *stage.Input) []stage.Field {
	const maxCandidates = 256
	var fields []stage.Field
	for _, f := range slices.Concat(in.Features, in.Originals) {
		if len(fields) == maxCandidates {
			break
		}
		isScalar := f.Kind == stage.Time || f.Kind.Numeric() && f.Kind != stage.Vector
		isLabel := in.Label != nil && in.Label.Name == f.Name
		isListed := slices.ContainsFunc(fields, func(other stage.Field) bool { return other.Name == f.Name })
		if isScalar && !isLabel && !isListed {
			fields = append(fields, f)
		}
	}
	return fields
}

// centres returns each cluster's median on both axes, or NaN if none of its rows was sampled.
func (g *geometry) centres(k int) []point {
	xs := make([][]float64, k)
	ys := make([][]float64, k)
	for i, c := range g.clusters {
		xs[c] = append(xs[c], g.x.values[i])
		ys[c] = append(ys[c], g.y.values[i])
	}
	centres := make([]point, k)
	for c := range centres {
		centres[c] = point{nearestQuantile(xs[c], 0.5), nearestQuantile(ys[c], 0.5)}
	}
	return centres
}

// nearestQuantile returns the sorted value nearest to index p·(n - 1), or NaN if there are none.
func nearestQuantile(values []float64, p float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	index := math.Round(p * float64(len(sorted)-1))
	return sorted[int(index)]
}
