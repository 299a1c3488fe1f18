package tree

import (
	"context"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/internal/radix"
)

const (
	binCount   = 64
	missingBin = 0
	// edgeRows is about the most rows from which a column's quantiles are taken.
	edgeRows = 4096
)

// binSet has bit b set if it holds bin b.
type binSet uint64

func (s binSet) has(bin uint8) bool { return s>>(bin%binCount)&1 == 1 }
func (s binSet) size() int          { return bits.OnesCount64(uint64(s)) }
func (s binSet) last() int          { return bits.Len64(uint64(s)) - 1 }

// all yields the bins in rising order.
func (s binSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := s; rest != 0; rest &= rest - 1 {
			if !yield(bits.TrailingZeros64(uint64(rest))) {
				return
			}
		}
	}
}

// upTo returns the bins of values from the first to the given one.
func upTo(bin int) binSet { return binSet(math.MaxUint64) >> (binCount - 1 - bin) &^ (1 << missingBin) }

// binnedColumn holds each row's bin. Category c has bin c + 1, and numbers have rising bins from 1.
type binnedColumn struct {
	bins      []uint8
	isOrdered bool
	// edges holds the least number of each bin from 2 on.
	edges []float64
}

func (c binnedColumn) upperEdge(bin int) float64 {
	if bin > len(c.edges) {
		return math.Inf(1)
	}
	return c.edges[max(bin, 1)-1]
}

func binColumns(ctx context.Context, p Problem) ([]binnedColumn, error) {
	// Small classes get more than their share of these rows, so that some edges lie where they end.
	rows, _ := stratify(p, edgeRows, edgeRows/(2*p.K))
	binned := make([]binnedColumn, len(p.Columns))
	err := parallel.Each(ctx, p.Threads, len(binned), func(_, j int) {
		binned[j] = binColumn(p.Columns[j], rows)
	})
	return binned, err
}

func binColumn(column Column, edgeRows []int32) binnedColumn {
	binned := binnedColumn{bins: make([]uint8, len(column.Values)), isOrdered: column.Round != nil}
	if binned.isOrdered {
		binned.edges = quantileEdges(column.Values, edgeRows)
	}
	for row, v := range column.Values {
		switch {
		case math.IsNaN(v):
			binned.bins[row] = missingBin
		case binned.isOrdered:
			binned.bins[row] = uint8(1 + countUpTo(binned.edges, v))
		default:
			binned.bins[row] = uint8(1 + v)
		}
	}
	return binned
}

// countUpTo counts the edges that are v or less.
func countUpTo(edges []float64, v float64) int {
	count := 0
	for step := binCount / 2; step > 0; step /= 2 {
		if next := count + step; next <= len(edges) && edges[next-1] <= v {
			count = next
		}
	}
	return count
}

// quantileEdges cuts the rows' numbers into bins of about equal size. A much repeated number fills a bin, and
// leaves the other bins to the rest.
func quantileEdges(values []float64, rows []int32) (edges []float64) {
	sorted := make([]float64, 0, len(rows))
	for _, row := range rows {
		if v := values[row]; !math.IsNaN(v) {
			sorted = append(sorted, v)
		}
	}
	radix.Sort(sorted)
	if distinct := slices.Compact(slices.Clone(sorted)); len(distinct) < binCount {
		return distinct[min(1, len(distinct)):]
	}
	start := 0
	for i := 1; i < len(sorted); i++ {
		binsLeft := binCount - 1 - len(edges)
		if sorted[i] != sorted[i-1] && (i-start)*binsLeft >= len(sorted)-start {
			edges = append(edges, sorted[i])
			start = i
		}
	}
	return edges
}

// stratify takes about count rows, evenly spaced within each class, and at least fewest of a class that has
// so many. It also returns how many of its class's rows a taken row stands for.
func stratify(p Problem, count, fewest int) (rows []int32, weights []float64) {
	sizes := make([]int, p.K)
	for _, class := range p.Classes {
		sizes[class]++
	}
	wanted := make([]int, p.K)
	weights = make([]float64, p.K)
	for class, size := range sizes {
		wanted[class] = min(size, max(fewest, 1, size*count/len(p.Classes)))
		weights[class] = float64(size) / float64(max(wanted[class], 1))
	}
	credit := make([]int, p.K)
	for row, class := range p.Classes {
		credit[class] += wanted[class]
		if credit[class] >= sizes[class] {
			credit[class] -= sizes[class]
			rows = append(rows, int32(row))
		}
	}
	return rows, weights
}
