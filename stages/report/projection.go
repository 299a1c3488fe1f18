package report

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mattn/go-runewidth"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/linalg"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// axis is one coordinate of each sampled row.
type axis struct {
	// brief is a column's title where it is only part of a component's.
	brief  string
	title  string
	values []float64
	kind   stage.Kind
	// hideTicks marks values that mean nothing to a reader.
	hideTicks bool
}

// place sets the axes: the user's own columns if the features are one or two of those, and else
// the first two principal components.
func (g *geometry) place(points kernel.Matrix, clusters []int, columns []axis) {
	x := linalg.Widen(points)
	switch points.Cols {
	case 1:
		g.x = featureAxis(x, 0, columns)
		g.y = strips(clusters)
		g.method = "There is one feature, so each cluster has a strip of its own, and height means nothing."
	case 2:
		g.x = featureAxis(x, 0, columns)
		g.y = featureAxis(x, 1, columns)
		g.method = "The axes are the two features themselves."
	default:
		g.isFlattened = true
		scores, explained := principalComponents(x)
		g.x = componentAxis(scores.RawRowView(0), "Component 1", columns)
		g.y = componentAxis(scores.RawRowView(1), "Component 2", columns)
		g.method = fmt.Sprintf("The %d features are flattened onto their first two principal components, which keep %s of the variation, "+
			"so clusters that overlap here may still be apart.", points.Cols, profile.Percent(explained))
	}
}

// featureAxis returns the axis for feature j. If the feature is just a rescaled copy of one of the
// user's columns, the axis is that column, in its own units.
func featureAxis(x *mat.Dense, j int, columns []axis) axis {
	const identical = 0.999999
	values := mat.Col(nil, j, x)
	for _, c := range columns {
		if correlation(values, c.values) > identical {
			c.values = fillMissing(values, c.values)
			if c.kind == stage.Duration {
				c.title += ", in seconds"
			}
			return c
		}
	}
	return componentAxis(values, fmt.Sprintf("Feature %d, scaled", j+1), columns)
}

// fillMissing returns a copy of the column in which each missing value is replaced by the one that
// the feature was given, converted back to the column's units.
func fillMissing(feature, column []float64) []float64 {
	x, y := presentPairs(feature, column)
	offset, slope := stat.LinearRegression(x, y, nil, false)
	filled := slices.Clone(column)
	for i, v := range filled {
		if stage.Missing(v) {
			filled[i] = offset + slope*feature[i]
		}
	}
	return filled
}

// componentAxis titles an axis by the user's columns that correlate with it most. A component's sign
// is arbitrary, so it negates values in place if need be, to make the axis rise with the first of them.
func componentAxis(values []float64, title string, columns []axis) axis {
	const (
		minCorrelation = 0.4
		// maxTitle is the most letters that fit along the shorter axis.
		maxTitle = 54
	)
	type correlate struct {
		axis
		r float64
	}
	var correlates []correlate
	for _, c := range columns {
		if r := correlation(values, c.values); math.Abs(r) >= minCorrelation {
			correlates = append(correlates, correlate{c, r})
		}
	}
	if correlates == nil {
		return axis{title: title, values: values}
	}

	slices.SortStableFunc(correlates, func(a, b correlate) int { return cmp.Compare(math.Abs(b.r), math.Abs(a.r)) })
	sign := math.Copysign(1, correlates[0].r)
	floats.Scale(sign, values)

	title += " → " + correlates[0].trend(true)
	if len(correlates) > 1 {
		second := correlates[1]
		longer := title + ", " + second.trend(second.r*sign > 0)
		if runewidth.StringWidth(longer) <= maxTitle {
			title = longer
		}
	}
	return axis{title: title, values: values}
}

// trend describes a rise or a fall of the column, as in "higher spend".
func (a axis) trend(rising bool) string {
	up := "higher %s"
	down := "lower %s"
	switch a.kind {
	case stage.Time:
		up = "later %s"
		down = "earlier %s"
	case stage.Duration:
		up = "longer %s"
		down = "shorter %s"
	case stage.Boolean:
		up = "%s true"
		down = "%s false"
	}
	if rising {
		return fmt.Sprintf(up, a.brief)
	}
	return fmt.Sprintf(down, a.brief)
}

// correlation is NaN if either side is constant.
func correlation(values, column []float64) float64 {
	x, y := presentPairs(values, column)
	return stat.Correlation(x, y, nil)
}

// presentPairs returns both slices without the rows in which column is missing.
func presentPairs(values, column []float64) (x, y []float64) {
	for i, v := range column {
		if !stage.Missing(v) {
			x = append(x, values[i])
			y = append(y, v)
		}
	}
	return x, y
}

// strips gives each cluster a horizontal band, and spreads its rows over the band's height. Multiples
// of the golden ratio spread them evenly, with no need for random numbers.
func strips(clusters []int) axis {
	values := make([]float64, len(clusters))
	for i, c := range clusters {
		values[i] = float64(c) + 0.6*math.Mod(float64(i)*math.Phi, 1)
	}
	return axis{values: values, hideTicks: true}
}

// principalComponents centres x in place. It returns a row of scores for each leading component, and
// the share of the variance that the first two explain. It uses subspace iteration, which for n rows of
// d columns costs O(n·d) a round, and avoids the d × d covariance matrix.
func principalComponents(x *mat.Dense) (scores *mat.Dense, share float64) {
	const (
		directions = 4 // two more than are needed, which makes the first two converge faster
		rounds     = 15
	)
	rows, cols := x.Dims()
	centreIslands(x, make([]int, rows), 1)

	// Directions and scores are rows, which gives the products long inner loops.
	basis := mat.NewDense(min(directions, cols), cols, nil)
	random := rand.New(rand.NewPCG(1, 1))
	basis.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, basis)

	scores = &mat.Dense{}
	var svd mat.SVD
	var orthonormal mat.Dense
	for range rounds {
		scores.Mul(basis, x.T())
		basis.Mul(scores, x)
		ok := svd.Factorize(basis, mat.SVDThinV)
		if ok {
			svd.VTo(&orthonormal)
			basis.Copy(orthonormal.T())
		}
	}
	scores.Mul(basis, x.T())

	total := mat.Norm(x, 2)
	if total == 0 {
		return scores, 1
	}
	ratio := mat.Norm(scores.Slice(0, 2, 0, rows), 2) / total
	return scores, ratio * ratio
}
