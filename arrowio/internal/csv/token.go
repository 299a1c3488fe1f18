package csv

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/elmpipe/elmpipe/arrowio/internal/swar"
	"github.com/elmpipe/elmpipe/arrowio/internal/tape"
)

// The first pass saves a chunk as tokens, so that the second need not split or parse it again. Each row is its number
// of fields, and then a token for each: missing, a short number whose digits and point fit a word, or the place of
// a text plus one. A text comes after its length, which is a byte, or longText and then four more.

const missing tape.Token = 0

const longText = 0xff

// readShortNumbers sets a token for each of the first fields of the row. It is missing for anything but a short
// number, and for one that ends within the chunk's first word. It packs a field at once, with no loop over its bytes:
// calling number.scan for each would add half to the time that a table of numbers takes.
func (s *splitter) readShortNumbers(tokens []tape.Token) {
	text := s.chunk.text
	gap := len(s.chunk.delimiter)
	starts := s.starts[:len(tokens)+1]
	for c := range tokens {
		tokens[c] = missing
		end := starts[c+1] - gap
		first := text[starts[c]]
		if first-'-' > '9'-'-' { // which settles most text
			continue
		}
		minus := 0
		if first == '-' {
			minus = 1
		}
		digits := end - starts[c] - minus
		if uint(digits-1) >= swar.Bytes || end < swar.Bytes {
			continue
		}
		// The word ends with the field. Each digit becomes its value, and the bytes before the field become zeros.
		before := uint(swar.Bytes-digits) * 8 & 63
		field := (binary.LittleEndian.Uint64(text[end-swar.Bytes:end]) ^ '0'*swar.Each) >> before
		word := field << before
		decimals := 0
		if nonDigits := swar.AboveNine(word); nonDigits != 0 {
			point := uint(bits.TrailingZeros64(nonDigits)) & 56
			decimals = swar.Bytes - 1 - int(point/8)
			digits -= decimals + 1
			if nonDigits&(nonDigits-1) != 0 || byte(word>>point) != '.'^'0' || decimals == 0 || digits == 0 {
				continue
			}
			whole := word & (1<<point - 1)
			fraction := word - whole - ('.'^'0')<<point
			word = whole<<8 | fraction
		}
		// The first digit is not zero, or it is the only one. Two separate tests would often be mispredicted.
		if (field&0xff)|(uint64(digits-2)>>63) != 0 {
			tokens[c] = tape.Number(joinDigits(word), decimals, minus)
		}
	}
}

// joinDigits makes a number of a word of digits. It joins neighbours into pairs, those into fours, and those into one.
func joinDigits(word uint64) uint32 {
	pairs := (10*word + word>>8) & 0x00ff00ff00ff00ff
	fours := (100*pairs + pairs>>16) & 0x0000ffff0000ffff
	return uint32(10_000*fours + fours>>32)
}

// keep stores a text and returns its token.
func keep(c *tape.Chunk, text string) tape.Token {
	if text == "" {
		return missing
	}
	place := len(c.Texts)
	c.Texts = append(c.Texts, byte(min(len(text), longText)))
	if len(text) >= longText {
		c.Texts = binary.LittleEndian.AppendUint32(c.Texts, uint32(len(text)))
	}
	c.Texts = append(c.Texts, text...)
	return tape.Token(place + 1)
}

// tokenRows is a chunk that has come back from the tape.
type tokenRows struct {
	*tape.Chunk
	// starts has the place of each row among the tokens.
	starts []uint32
}

func newTokenRows(c *tape.Chunk) tokenRows {
	starts := make([]uint32, c.Rows)
	var at uint32
	for i := range starts {
		starts[i] = at
		at += 1 + uint32(c.Tokens[at])
	}
	return tokenRows{c, starts}
}

// token returns a field of the row at start.
func (c tokenRows) token(start uint32, field int) tape.Token {
	if field >= int(c.Tokens[start]) {
		return missing
	}
	return c.Tokens[int(start)+1+field]
}

// text returns any token's text, which is valid only until the chunk is freed.
func (c tokenRows) text(t tape.Token) string {
	switch {
	case t == missing:
		return ""
	case t.IsNumber():
		return string(t.AppendSpelling(nil))
	}
	text := c.stored(t)
	return unsafe.String(&text[0], len(text))
}

// stored returns the text that a token points to.
func (c tokenRows) stored(t tape.Token) []byte {
	start := int(t)
	length := int(c.Texts[start-1])
	if length == longText {
		length = int(binary.LittleEndian.Uint32(c.Texts[start:]))
		start += 4
	}
	return c.Texts[start : start+length]
}
