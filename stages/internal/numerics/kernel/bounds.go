package kernel

// Bounds holds a lower bound on the sum of each of some rows with each of a Finder's targets, for a caller who
// needs few of them exactly. Where the targets are not screened, the bounds are the sums. It serves one goroutine.
type Bounds struct {
	// Matrix has the Finder's stride. Its padding is unspecified.
	Matrix
	rows     Matrix
	targets  *Targets
	screener screener
	isExact  bool
}

// Reset bounds the sums of other rows, reusing the memory. The rows must not change while they are in use.
func (b *Bounds) Reset(f *Finder, rows Matrix) {
	b.Resize(rows.Rows, f.Stride())
	b.rows = rows
	b.targets = &f.targets
	b.isExact = b.targets.origin == nil
	if b.isExact {
		Pairwise(f.op, b.Data, rows, &b.targets.packed)
		return
	}
	require(b.targets.packed.fits(rows))
	b.screener.rounded.reset(rows, b.targets.origin)
	b.targets.lowerBounds(b.Data, b.screener.rounded)
}

// Tighten replaces one row's bounds for those targets, at the least, by their sums.
func (b *Bounds) Tighten(row int, targets []int32) {
	bounds := b.Row(row)
	switch {
	case b.isExact:
	case len(targets)*pairCost > len(bounds):
		// The other rows' bounds are likely to be as loose, and rows are measured faster together.
		Pairwise(SquaredEuclidean, b.Data, b.rows, &b.targets.packed)
		b.isExact = true
	default:
		s := &b.screener
		s.reserve(len(targets))
		for i := range s.rows {
			s.rows[i] = int32(row)
		}
		for i, sum := range s.measure(b.rows, b.targets.vectors, s.rows, targets) {
			bounds[targets[i]] = sum
		}
	}
}
