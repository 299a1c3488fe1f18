package digits

import (
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/decimal256"
)

func sameValue(a, b string) bool {
	x, _ := new(big.Rat).SetString(a)
	y, _ := new(big.Rat).SetString(b)
	return x.Cmp(y) == 0
}

func TestALongNumberKeepsItsValueAsAFloatOrAsADecimal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		text := []byte{byte('1' + random.IntN(9))}
		for range Printed + random.IntN(50) {
			text = append(text, byte('0'+random.IntN(10)*random.IntN(2)))
		}
		point := random.IntN(len(text))
		number := []string{"", "-", "+"}[random.IntN(3)] + string(text[:point]) + "." + string(text[point:])
		x, _ := strconv.ParseFloat(number, 64)
		if IsRounded(number) == sameValue(number, strconv.FormatFloat(x, 'f', -1, 64)) {
			t.Fatalf("%s becomes %v, and IsRounded is %v", number, x, IsRounded(number))
		}

		var room Room
		room.Add(number)
		stored := Decimal(room.Type(), number)
		var units *big.Int
		if room.Type().ID() == arrow.DECIMAL128 {
			units = arrow.GetData[decimal128.Num](stored)[0].BigInt()
		} else {
			units = arrow.GetData[decimal256.Num](stored)[0].BigInt()
		}
		scale := room.Type().(arrow.DecimalType).GetScale()
		if got := units.String() + "e-" + strconv.Itoa(int(scale)); !sameValue(got, number) {
			t.Fatalf("%s is stored as %s", number, got)
		}
	}
}

func TestThePrintOfAFloatIsNotRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		x := random.NormFloat64() * 1e6 / float64(1+random.Int64N(1<<random.IntN(40)))
		for _, number := range []string{strconv.FormatFloat(x, 'f', -1, 64), strconv.FormatFloat(x, 'g', 17, 64), strconv.FormatFloat(x, 'e', 18, 64)} {
			if IsRounded(number) {
				t.Fatalf("%s is taken for rounded", number)
			}
		}
	}
}
