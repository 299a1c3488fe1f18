// Package swar searches a word: eight bytes of text in one integer, the first in the lowest place. On short
// fields that costs less than a call of bytes.IndexByte.
package swar

import "math/bits"

const (
	// Bytes is the length of a word.
	Bytes = 8
	// Each times a byte is the word that has that byte in every place.
	Each     = 0x0101010101010101
	highBits = 0x80 * Each
)

// Find marks the first byte that equals b, by its highest bit. It may also mark any byte after that one.
func Find(word uint64, b byte) (marks uint64) {
	differences := word ^ Each*uint64(b)
	return (differences - Each) &^ differences & highBits
}

// AboveNine marks the first byte that is above 9, and every other one unless a byte is above 127.
func AboveNine(word uint64) (marks uint64) { return ((word + (0x80-10)*Each) | word) & highBits }

// First is the place of the first byte that is marked, or Bytes.
func First(marks uint64) int { return bits.TrailingZeros64(marks) / 8 }

// Append is append, but copies a short text as four words if both slices have the capacity. That spares a call, and
// a branch on the length that would often be mispredicted. It may overwrite dst's spare capacity.
func Append(dst, text []byte) []byte {
	const short = 4 * Bytes
	if len(text) > short || cap(text) < short || cap(dst)-len(dst) < short {
		return append(dst, text...)
	}
	*(*[short]byte)(dst[len(dst) : len(dst)+short]) = [short]byte(text[:short])
	return dst[:len(dst)+len(text)]
}
