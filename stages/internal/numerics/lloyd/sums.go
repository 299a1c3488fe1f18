package lloyd

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
)

// Sums adds up the rows of each cluster in float64.
type Sums struct {
	// Totals holds the sum of each cluster's rows, one after the other.
	Totals []float64
	// Weights holds the total weight of each cluster's rows, which without weights is their number.
	Weights []float64
	// Inertia is the weighted sum of the rows' squared distances.
	Inertia float64
}

// NewSums returns zeros for k clusters.
func NewSums(k, dims int) *Sums {
	return &Sums{Totals: make([]float64, k*dims), Weights: make([]float64, k)}
}

// Add adds the rows of x, each with its label, its squared distance and,
// unless weights is nil, its weight.
func (s *Sums) Add(x kernel.Matrix, labels []int32, distances, weights []float32) {
	if weights == nil {
		kernel.AddByLabel(s.Totals, x, labels)
		inertia := s.Inertia // a local variable can stay in a register
		for i, label := range labels[:x.Rows] {
			s.Weights[label]++
			inertia += float64(distances[i])
		}
		s.Inertia = inertia
		return
	}
	for i, label := range labels[:x.Rows] {
		weight := float64(weights[i])
		s.Weights[label] += weight
		s.Inertia += weight * float64(distances[i])
		row := x.Row(i)
		total := s.Totals[int(label)*x.Cols:][:len(row)]
		for j, v := range row {
			total[j] += weight * float64(v)
		}
	}
}

// update turns the sums of unweighted rows under their old labels into those under the new. After the first
// few iterations, hardly any row moves.
func (s *Sums) update(x kernel.Matrix, old, labels []int32, distances []float32) {
	// Whole runs of rows can be passed over at once.
	const run = 8
	for from := 0; from < len(labels); from += run {
		to := min(from+run, len(labels))
		if to-from == run && *(*[run]int32)(old[from:]) == *(*[run]int32)(labels[from:]) {
			continue
		}
		for i := from; i < to; i++ {
			if labels[i] != old[i] {
				s.move(x.Row(i), int(old[i]), int(labels[i]))
			}
		}
	}
	s.Inertia = kernel.Sum(distances)
}

func (s *Sums) move(row []float32, from, to int) {
	left := s.Totals[from*len(row):][:len(row)]
	joined := s.Totals[to*len(row):][:len(row)]
	for j, v := range row {
		left[j] -= float64(v)
		joined[j] += float64(v)
	}
	s.Weights[from]--
	s.Weights[to]++
}

// Drain adds other's sums to s, and sets other to zero for reuse.
func (s *Sums) Drain(other *Sums) {
	floats.Add(s.Totals, other.Totals)
	floats.Add(s.Weights, other.Weights)
	s.Inertia += other.Inertia
	clear(other.Totals)
	clear(other.Weights)
	other.Inertia = 0
}

// Means moves each centre that has rows to their mean.
func (s *Sums) Means(centers kernel.Matrix) {
	for c, weight := range s.Weights {
		if weight > 0 {
			for j, total := range s.Totals[c*centers.Cols:][:centers.Cols] {
				centers.Data[c*centers.Cols+j] = float32(total / weight)
			}
		}
	}
}

// Gain returns the inertia that Means removes by itself, before any row changes its cluster.
func (s *Sums) Gain(centers kernel.Matrix) (gain float64) {
	for c, weight := range s.Weights {
		if weight > 0 {
			for j, v := range centers.Row(c) {
				shift := s.Totals[c*centers.Cols+j]/weight - float64(v)
				gain += weight * shift * shift
			}
		}
	}
	return gain
}

// Centroids returns the mean of the rows of each label, from 0 to the largest.
func Centroids(x kernel.Matrix, labels []int32) kernel.Matrix {
	centroids := kernel.NewMatrix(int(slices.Max(labels))+1, x.Cols)
	sums := NewSums(centroids.Rows, x.Cols)
	sums.Add(x, labels, make([]float32, x.Rows), nil)
	sums.Means(centroids)
	return centroids
}
