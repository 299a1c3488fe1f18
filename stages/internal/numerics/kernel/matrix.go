// Package kernel holds the inner loops of the clusterers: distances and dot products between rows,
// elementwise functions, Gaussian densities and weighted moments.
//
// # Shapes
//
// Rows come as a row-major float32 [Matrix]. The vectors that they are compared with, such as
// centres, are called targets, and are first laid out by [Pack] in panels of 16, as in a blocked
// matrix product. Each SIMD lane then holds a different target, and never a part of one sum.
// Comparing n rows with k targets of d coordinates costs O(n·k·d), with k rounded up to whole panels.
//
// # Twins
//
// A loop has assembly for AVX2 and for NEON, a few also for AVX-512, and a plain Go twin whose name ends in Go.
// All do the same roundings in the same order, so they agree bit for bit, and a row's result does not depend on
// the rows around it. The twins wrap each product in a conversion, which
// forbids the compiler to fuse it with the addition that follows.
//
// The assembly is written by the program in the generator folder. Change it and the twin together.
package kernel

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
)

// Matrix is a dense matrix, stored row after row.
type Matrix struct {
	Rows int       `json:"rows"`
	Cols int       `json:"cols"`
	Data []float32 `json:"data"`
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Data: make([]float32, rows*cols)}
}

// Row returns row i, sharing its memory. It takes a pointer because Go would otherwise copy the Matrix at each call, even inlined.
func (m *Matrix) Row(i int) []float32 {
	return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols]
}

// Slice returns the rows in [from, to), sharing their memory.
func (m Matrix) Slice(from, to int) Matrix {
	return Matrix{Rows: to - from, Cols: m.Cols, Data: m.Data[from*m.Cols : to*m.Cols : to*m.Cols]}
}

// Take returns a copy of the given rows.
func (m Matrix) Take(rows []int) Matrix {
	var taken Matrix
	taken.Gather(m, rows)
	return taken
}

// Gather makes m a copy of the given rows of from, reusing its memory.
func (m *Matrix) Gather(from Matrix, rows []int) {
	m.Resize(len(rows), from.Cols)
	for i, row := range rows {
		copy(m.Row(i), from.Row(row))
	}
}

// Resize changes the shape, reusing the memory if it is large enough. The
// values are unspecified afterwards.
func (m *Matrix) Resize(rows, cols int) {
	m.Rows = rows
	m.Cols = cols
	m.Data = resized(m.Data, rows*cols)
}

func resized(values []float32, n int) []float32 {
	if cap(values) < n {
		return make([]float32, n)
	}
	return values[:n]
}

// Valid reports whether the shape is positive and matches the data.
func (m Matrix) Valid() bool {
	return m.Rows > 0 && m.Cols > 0 && len(m.Data)%m.Cols == 0 && len(m.Data)/m.Cols == m.Rows
}

// AppendKey appends bytes that are the same for two rows exactly if their values are equal.
func AppendKey(key []byte, row []float32) []byte {
	for _, v := range row {
		key = binary.LittleEndian.AppendUint32(key, math.Float32bits(v+0)) // adding 0 makes -0 equal 0
	}
	return key
}

// DistinctRows lists the first of each set of equal rows.
func (m Matrix) DistinctRows() []int {
	var first []int
	var key []byte
	seen := map[string]bool{}
	for i := range m.Rows {
		key = AppendKey(key[:0], m.Row(i))
		if !seen[string(key)] {
			seen[string(key)] = true
			first = append(first, i)
		}
	}
	return first
}

// TotalVariance is the mean squared distance of the rows from their centroid.
func (m Matrix) TotalVariance() float64 {
	sums := make([]float64, m.Cols)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			sums[j] += float64(v)
		}
	}
	total := 0.0
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			offset := float64(v) - sums[j]/float64(m.Rows)
			total += offset * offset
		}
	}
	return total / float64(m.Rows)
}

// Columns returns a copy of the columns in [from, to).
func (m Matrix) Columns(from, to int) Matrix {
	columns := NewMatrix(m.Rows, to-from)
	for i := range m.Rows {
		copy(columns.Row(i), m.Row(i)[from:to])
	}
	return columns
}

// Thinned returns a copy of one row from each of at most that many equal stretches. The place within a stretch varies,
// since a fixed step would miss whole groups of a table whose rows come in turns.
func (m Matrix) Thinned(most int) Matrix {
	random := rand.New(rand.NewPCG(0, 0))
	rows := make([]int, min(m.Rows, most))
	for i := range rows {
		from := i * m.Rows / len(rows)
		to := (i + 1) * m.Rows / len(rows)
		rows[i] = from + random.IntN(to-from)
	}
	return m.Take(rows)
}

// Clone returns a copy that shares no memory with m.
func (m Matrix) Clone() Matrix {
	m.Data = slices.Clone(m.Data)
	return m
}
