package kernel

import "gonum.org/v1/gonum/mat"

// A float64 product is summed in tiles, chunkRows rows of its operands at a time.
const (
	tileRows  = 4
	tileCols  = 8
	chunkRows = 96
)

// TransposedProduct returns aᵀb. With a == b it does half the work.
func TransposedProduct(a, b *mat.Dense) *mat.Dense {
	depth, cols := b.Dims()
	require(depth == a.RawMatrix().Rows)
	return transposedProduct(a, cols, func(dst []float64, i int) { copy(dst, b.RawRowView(i)) }, a == b)
}

// SymmetricProduct returns aᵀb, in half the work, for a caller who knows it to be symmetric. rowOfB writes
// one row of b, which so never exists whole.
func SymmetricProduct(a *mat.Dense, rowOfB func(dst []float64, i int)) *mat.Dense {
	return transposedProduct(a, a.RawMatrix().Cols, rowOfB, true)
}

func transposedProduct(a *mat.Dense, cols int, rowOfB func(dst []float64, i int), isSymmetric bool) *mat.Dense {
	depth, rows := a.Dims()

	// Each row is padded to an odd number of cache lines. With an even number, the values of one
	// column would fall into few cache sets, and evict each other.
	aWidth := roundUp(rows, tileCols) | tileCols
	bWidth := roundUp(cols, tileCols) | tileCols
	left := make([]float64, chunkRows*aWidth)
	right := make([]float64, chunkRows*bWidth)
	sums := make([]float64, aWidth*bWidth)
	for from := 0; from < depth; from += chunkRows {
		count := min(chunkRows, depth-from)
		for i := range count {
			copy(left[i*aWidth:], a.RawRowView(from+i))
			rowOfB(right[i*bWidth:][:cols], from+i)
		}
		addProduct(sums, left, right, aWidth, bWidth, count, isSymmetric)
	}

	// If it is symmetric, only the lower triangle was summed, and the upper is its mirror image.
	product := mat.NewDense(rows, cols, nil)
	product.Apply(func(i, j int, _ float64) float64 {
		if isSymmetric && i < j {
			i, j = j, i
		}
		return sums[i*bWidth+j]
	}, product)
	return product
}

// addProduct adds aᵀb to dst; with lower, only the tiles that reach the lower triangle.
func addProduct(dst, a, b []float64, aWidth, bWidth, depth int, lower bool) {
	for j := 0; j < bWidth; j += tileCols {
		top := 0
		if lower {
			top = j
		}
		for i := top; i < aWidth; i += tileRows {
			active.productTile(dst[i*bWidth+j:], a[i:], b[j:], aWidth, bWidth, depth)
		}
	}
}

// productTileGo adds one tile of aᵀb to dst, which has b's stride.
func productTileGo(dst, a, b []float64, aStride, bStride, depth int) {
	for i := range tileRows {
		var p, q, r, s, t, u, v, w float64
		for d := range depth {
			x := a[d*aStride+i]
			y := (*[tileCols]float64)(b[d*bStride:])
			p += float64(x * y[0])
			q += float64(x * y[1])
			r += float64(x * y[2])
			s += float64(x * y[3])
			t += float64(x * y[4])
			u += float64(x * y[5])
			v += float64(x * y[6])
			w += float64(x * y[7])
		}
		for j, sum := range [tileCols]float64{p, q, r, s, t, u, v, w} {
			dst[i*bStride+j] += sum
		}
	}
}
