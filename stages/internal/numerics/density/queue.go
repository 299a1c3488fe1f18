package density

import "slices"

// pair is two clusters, by their ids, and the cost of merging them.
type pair struct {
	cost float64
	a    int32
	b    int32
}

// precedes breaks ties by the ids, so that the order of a map never shows in the result.
func (p pair) precedes(other pair) bool {
	if p.cost != other.cost {
		return p.cost < other.cost
	}
	return p.a < other.a || p.a == other.a && p.b < other.b
}

// pairQueue is a binary heap with the cheapest pair first. container/heap would allocate for each pair.
type pairQueue []pair

func (q *pairQueue) push(p pair) {
	*q = append(*q, p)
	heap := *q
	at := len(heap) - 1
	for at > 0 && p.precedes(heap[(at-1)/2]) {
		heap[at] = heap[(at-1)/2]
		at = (at - 1) / 2
	}
	heap[at] = p
}

func (q *pairQueue) pop() pair {
	heap := *q
	first := heap[0]
	last := len(heap) - 1
	heap[0] = heap[last]
	*q = heap[:last]
	if last > 0 {
		q.sink(0)
	}
	return first
}

// drop removes all the pairs that are of no more use, at far less cost than popping them.
func (q *pairQueue) drop(isUseless func(pair) bool) {
	*q = slices.DeleteFunc(*q, isUseless)
	for at := len(*q)/2 - 1; at >= 0; at-- {
		q.sink(at)
	}
}

// sink moves a pair down to its place.
func (q pairQueue) sink(at int) {
	p := q[at]
	for child := 2*at + 1; child < len(q); child = 2*at + 1 {
		if child+1 < len(q) && q[child+1].precedes(q[child]) {
			child++
		}
		if !q[child].precedes(p) {
			break
		}
		q[at] = q[child]
		at = child
	}
	q[at] = p
}
