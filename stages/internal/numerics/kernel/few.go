package kernel

// NearestOfFew is Nearest for at most a panel of targets. Here it is the rows that are packed, so that no lane is idle.
// That repays the packing if the same rows are searched many times. index and distance must hold rows.Stride() values.
func NearestOfFew(op Op, rows *Packed, targets Matrix, index []int32, distance []float32) {
	require(rows.fits(targets) && targets.Rows <= Panel)
	s := nearestScratches.Get().(*nearestScratch)
	defer nearestScratches.Put(s)
	const step = len(s.sums) / Panel
	for from := 0; from < rows.Stride(); from += step {
		to := min(from+step, rows.Stride())
		active.sums[op](s.sums[:], to-from, targets.Data, targets.Rows, targets.Cols, rows.data[from*rows.depth:to*rows.depth], to-from)
		active.columnMinima(s.sums[:], targets.Rows, index[from:to], distance[from:to])
	}
}

// ColumnMinima finds the least value, and its row, in each of len(least) columns, which must be a multiple of Panel. It
// ignores the values of x after its last whole row.
func ColumnMinima(x []float32, index []int32, least []float32) {
	require(len(least)%Panel == 0 && len(index) == len(least))
	active.columnMinima(x, len(x)/max(len(least), 1), index, least)
}

// columnMinimaGo finds the first least value in each of len(index) columns, which have count rows.
func columnMinimaGo(x []float32, count int, index []int32, least []float32) {
	for j := range index {
		where := 0
		best := infinity
		for i := range count {
			if v := x[i*len(index)+j]; v < best {
				where = i
				best = v
			}
		}
		index[j] = int32(where)
		least[j] = best
	}
}
