package tape

// Token is a value, or a part of the text's structure, in 32 bits. One with its highest bit set is a short number: a plain
// one of few digits. Such a number has only one spelling, so its token keeps that too. Each format gives the others their meaning.
type Token uint32

const (
	// ShortDigits is the most digits that a short number has. At least one stands before its point.
	ShortDigits = 8

	// A number's bits are, from the lowest: the digits as one integer, the count of decimals, the sign, and the flag.
	mantissaBits       = 27
	minusBit           = 30
	numberFlag   Token = 1 << 31
)

// divisors turn a mantissa into its number, by the bits of the sign and the decimals.
var divisors = [16]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, -1, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7}

// Number returns the token of a short number, whose minus is 1 or 0.
func Number(mantissa uint32, decimals, minus int) Token {
	return numberFlag | Token(minus)<<minusBit | Token(decimals)<<mantissaBits | Token(mantissa)
}

// IsNumber reports whether t is a short number, as the other methods require.
func (t Token) IsNumber() bool { return t&numberFlag != 0 }

// Mantissa is all the digits as one integer.
func (t Token) Mantissa() uint64 { return uint64(t & (1<<mantissaBits - 1)) }

// Decimals counts the digits after the point.
func (t Token) Decimals() int { return int(t >> mantissaBits & 7) }

// Float is correctly rounded, since both sides of the division are exact.
func (t Token) Float() float64 { return float64(t.Mantissa()) / divisors[t>>mantissaBits&15] }

// Int is the value of a number without decimals.
func (t Token) Int() int64 { return int64(t.Mantissa()) * (1 - 2*int64(t>>minusBit&1)) }

// AppendSpelling appends the text from which the number was read.
func (t Token) AppendSpelling(dst []byte) []byte {
	var text [len("-.") + ShortDigits]byte
	at := len(text)
	mantissa := t.Mantissa()
	for place := -t.Decimals(); place <= 0 || mantissa > 0; place++ {
		if place == 0 && at < len(text) {
			at--
			text[at] = '.'
		}
		at--
		text[at] = '0' + byte(mantissa%10)
		mantissa /= 10
	}
	if t>>minusBit&1 == 1 {
		at--
		text[at] = '-'
	}
	return append(dst, text[at:]...)
}
