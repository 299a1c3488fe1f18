package density

import "slices"

// popCost is about how many pairs can be swept from the queue in the time of one pop.
const popCost = 24

// linkage says in which order clusters merge, and which must stay apart.
type linkage struct {
	// cost orders the pairs of adjacent clusters. The cheapest pair merges first.
	cost func(a, b *cluster) float64
	// ignoresSizes says that the cost depends on the border alone, so that a merge need not queue all of
	// a cluster's pairs again.
	ignoresSizes bool
	// apart refuses a merge. It is asked again when the pair's cost changes.
	apart func(a, b *cluster) bool
}

// agglomeration merges the clusters of a graph bottom-up.
type agglomeration struct {
	// labels holds the id of each point's cluster. A cluster that was absorbed is nil.
	labels   []int
	clusters []*cluster
	queue    pairQueue
	// merges lists the id that was kept, and the one that it absorbed.
	merges [][2]int
}

// singletons starts with each point as a cluster of its own.
func (f *Field) singletons(edges []edge) *agglomeration {
	labels := make([]int, f.points.Rows)
	for i := range labels {
		labels[i] = i
	}
	return f.newAgglomeration(edges, labels, len(labels))
}

// newAgglomeration starts from that many clusters, whose ids the labels give.
func (f *Field) newAgglomeration(edges []edge, labels []int, count int) *agglomeration {
	g := &agglomeration{labels: slices.Clone(labels), clusters: make([]*cluster, count)}
	for id := range g.clusters {
		g.clusters[id] = &cluster{id: id}
	}
	for i, id := range labels {
		c := g.clusters[id]
		c.members = append(c.members, i)
		c.weight += f.weights[i]
		c.inverseDimensions += f.inverseDimensions[i]
	}
	for _, e := range edges {
		a := g.clusters[labels[e.A]]
		b := g.clusters[labels[e.B]]
		a.degree++
		b.degree++
		link(a, b, edgeSet{count: 1, logLengths: e.logLength})
	}
	return g
}

// run merges until every two adjacent clusters must stay apart.
func (g *agglomeration) run(rule linkage) {
	for _, c := range g.clusters {
		for _, id := range c.adjacent {
			if int(id) > c.id {
				g.offer(rule, c, g.clusters[id])
			}
		}
	}
	isDead := func(p pair) bool { return g.clusters[p.a] == nil || g.clusters[p.b] == nil }
	deadPopped := 0
	for len(g.queue) > 0 {
		next := g.queue.pop()
		if isDead(next) {
			deadPopped++
			if deadPopped*popCost > len(g.queue) {
				g.queue.drop(isDead)
				deadPopped = 0
			}
			continue
		}
		a := g.clusters[next.a]
		b := g.clusters[next.b]
		// A pair whose cost has changed is in the queue again, under its present cost.
		if rule.cost(a, b) == next.cost && !rule.apart(a, b) {
			g.merge(rule, a, b)
		}
	}
}

// merge unites two clusters, and queues the pairs whose turn may have come nearer.
func (g *agglomeration) merge(rule linkage, a, b *cluster) {
	if len(a.borders) < len(b.borders) {
		a, b = b, a
	}
	g.absorb(a, b)
	changed := a.adjacent
	if rule.ignoresSizes {
		changed = b.adjacent
	}
	for _, id := range changed {
		if int(id) != a.id {
			g.offer(rule, a, g.clusters[id])
		}
	}
}

func (g *agglomeration) offer(rule linkage, a, b *cluster) {
	if a.id > b.id {
		a, b = b, a
	}
	g.queue.push(pair{cost: rule.cost(a, b), a: int32(a.id), b: int32(b.id)})
}

func (g *agglomeration) absorb(a, b *cluster) {
	for place, id := range b.adjacent {
		g.clusters[id].dropBorder(b)
		link(a, g.clusters[id], *b.borders[place])
	}
	for _, i := range b.members {
		g.labels[i] = a.id
	}
	a.members = append(a.members, b.members...)
	a.weight += b.weight
	a.degree += b.degree
	a.inverseDimensions += b.inverseDimensions
	a.inner.add(b.inner)
	g.clusters[b.id] = nil
	g.merges = append(g.merges, [2]int{a.id, b.id})
}
