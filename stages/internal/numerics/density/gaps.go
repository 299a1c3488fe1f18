package density

import (
	"math"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
)

const (
	// groupDepth is the least depth of a border between two groups: the ground is 2.5 times thinner there.
	groupDepth = 0.92
	// Even a slice shows a gap of sliceDepth, since borders favour thin places. Beside a cluster of n points,
	// chance adds up to smallSideDepth/√n.
	sliceDepth     = 0.5
	smallSideDepth = 4
)

// splitAtGaps returns the group of each point, where groups are parted by nearly empty ground. It is
// average linkage on the logarithms of the Gabriel graph's lengths, which stops at each deep gap.
func (f *Field) splitAtGaps() []int {
	g := f.singletons(f.gabriel)
	g.run(linkage{
		cost:         func(a, b *cluster) float64 { return between(a, b).meanLogLength() },
		ignoresSizes: true,
		apart: func(a, b *cluster) bool {
			return min(a.weight, b.weight) >= MinGroupSize && f.gapDepth(a, b) > groupDepth
		},
	})
	Renumber(g.labels)
	return g.labels
}

// gapDepth is the logarithm of how many times thinner the ground is between two clusters than within the
// sparser one, less the allowance for chance. In m dimensions the density is inversely proportional to the m-th
// power of an edge's length.
func (f *Field) gapDepth(a, b *cluster) float64 {
	// A cluster of near-duplicates has no edge of its own, and is as dense as can be.
	sparser := math.Log(neighbors.Shortest)
	for _, inner := range []edgeSet{a.inner, b.inner} {
		if inner.count > 0 {
			sparser = max(sparser, inner.meanLogLength())
		}
	}
	dimension := min(f.dimension(a.inverseDimensions, len(a.members)), f.dimension(b.inverseDimensions, len(b.members)))
	depth := dimension * (between(a, b).meanLogLength() - sparser)
	return depth - sliceDepth - smallSideDepth/math.Sqrt(min(a.weight, b.weight))
}
