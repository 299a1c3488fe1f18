package density

import (
	"math"
	"slices"
)

// The more dimensions the points have, the more small false groups their graph shows. A sliver has at most this
// share of the largest group's points, for each intrinsic dimension beyond two.
const sliverShare = 0.015

// Groups returns the group of each point, numbered from 0.
func (f *Field) Groups() []int {
	return f.withoutSlivers(f.splitAtGaps())
}

// withoutSlivers unites each group that is a sliver beside the largest with the one that it touches most. The
// gap around a tight clump, such as the retellings of one news story, is real, but nobody wants it for a segment.
// One that touches no other group stays.
func (f *Field) withoutSlivers(groups []int) []int {
	g := f.newAgglomeration(f.links, groups, slices.Max(groups)+1)
	largest := slices.MaxFunc(g.clusters, func(a, b *cluster) int { return len(a.members) - len(b.members) })
	leastSize := sliverShare * max(f.Dimension()-2, 0) * float64(len(largest.members))
	g.run(linkage{
		cost:  func(a, b *cluster) float64 { return -coupling(a, b) },
		apart: func(a, b *cluster) bool { return float64(min(len(a.members), len(b.members))) > leastSize },
	})
	Renumber(g.labels)
	return g.labels
}

// Joins returns the order in which to unite the groups, for a user who wants fewer: first those that are
// small or have a narrow gap between them. In each pair the first group absorbs the second.
func (f *Field) Joins(groups []int) [][2]int {
	// widthPower makes a gap twice as wide count as much as a group 16 times as large.
	const widthPower = 4
	g := f.newAgglomeration(f.gabriel, groups, slices.Max(groups)+1)
	g.run(linkage{
		cost: func(a, b *cluster) float64 {
			size := min(a.weight, b.weight)
			return widthPower*between(a, b).meanLogLength() + math.Log(size)
		},
		apart: func(_, _ *cluster) bool { return false },
	})
	return g.merges
}
