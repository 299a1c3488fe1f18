package normalize

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
)

const (
	// A column is nearly constant if all but rareShare of its values are the same.
	rareShare = 0.05
	// A list of vectorWidth or more positions is in one unit if none spreads more than oneUnitRatio times as
	// widely as the median one.
	vectorWidth  = 16
	oneUnitRatio = 10
)

// weighRare gives a nearly constant number the variance that it would have as a category of two values. As a
// z-score, a count that is seldom above 0 would take a cluster, just as a rare flag would.
func (a *automatic) weighRare(j int) {
	f := a.in.Features[j]
	sorted := presentSorted(a.filled(f, a.sample.Columns[j]))
	if len(sorted) == 0 || a.periods[f.Name] != 0 || a.geo[f.Name] != "" {
		return
	}
	// The sample may have missed every rare value.
	rare := max(1-shareOf(sorted, sorted[len(sorted)/2]), 1/float64(len(sorted)))
	if rare <= rareShare {
		a.weigh(f.Name, math.Sqrt(2*rare*(1-rare)))
	}
}

// treatList makes a list one thing: it has one scale if it is in one unit, and the say of one column beside others.
func (a *automatic) treatList(j int) {
	f := a.in.Features[j]
	if !a.sharedScale[f.Name] && f.Width >= vectorWidth && a.isInOneUnit(j) {
		a.choose("--shared-scale", a.sharedScale, f.Name)
	}
	// The squared distances between rows vary with the root of the number of independent positions.
	if len(a.in.Features) > 1 && a.weigh(f.Name, 1/math.Sqrt(math.Sqrt(float64(f.Width)))) {
		a.in.Notef("the list %q weighs as much as one plain column, so those can decide the clusters; --weights or --exclude changes that", f.Name)
	}
}

// isInOneUnit tells a vector from a list of unlike measurements. A scale for each position would raise the
// vector's faint directions, which are mostly noise, to the level of its strong ones.
func (a *automatic) isInOneUnit(j int) bool {
	const enoughRows = 1000
	width := a.in.Features[j].Width
	values := make([]float64, min(a.sample.Rows, enoughRows))
	var deviations []float64
	for c := range width {
		for i := range values {
			values[i] = a.sample.Columns[j].At(i*a.sample.Rows/len(values)*width + c)
		}
		deviations = append(deviations, stat.PopStdDev(tame(presentSorted(values)), nil))
	}
	slices.Sort(deviations)
	return deviations[width-1] <= oneUnitRatio*deviations[width/2]
}

// weigh rounds a weight to what the flag will say. It reports false if the user has given one.
func (a *automatic) weigh(name string, weight float64) bool {
	if _, isGiven := a.weights[name]; isGiven {
		return false
	}
	text := strconv.FormatFloat(weight, 'g', 2, 64)
	a.weights[name], _ = strconv.ParseFloat(text, 64) // it was just formatted
	a.chosen["--weights"] = append(a.chosen["--weights"], name+"="+text)
	return true
}
