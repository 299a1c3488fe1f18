package neighbors

import (
	"slices"
)

// Edge is an undirected link between two points.
type Edge struct {
	A, B   int
	Length float64
}

// Edges links two points, once, if either lists the other.
func Edges(nearest [][]Neighbor) []Edge {
	count := 0
	for _, list := range nearest {
		count += len(list)
	}
	edges := make([]Edge, 0, count)
	for a, list := range nearest {
		for _, n := range list {
			if a < n.Index || !slices.ContainsFunc(nearest[n.Index], func(back Neighbor) bool { return back.Index == a }) {
				edges = append(edges, Edge{A: a, B: n.Index, Length: n.Distance})
			}
		}
	}
	return edges
}

// First returns each list's first k neighbours, sharing their memory.
func First(nearest [][]Neighbor, k int) [][]Neighbor {
	first := make([][]Neighbor, len(nearest))
	for i, list := range nearest {
		first[i] = list[:min(k, len(list))]
	}
	return first
}

// Radii returns each point's distance to its rank-th neighbour, or to its last. No radius is 0, so that
// callers can divide by its square.
func Radii(nearest [][]Neighbor, rank int) []float64 {
	radii := slices.Repeat([]float64{Shortest}, len(nearest))
	for i, list := range nearest {
		if len(list) > 0 {
			radii[i] = max(Shortest, list[min(rank, len(list))-1].Distance)
		}
	}
	return radii
}

// Shortest stands in for a distance of 0 among points whose spread is near 1.
const Shortest = 1e-9

// Components numbers the connected components of a graph on that many points, in the order of their
// first points. It returns each point's component, and their count.
func Components(points int, edges []Edge) (labels []int, count int) {
	adjacent := Adjacency(points, edges)
	labels = slices.Repeat([]int{-1}, points)
	for first := range points {
		if labels[first] >= 0 {
			continue
		}
		labels[first] = count
		for queue := []int{first}; len(queue) > 0; queue = queue[1:] {
			for _, next := range adjacent[queue[0]] {
				if labels[next] < 0 {
					labels[next] = count
					queue = append(queue, next)
				}
			}
		}
		count++
	}
	return labels, count
}

// Adjacency lists, for each of that many points, the points that an edge links it to.
func Adjacency(points int, edges []Edge) [][]int {
	adjacent := ListsFor[int](points, edges)
	for _, e := range edges {
		adjacent[e.A] = append(adjacent[e.A], e.B)
		adjacent[e.B] = append(adjacent[e.B], e.A)
	}
	return adjacent
}

// ListsFor returns an empty list for each of that many points, with room for an entry for each of its edges.
func ListsFor[T any](points int, edges []Edge) [][]T {
	degrees := make([]int, points)
	for _, e := range edges {
		degrees[e.A]++
		degrees[e.B]++
	}
	room := make([]T, 2*len(edges))
	lists := make([][]T, points)
	for i, degree := range degrees {
		lists[i] = room[:0:degree]
		room = room[degree:]
	}
	return lists
}
