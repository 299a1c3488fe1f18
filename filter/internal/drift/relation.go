package drift

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// A bad join leaves every column's histogram as it was, and breaks only how the columns go together. So the
// baseline also records relations between pairs of columns, over a few groups of each one's bins.
//
// The pairs are the edges of a maximum spanning tree (Chow and Liu, 1968), weighted by the total variation
// distance from independence. However the columns are split in two, the strongest relation across the split is
// among them. Half of the sample chooses the pairs and their cells, and the other half counts them, so that
// the luck of the choice does not pass for a later loss.

const (
	// groups is the number of groups into which a column's bins fall. Of numbers, the last holds the zeros.
	groups = 8
	// noGroup is that of a missing value, and of a text that the fit's sample did not have.
	noGroup = groups
	// relatedColumns is how many columns share one tree, whose cost is quadratic.
	relatedColumns = 128
	// weakestRelation is the least share of rows that shuffling a column must move, for a relation to be kept.
	weakestRelation = 0.05
)

// Relation says which values of two inputs come together more often than by chance.
type Relation struct {
	Inputs [2]int `json:"inputs"`
	// Cells has a mask for each group of the first input, whose bits are the groups of the second that go with it.
	Cells [groups]uint8 `json:"cells"`
	// Inside counts the rows in those cells, and Outside the others that have a group in both inputs.
	Inside  int64 `json:"inside"`
	Outside int64 `json:"outside"`
}

func (r Relation) suits(inputs []*Histogram) bool {
	isUnknown := func(j int) bool { return j < 0 || j >= len(inputs) || inputs[j] == nil }
	return !slices.ContainsFunc(r.Inputs[:], isUnknown) && r.Inside >= 0 && r.Outside >= 0
}

// count adds rows that have the given groups.
func (r *Relation) count(first, second uint8, rows int64) {
	switch {
	case first == noGroup || second == noGroup:
	case r.Cells[first]>>second&1 == 1:
		r.Inside += rows
	default:
		r.Outside += rows
	}
}

func (r Relation) share() share { return share{float64(r.Inside), float64(r.Inside + r.Outside)} }

// grouping holds the group of each bin, after those of a missing value and of one that is apart.
type grouping []uint8

func (g grouping) of(bin int) uint8 { return g[bin-absent] }

// grouping deals the bins of text out in turn, and cuts those of numbers into runs of about equal counts.
func (h *Histogram) grouping(f stage.Field) grouping {
	if f.Kind == stage.Text {
		g := grouping{noGroup, noGroup}
		for bin := range h.Counts {
			g = append(g, uint8(bin%groups))
		}
		return g
	}
	const zeros = groups - 1
	g := grouping{noGroup, zeros}
	all := total(h.Counts)
	below := 0.0
	for _, count := range h.Counts {
		middle := (below + float64(count)/2) / (all + 1)
		g = append(g, min(uint8(middle*zeros), zeros-1))
		below += float64(count)
	}
	return g
}

// fitRelations takes the sample from which the histograms were made.
func fitRelations(ctx context.Context, histograms []*Histogram, fields []stage.Field, sample stage.Block, threads int) ([]Relation, error) {
	var compared []int
	for j, h := range histograms {
		if h != nil {
			compared = append(compared, j)
		}
	}
	// The halves are random, since a table's rows may take turns.
	order := rand.New(rand.NewPCG(0, 0)).Perm(sample.Rows)
	choosing := make([][]uint8, len(fields))
	counting := make([][]uint8, len(fields))
	sets := slices.Collect(slices.Chunk(compared, relatedColumns))
	relations := make([][]Relation, len(sets))
	err := parallel.Each(ctx, threads, len(sets), func(_, set int) {
		for _, j := range sets[set] {
			g := histograms[j].grouping(fields[j])
			grouped := make([]uint8, sample.Rows)
			for i, row := range order {
				grouped[i] = g.of(histograms[j].bin(fields[j], sample.Columns[j], row))
			}
			choosing[j] = grouped[:sample.Rows/2]
			counting[j] = grouped[sample.Rows/2:]
		}
		relations[set] = relate(sets[set], choosing, counting)
	})
	return slices.Concat(relations...), err
}

// relate chooses the relations among some inputs on one half of the rows, and counts them on the other.
func relate(inputs []int, choosing, counting [][]uint8) (relations []Relation) {
	var t crossTable
	strength := func(a, b int) float64 {
		t.fill(choosing[a], choosing[b])
		return t.excessIn(t.favoured())
	}
	for _, pair := range spanningTree(inputs, strength) {
		t.fill(choosing[pair[0]], choosing[pair[1]])
		r := Relation{Inputs: pair, Cells: t.favoured()}
		first := counting[pair[0]]
		second := counting[pair[1]]
		for i := range first {
			r.count(first[i], second[i], 1)
		}
		t.fill(first, second)
		if t.excessIn(r.Cells) >= weakestRelation {
			relations = append(relations, r)
		}
	}
	return relations
}

// spanningTree returns the edges of the heaviest tree over the nodes, by Prim's algorithm.
func spanningTree(nodes []int, weight func(a, b int) float64) (edges [][2]int) {
	type link struct {
		node, partner int
		weight        float64
	}
	var outside []link
	for _, node := range nodes[1:] {
		outside = append(outside, link{node: node, weight: math.Inf(-1)})
	}
	for newest := nodes[0]; len(outside) > 0; {
		best := 0
		for i, l := range outside {
			if w := weight(newest, l.node); w > l.weight {
				outside[i] = link{l.node, newest, w}
			}
			if outside[i].weight > outside[best].weight {
				best = i
			}
		}
		newest = outside[best].node
		edges = append(edges, [2]int{outside[best].partner, newest})
		outside = slices.Delete(outside, best, best+1)
	}
	return edges
}

// crossTable is the contingency table of two inputs' groups, over the rows that have both.
type crossTable struct {
	cells           [groups + 1][groups + 1]int64
	firsts, seconds [groups]int64
	rows            int64
}

func (t *crossTable) fill(first, second []uint8) {
	*t = crossTable{}
	for i, group := range first {
		t.cells[group][second[i]]++
	}
	for a := range groups {
		for b := range groups {
			t.firsts[a] += t.cells[a][b]
			t.seconds[b] += t.cells[a][b]
			t.rows += t.cells[a][b]
		}
	}
}

// excess is a cell's count less the one that independence predicts, times the table's rows.
func (t *crossTable) excess(a, b int) int64 { return t.cells[a][b]*t.rows - t.firsts[a]*t.seconds[b] }

// favoured returns the cells that have an excess.
func (t *crossTable) favoured() (cells [groups]uint8) {
	for a := range groups {
		for b := range groups {
			if t.excess(a, b) > 0 {
				cells[a] |= 1 << b
			}
		}
	}
	return cells
}

// excessIn is the share of the rows that would leave the cells if one input were shuffled.
func (t *crossTable) excessIn(cells [groups]uint8) float64 {
	var sum int64
	for a := range groups {
		for b := range groups {
			sum += int64(cells[a]>>b&1) * t.excess(a, b)
		}
	}
	return float64(sum) / float64(max(t.rows*t.rows, 1))
}
