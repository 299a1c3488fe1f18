package density

import (
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
)

// edge keeps the logarithm of its length, which is what the gap test adds up.
type edge struct {
	A, B      int
	logLength float64
}

func withLogLengths(edges []neighbors.Edge) []edge {
	logged := make([]edge, len(edges))
	for i, e := range edges {
		logged[i] = edge{A: e.A, B: e.B, logLength: math.Log(max(e.Length, neighbors.Shortest))}
	}
	return logged
}

// edgeSet sums up some edges of a graph.
type edgeSet struct {
	count      float64
	logLengths float64
}

func (s *edgeSet) add(other edgeSet) {
	s.count += other.count
	s.logLengths += other.logLengths
}

func (s edgeSet) meanLogLength() float64 { return s.logLengths / s.count }

// cluster is a connected set of points during the merging.
type cluster struct {
	id      int
	members []int
	// weight, degree and inverseDimensions are sums over the members.
	weight            float64
	degree            float64
	inverseDimensions float64
	inner             edgeSet
	// adjacent lists the ids of the clusters that it touches, and borders the edges to each, which both sides share.
	// Most lists are so short that a search of them beats a map.
	adjacent []int32
	borders  []*edgeSet
}

// findBorder returns nil if the clusters do not touch.
func findBorder(a, b *cluster) *edgeSet {
	if len(a.adjacent) > len(b.adjacent) {
		a, b = b, a
	}
	if place := slices.Index(a.adjacent, int32(b.id)); place >= 0 {
		return a.borders[place]
	}
	return nil
}

// between returns the edges between two clusters.
func between(a, b *cluster) edgeSet {
	if border := findBorder(a, b); border != nil {
		return *border
	}
	return edgeSet{}
}

func (c *cluster) addBorder(other *cluster, border *edgeSet) {
	c.adjacent = append(c.adjacent, int32(other.id))
	c.borders = append(c.borders, border)
}

func (c *cluster) dropBorder(other *cluster) {
	place := slices.Index(c.adjacent, int32(other.id))
	last := len(c.adjacent) - 1
	c.adjacent[place] = c.adjacent[last]
	c.borders[place] = c.borders[last]
	c.adjacent = c.adjacent[:last]
	c.borders = c.borders[:last]
}

// link adds edges between two clusters, or within one.
func link(a, b *cluster, edges edgeSet) {
	if a == b {
		a.inner.add(edges)
		return
	}
	border := findBorder(a, b)
	if border == nil {
		border = &edgeSet{}
		a.addBorder(b, border)
		b.addBorder(a, border)
	}
	border.add(edges)
}
