package kernel

import "slices"

// sumDepth values are added in float32, which is too few to lose more than the last digit.
const sumDepth = 16

var ones = slices.Repeat([]float32{1}, sumDepth)

// Sum adds up x. It reads x as packed vectors, whose products with a vector of ones are their sums.
func Sum(x []float32) (sum float64) {
	if len(x) < Panel*sumDepth {
		return plainSum(x)
	}
	s := nearestScratches.Get().(*nearestScratch)
	defer nearestScratches.Put(s)
	for len(x) >= Panel*sumDepth {
		width := min(len(x)/(Panel*sumDepth)*Panel, len(s.sums))
		active.sums[Dot](s.sums[:], width, ones, 1, sumDepth, x, width)
		sum += plainSum(s.sums[:width])
		x = x[width*sumDepth:]
	}
	return sum + plainSum(x)
}

// plainSum adds four values at a time, which shortens the chain of dependent additions.
func plainSum(x []float32) (sum float64) {
	for ; len(x) >= 4; x = x[4:] {
		sum += (float64(x[0]) + float64(x[1])) + (float64(x[2]) + float64(x[3]))
	}
	for _, v := range x {
		sum += float64(v)
	}
	return sum
}
