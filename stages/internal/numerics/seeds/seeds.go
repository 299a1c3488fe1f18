// Package seeds picks the rows from which a search for clusters starts, by greedy k-means++ (Arthur
// and Vassilvitskii, "k-means++: the advantages of careful seeding", 2007).
//
// The first seed is drawn in proportion to the rows' weights w. For each later one, 2 + ⌊ln k⌋
// candidates are drawn with probability proportional to w(x)·D(x), where D(x) is the dissimilarity of
// row x to its nearest seed so far. The candidate that leaves the least Σ w(x)·D(x) is kept. With
// the squared Euclidean distance this is the paper's D² sampling; k-medoids passes its own metric.
//
// Picking k seeds from n rows of d coordinates costs O(n·d·k·ln k).
package seeds

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
)

// Source is a set of rows to pick from. It is safe for concurrent use.
type Source struct {
	x       kernel.Matrix
	packed  *kernel.Packed
	metric  kernel.Metric
	weights []float32
	zeros   []float32 // one for each row
}

// From prepares the rows of x for picking. weights holds a positive weight for each row, or is nil
// for equal weights.
func From(x kernel.Matrix, metric kernel.Metric, weights []float32) Source {
	return Source{x: x, packed: kernel.Pack(x), metric: metric, weights: weights, zeros: make([]float32, x.Rows)}
}

// Packed returns the rows as they are laid out for the kernels.
func (s Source) Packed() *kernel.Packed { return s.packed }

// Pick returns the row numbers of k seeds. It returns fewer if every row already coincides with a
// seed or if ctx ends, but always at least one.
func (s Source) Pick(ctx context.Context, k int, random *rand.Rand) []int {
	trials := make([]int, 2+int(math.Log(float64(k))))
	distances := kernel.NewMatrix(len(trials), s.packed.Stride())
	var candidates kernel.Matrix
	var sampler Sampler

	// nearest is each row's distance to its nearest seed. It starts equal and finite, so that the
	// first draw depends on the weights alone.
	nearest := slices.Repeat([]float32{math.MaxFloat32}, s.x.Rows)
	var picked []int
	for len(picked) < k {
		anyLeft := sampler.Reset(nearest, s.weights)
		if !anyLeft {
			break
		}

		drawn := trials
		if picked == nil {
			drawn = trials[:1] // a greedy first seed would make all restarts alike
		}
		for i := range drawn {
			drawn[i] = sampler.Draw(random)
		}
		candidates.Gather(s.x, drawn)
		s.metric.Pairwise(distances.Data, candidates, s.packed)

		best := 0
		leastLoss := math.Inf(1)
		for i := range drawn {
			// These become the distances to the nearest seed, if the candidate were added.
			withCandidate := distances.Row(i)[:len(nearest)]
			kernel.Clamp(withCandidate, withCandidate, s.zeros, s.zeros, nearest)
			loss := s.loss(withCandidate)
			if loss < leastLoss {
				best = i
				leastLoss = loss
			}
		}
		picked = append(picked, drawn[best])
		copy(nearest, distances.Row(best))

		if ctx.Err() != nil {
			break
		}
	}
	return picked
}

// loss is the weighted sum of the rows' distances.
func (s Source) loss(distances []float32) (sum float64) {
	if s.weights == nil {
		return kernel.Sum(distances)
	}
	for i, distance := range distances {
		sum += weighted(distance, s.weights, i)
	}
	return sum
}

func weighted(value float32, weights []float32, i int) float64 {
	if weights == nil {
		return float64(value)
	}
	return float64(value) * float64(weights[i])
}

// Sampler draws indices from a discrete distribution. It searches the cumulative sums of blocks of indices, and
// then the one block, since a distribution often serves only a few draws.
type Sampler struct {
	chances, weights []float32
	cumulative       []float64
}

const samplerBlock = 32

// Reset makes the probability of index i proportional to chances[i] × weights[i], or to chances[i] if weights is nil.
// Neither may change before the last draw. It reports whether any is positive; if none is, Draw must not be called.
func (s *Sampler) Reset(chances, weights []float32) bool {
	s.chances = chances
	s.weights = weights
	s.cumulative = s.cumulative[:0]
	var sum float64
	for from := 0; from < len(chances); from += samplerBlock {
		sum += s.blockSum(from, min(from+samplerBlock, len(chances)))
		s.cumulative = append(s.cumulative, sum)
	}
	return sum > 0
}

// blockSum starts from zero, so that it does not wait for the blocks before.
func (s *Sampler) blockSum(from, to int) (sum float64) {
	if s.weights == nil {
		return kernel.Sum(s.chances[from:to])
	}
	for i := from; i < to; i++ {
		sum += weighted(s.chances[i], s.weights, i)
	}
	return sum
}

// Draw returns an index whose chance is positive.
func (s *Sampler) Draw(random *rand.Rand) (drawn int) {
	// The target lies in (0, total]. A target of 0 could select a leading block that has no chance.
	total := s.cumulative[len(s.cumulative)-1]
	target := (1 - random.Float64()) * total
	block := sort.SearchFloat64s(s.cumulative, target)
	if block > 0 {
		target -= s.cumulative[block-1]
	}
	// If rounding leaves some of the target, the block's last index that has a chance takes it.
	for i := block * samplerBlock; i < min((block+1)*samplerBlock, len(s.chances)) && target > 0; i++ {
		if chance := weighted(s.chances[i], s.weights, i); chance > 0 {
			drawn = i
			target -= chance
		}
	}
	return drawn
}

// Spread returns up to count distinct rows of x, picked by k-means++.
func Spread(ctx context.Context, x kernel.Matrix, count int, random *rand.Rand) kernel.Matrix {
	source := From(x, kernel.Metric{Op: kernel.SquaredEuclidean}, nil)
	return x.Take(source.Pick(ctx, count, random))
}
