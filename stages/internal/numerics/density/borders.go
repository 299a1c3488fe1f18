package density

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Border describes where a cluster meets the other cluster that it touches most.
type Border struct {
	// Cut is the share of the cluster's links that lead to any other cluster.
	Cut float64
	// Judged is false, and what follows is 0, if the cluster is too small.
	Judged bool
	// Gap and Valley are the depths that the two tests find.
	Gap    float64
	Valley float64
	// Coupling is the share of the smaller cluster's links that cross the border.
	Coupling float64
	// Distance is that of the two centroids, in the clusters' mean deviation along the line between them.
	Distance float64
}

// Separation is 1 less the ratio of the density at the border to that on its sparser side, by the deeper test:
// 0 if the ground is as dense there, and 1 if it is empty.
func (b Border) Separation() float64 { return 1 - math.Exp(-max(b.Gap, b.Valley, 0)) }

// Borders returns the border of each of k clusters. labels holds each point's cluster.
func (f *Field) Borders(labels []int, k int) []Border {
	// The agglomerations merge nothing here. They only sum up the clusters and the edges between them.
	spanned := f.newAgglomeration(f.gabriel, labels, k)
	linked := f.newAgglomeration(f.links, labels, k)

	borders := make([]Border, k)
	partners := slices.Repeat([]int{-1}, k)
	for id, c := range linked.clusters {
		partner := -1
		if c.weight >= MinGroupSize {
			partner = mostTouched(id, linked, spanned)
		}
		partners[id] = partner
		switch {
		case partner < 0:
		case partners[partner] == id:
			borders[id] = borders[partner]
		default:
			other := linked.clusters[partner]
			// A clusterer follows the chance voids, whose depth falls with the border's length as a standard error does.
			chance := 1 / math.Sqrt(between(spanned.clusters[id], spanned.clusters[partner]).count)
			borders[id] = Border{
				Judged:   true,
				Gap:      f.gapDepth(spanned.clusters[id], spanned.clusters[partner]) - chance,
				Valley:   f.valleyDepth(c, other, labels),
				Coupling: coupling(c, other),
				Distance: f.distance(c, other),
			}
		}
		borders[id].Cut = (c.degree - 2*c.inner.count) / max(c.degree, 1)
	}
	return borders
}

// mostTouched returns the id of the cluster with which the own one shares most edges of both graphs, or -1. One that is too
// small to judge counts only if it meets no other.
func mostTouched(own int, linked, spanned *agglomeration) int {
	met := slices.Sorted(slices.Values(spanned.clusters[own].adjacent))
	isSmall := func(id int32) bool { return spanned.clusters[id].weight < MinGroupSize }
	if large := slices.DeleteFunc(slices.Clone(met), isSmall); len(large) > 0 {
		met = large
	}
	if len(met) == 0 {
		return -1
	}
	edges := func(id int32) float64 {
		return between(spanned.clusters[own], spanned.clusters[id]).count + between(linked.clusters[own], linked.clusters[id]).count
	}
	return int(slices.MaxFunc(met, func(a, b int32) int { return cmp.Compare(edges(a), edges(b)) }))
}

func coupling(a, b *cluster) float64 { return between(a, b).count / min(a.degree, b.degree) }

func (f *Field) distance(a, b *cluster) float64 {
	axis := newAxis(f.points, a.members, b.members)
	deviations := make([]float64, 2)
	for side, c := range []*cluster{a, b} {
		deviations[side] = stat.PopStdDev(axis.locate(c.members, axis.from).heights, nil)
	}
	// Even two point-like clusters are a finite number of deviations apart.
	return axis.length / max(floats.Sum(deviations)/2, axis.length/float64(f.points.Rows), math.SmallestNonzeroFloat64)
}
