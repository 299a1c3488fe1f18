// Package half reads float16 numbers. The Arrow library's own conversion takes those below 2^-14 for nearly zero.
package half

import (
	"math"

	"github.com/apache/arrow/go/v17/arrow/float16"
)

// Float32 is exact.
func Float32(x float16.Num) float32 {
	const exponentBits = 0x7c00
	bits := uint32(x.Uint16())
	// The sign and the rest move to their places in a float32, and the factor makes up for its larger exponent bias.
	moved := bits>>15<<31 | bits&0x7fff<<13
	if bits&exponentBits == exponentBits { // infinity or NaN
		return math.Float32frombits(moved | 0xff<<23)
	}
	return math.Float32frombits(moved) * 0x1p112
}
