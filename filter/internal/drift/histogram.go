package drift

import (
	"hash/fnv"
	"maps"
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/internal/fold"
	"github.com/elmpipe/elmpipe/internal/radix"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// quantileBins are fine enough that a collapse into one of them moves 97% of the rows.
	quantileBins = 32
	// maxBins bounds any histogram: at most one smaller bin lies beside each full one, and an empty one at each end.
	maxBins = 2*quantileBins + 3
	// endMargin is how far beyond an extreme value, relative to it, rounding might put a later one.
	endMargin = 0.01
)

// These are returned in place of a bin.
const (
	// apart stands for a zero, and for a text value or a cluster that the fit's sample did not have.
	apart = -1
	// absent stands for a missing value.
	absent = -2
)

// Histogram counts the values of one column, other than the missing ones.
type Histogram struct {
	// Cuts divide numbers into bins. Each is the lower bound of the next bin.
	Cuts []float32 `json:"cuts,omitempty"`
	// Zeros are in no bin. They are the same in any unit, so they would hide a change of unit.
	Zeros int64 `json:"zeros,omitempty"`

	// Hashes are those of all text values, in rising order. Hash i belongs to bin i modulo the number of
	// bins. Bins for only the commonest values would be biased: values that are common in the sample
	// partly by luck would seem to shrink in every batch.
	Hashes []uint32 `json:"hashes,omitempty"`
	// Singletons counts the text values that came once. Their share of the sample is Good and Turing's
	// estimate of the share of later rows that will have a new value.
	Singletons int64 `json:"singletons,omitempty"`

	Counts []int64 `json:"counts"`
}

func (h *Histogram) suits(f stage.Field) bool {
	if h == nil {
		return true
	}
	bins := len(h.Cuts) + 1
	if f.Kind == stage.Text {
		bins = min(len(h.Hashes), maxBins)
	}
	return len(h.Counts) == bins && bins <= maxBins && areCounts(h.Counts) && h.Zeros >= 0 && h.Singletons >= 0 &&
		slices.IsSorted(h.Cuts) && slices.IsSorted(h.Hashes)
}

// bin returns the bin of a row of the field's column.
func (h *Histogram) bin(f stage.Field, column stage.Column, row int) int {
	if f.Kind == stage.Text {
		if code := column.Codes[row]; code >= 0 {
			return h.textBin(hashText(f, column.Names[code]))
		}
		return absent
	}
	if v, present := number(column, f.Values(), row); present {
		return h.numberBin(v)
	}
	return absent
}

func fitNumbers(column stage.Column, width, rows int) *Histogram {
	h := &Histogram{}
	var sorted []float32
	for i := range rows {
		v, present := number(column, width, i)
		switch {
		case !present:
		case v == 0:
			h.Zeros++
		default:
			sorted = append(sorted, v)
		}
	}
	radix.Sort(sorted)
	h.Cuts = quantileCuts(sorted)
	h.Counts = make([]int64, len(h.Cuts)+1)
	for _, v := range sorted {
		h.Counts[h.numberBin(v)]++
	}
	return h
}

// quantileCuts makes bins of about equal counts, and gives a common value a bin of its own. A cut lies
// halfway between two values, so that rounding does not move either across it. The outermost bins are
// empty: without them, a column of ones could become a column of any other number unseen.
func quantileCuts(sorted []float32) []float32 {
	if len(sorted) == 0 {
		return nil
	}
	lowest := float64(sorted[0])
	highest := float64(sorted[len(sorted)-1])
	fullBin := (len(sorted) + quantileBins - 1) / quantileBins
	cuts := []float32{narrow(lowest - float64(endMargin*math.Abs(lowest)))}
	binStart := 0
	for start := 0; start < len(sorted); {
		end := start
		for end < len(sorted) && sorted[end] == sorted[start] {
			end++
		}
		if start > binStart && max(start-binStart, end-start) >= fullBin {
			halfway := (float64(sorted[start-1]) + float64(sorted[start])) / 2
			cuts = append(cuts, float32(halfway))
			binStart = start
		}
		start = end
	}
	return append(cuts, narrow(highest+float64(endMargin*math.Abs(highest))))
}

// narrow converts to float32, and clamps a huge value so that it stays finite.
func narrow(v float64) float32 { return float32(min(max(v, -math.MaxFloat32), math.MaxFloat32)) }

// number returns what is counted for a row: a float32, so that the column's own precision does not
// matter. A list counts as one fixed weighted sum of its values, which moves if their scale, their
// order or their source does.
func number(column stage.Column, width, row int) (v float32, present bool) {
	sum := 0.0
	for c := range width {
		// The weights start at 1 and wander between -1 and 1, so that values with a fixed total still vary.
		weight := 1 - float64(c*goldenStep%weightSteps)*(2.0/weightSteps)
		sum += float64(weight * column.At(row*width+c))
	}
	if stage.Missing(sum) {
		return 0, false
	}
	return narrow(sum), true
}

// Steps of about the golden ratio spread the weights of any run of a list's positions evenly.
const (
	weightSteps = 1024
	goldenStep  = 633
)

func (h *Histogram) numberBin(v float32) int {
	if v == 0 {
		return apart
	}
	// Counting beats a binary search over so few cuts, as it has no branch to mispredict.
	bin := 0
	for _, cut := range h.Cuts {
		if v >= cut {
			bin++
		}
	}
	return bin
}

func fitText(f stage.Field, column stage.Column) *Histogram {
	hashes := make([]uint32, len(column.Names))
	for code, name := range column.Names {
		hashes[code] = hashText(f, name)
	}
	counts := map[uint32]int64{}
	for _, code := range column.Codes {
		if code >= 0 {
			counts[hashes[code]]++
		}
	}
	h := &Histogram{Hashes: slices.Sorted(maps.Keys(counts))}
	h.Counts = make([]int64, min(len(h.Hashes), maxBins))
	for hash, count := range counts {
		h.Counts[h.textBin(hash)] += count
		if count == 1 {
			h.Singletons++
		}
	}
	return h
}

func (h *Histogram) textBin(hash uint32) int {
	rank, known := slices.BinarySearch(h.Hashes, hash)
	if !known {
		return apart
	}
	return rank % maxBins
}

// hashText is equal for the values that the model takes for one.
func hashText(f stage.Field, text string) uint32 {
	if f.Folded {
		text = fold.Key(text)
	}
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(text)) // a hash never fails
	return hash.Sum32()
}
