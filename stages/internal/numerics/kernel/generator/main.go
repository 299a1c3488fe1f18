// Command generator writes the AVX2 loops of package kernel, with avo. Each loop has a plain Go twin
// there, which documents its arguments and its order of roundings.
//
// The functions here run when the code is generated: a call in capitals emits one instruction, with
// its destination last. So a Go loop unrolls its body, and only repeat emits a loop that runs later.
package main

import (
	"flag"
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	vectorBytes = 32
	panel       = 16 // float32 values, which fill two vectors
	panelBytes  = 2 * vectorBytes

	magnitudeBits = 1<<31 - 1
)

// Predicates of VCMPPS.
const (
	less     = U8(1)
	notEqual = U8(4)
)

func main() {
	ConstraintExpr("amd64,!purego")
	flag.Parse()
	if flag.Arg(0) == "screen" {
		screenLoops()
		Generate()
		return
	}
	sums("dotsAVX2", 6, addProduct)
	sums("squaresAVX2", 4, addSquaredDifference)
	sums("absolutesAVX2", 4, addAbsoluteDifference)
	minima()
	columnMinima()
	elementwise("sigmoidAVX2", sigmoid)
	elementwise("sqrtAVX2", sqrt)
	softmin()
	largest()
	standardize()
	clamp()
	scaleColumns()
	addByLabel()
	swapCosts()
	triangularNorms()
	diagonalNorms()
	posterior()
	deviations()
	productTile()
	zmmLoops()
	Generate()
}

// function emits a function whose pointers do not escape.
func function(name, parameters string, body func()) {
	TEXT(name, NOSPLIT, "func("+parameters+")")
	Pragma("noescape")
	body()
	VZEROUPPER()
	RET()
}

// integer, base and length each load an argument into a new register: an int, a slice's pointer, or
// a slice's length.
func integer(name string) reg.Register { return Load(Param(name), GP64()) }
func base(name string) reg.Register    { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register  { return Load(Param(name).Len(), GP64()) }

func clone(r reg.Register) reg.Register {
	copied := GP64()
	MOVQ(r, copied)
	return copied
}

// shifted multiplies r by 1<<bits in place, to turn a count into bytes.
func shifted(r reg.Register, bits uint8) reg.Register {
	SHLQ(U8(bits), r)
	return r
}

// at addresses the i-th vector after p.
func at(p reg.Register, i int) Mem { return Mem{Base: p, Disp: i * vectorBytes} }

// labels counts the loops emitted, to give their labels unique names.
var labels int

// repeat emits a loop that runs body count/step times. It leaves the remainder in count, so that a
// second loop with a smaller step can finish the work.
func repeat(count reg.Register, step int, body func()) {
	labels++
	top := fmt.Sprint("loop", labels)
	end := fmt.Sprint("end", labels)
	SUBQ(U8(step), count)
	JL(LabelRef(end))
	Label(top)
	body()
	SUBQ(U8(step), count)
	JGE(LabelRef(top))
	Label(end)
	ADDQ(U8(step), count)
}

var constants = map[uint32]Mem{}

// constantBits returns a vector in memory with these bits in every lane.
func constantBits(bits uint32) Mem {
	if _, ok := constants[bits]; !ok {
		constants[bits] = GLOBL(fmt.Sprintf("lanes%08x", bits), RODATA|NOPTR)
		for offset := 0; offset < vectorBytes; offset += 8 {
			DATA(offset, U64(uint64(bits)<<32|uint64(bits)))
		}
	}
	return constants[bits]
}

func constant(v float32) Mem { return constantBits(math.Float32bits(v)) }
func infinity() Mem          { return constant(float32(math.Inf(1))) }

type vector = reg.VecVirtual

// pair holds one panel.
type pair [2]vector

func zero() vector {
	v := YMM()
	VXORPS(v, v, v)
	return v
}

func load(from Op) vector {
	v := YMM()
	VMOVUPS(from, v)
	return v
}

func broadcast(from Mem) vector {
	v := YMM()
	VBROADCASTSS(from, v)
	return v
}

func zeroPair() pair               { return pair{zero(), zero()} }
func loadPair(p reg.Register) pair { return pair{load(at(p, 0)), load(at(p, 1))} }

func (v pair) store(p reg.Register) {
	VMOVUPS(v[0], at(p, 0))
	VMOVUPS(v[1], at(p, 1))
}

// apply sets each half of v to instruction(half, operand), in Intel's order.
func (v pair) apply(instruction func(...Op), operand Op) {
	for _, half := range v {
		instruction(operand, half, half)
	}
}

// combine sets each half of v to instruction(half, the other's half).
func (v pair) combine(instruction func(...Op), other pair) {
	for i, half := range v {
		instruction(other[i], half, half)
	}
}

// reduce folds v's lanes, 4, then 2, then 1 apart, and leaves the result in all.
func reduce(instruction func(...Op), v vector) {
	other := YMM()
	VPERM2F128(U8(1), v, v, other)
	instruction(other, v, v)
	for _, order := range []U8{0x4e, 0xb1} {
		VPERMILPS(order, v, other)
		instruction(other, v, v)
	}
}
