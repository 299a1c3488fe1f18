package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// notGreater is the predicate of VCMPPS that holds for a value that is less, equal or NaN.
const notGreater = U8(10)

// screenLoops emits the loops that package kernel documents in its type of the same name. They have no
// Go twins, since other processors skip the screen.
func screenLoops() {
	subtract()
	round()
	sums("integerDotsAVX2", 6, addIntegerProducts)
	integerDotsAVX512()
	lowerBounds()
	shortlist()
	pairSquares()
}

// addIntegerProducts takes each lane as two int16 coordinates, and adds both products to an int32 sum.
func addIntegerProducts(value vector, target, sum pair) {
	for i := range sum {
		t := YMM()
		VPMADDWD(target[i], value, t)
		VPADDD(t, sum[i], sum[i])
	}
}

func subtract() {
	function("subtractAVX2", "dst, x, origin []float32, square *float32", func() {
		dst := base("dst")
		x := base("x")
		origin := base("origin")
		squares := zeroPair()
		repeat(length("x"), panel, func() {
			v := loadPair(x)
			v.combine(VSUBPS, loadPair(origin))
			v.store(dst)
			v.combine(VMULPS, v)
			squares.combine(VADDPS, v)
			advance(panelBytes, dst, x, origin)
		})
		VADDPS(squares[1], squares[0], squares[0])
		reduce(VADDPS, squares[0])
		VMOVSS(squares[0].AsX(), at(Load(Param("square"), GP64()), 0))
	})
}

func round() {
	function("roundAVX2", "dst, x []float32, factor float32", func() {
		dst := base("dst")
		x := base("x")
		argument, _ := Param("factor").Resolve() // it fails only for a name that the signature lacks
		factor := broadcast(argument.Addr)
		repeat(length("x"), panel, func() {
			v := loadPair(x)
			v.apply(VMULPS, factor)
			for _, half := range v {
				VCVTPS2DQ(half, half)
			}
			// This shuffles the coordinates, but all vectors alike, so their products are the same.
			VPACKSSDW(v[1], v[0], v[0])
			VMOVUPS(v[0], at(dst, 0))
			advance(panelBytes, x)
			advance(vectorBytes, dst)
		})
	})
}

func lowerBounds() {
	function("lowerBoundsAVX2", "x, rowSteps, rowSquares, targetSteps, targetSquares []float32", func() {
		x := base("x")
		rowSteps := base("rowSteps")
		rowSquares := base("rowSquares")
		zeros := zero()
		repeat(length("rowSteps"), 1, func() {
			twoSteps := broadcast(at(rowSteps, 0))
			VADDPS(twoSteps, twoSteps, twoSteps)
			square := broadcast(at(rowSquares, 0))
			targetSteps := base("targetSteps")
			targetSquares := base("targetSquares")
			repeat(length("targetSteps"), panel, func() {
				bounds := loadPair(targetSquares)
				bounds.apply(VADDPS, square)
				for i, product := range loadPair(x) {
					VCVTDQ2PS(product, product)
					VMULPS(at(targetSteps, i), product, product)
					VFNMADD231PS(twoSteps, product, bounds[i])
				}
				bounds.apply(VMAXPS, zeros)
				bounds.store(x)
				advance(panelBytes, x, targetSteps, targetSquares)
			})
			advance(4, rowSteps, rowSquares)
		})
	})
}

func shortlist() {
	function("shortlistAVX2", "rows, targets []int32, bounds []float32, width int, limits []float32, count *int", func() {
		rows := base("rows")
		targets := base("targets")
		bounds := base("bounds")
		limits := base("limits")
		count := counter()
		row := counter()
		repeat(length("limits"), 1, func() {
			limit := broadcast(Mem{Base: limits, Index: row, Scale: 4})
			first := counter()
			repeat(integer("width"), panel, func() {
				eachSetBit(lanesNotAbove(loadPair(bounds), limit), func(lane reg.GPVirtual) {
					ADDQ(first, lane)
					MOVL(row.As32(), Mem{Base: rows, Index: count, Scale: 4})
					MOVL(lane.As32(), Mem{Base: targets, Index: count, Scale: 4})
					INCQ(count)
				})
				ADDQ(U8(panel), first)
				advance(panelBytes, bounds)
			})
			INCQ(row)
		})
		MOVQ(count, at(Load(Param("count"), GP64()), 0))
	})
}

// counter returns a new register that holds 0.
func counter() reg.GPVirtual {
	r := GP64()
	XORQ(r, r)
	return r
}

// lanesNotAbove returns a mask with a bit for each lane of v that is not above limit. It overwrites v.
func lanesNotAbove(v pair, limit vector) reg.GPVirtual {
	masks := [2]reg.GPVirtual{GP64(), GP64()}
	for i, half := range v {
		VCMPPS(notGreater, limit, half, half)
		VMOVMSKPS(half, masks[i].As32())
	}
	SHLL(U8(panel/2), masks[1].As32())
	ORL(masks[1].As32(), masks[0].As32())
	return masks[0]
}

// eachSetBit emits a loop over the positions of the bits of mask, lowest first. A function can hold only one.
func eachSetBit(mask reg.GPVirtual, body func(position reg.GPVirtual)) {
	Label("nextBit")
	TESTL(mask.As32(), mask.As32())
	JZ(LabelRef("noBits"))
	position := GP64()
	TZCNTL(mask.As32(), position.As32())
	BTRL(position.As32(), mask.As32())
	body(position)
	JMP(LabelRef("nextBit"))
	Label("noBits")
}

// pairSquares emits the squared distances of a panel of pairs. Each must be summed in the order of its
// coordinates, as squaresAVX2 does. So the squared differences are first written out pair by pair, and
// then transposed, which gives each pair a lane.
func pairSquares() {
	const (
		lanes = panel / 2
		// A block of scratch holds one vector of coordinates for each pair.
		blockBytes = panel * vectorBytes
	)
	const parameters = "dst, x, y []float32, depth int, rows, targets []int32, scratch []float32"
	function("pairSquaresAVX2", parameters, func() {
		rows := base("rows")
		targets := base("targets")
		rowBytes := shifted(integer("depth"), 2)
		vectorAt := func(matrix string, index reg.Register) reg.Register {
			p := GP64()
			MOVLQSX(at(index, 0), p)
			IMULQ(rowBytes, p)
			ADDQ(base(matrix), p)
			return p
		}
		slot := base("scratch")
		repeat(length("rows"), 1, func() {
			x := vectorAt("x", rows)
			y := vectorAt("y", targets)
			out := clone(slot)
			repeat(integer("depth"), lanes, func() {
				v := load(at(x, 0))
				VSUBPS(at(y, 0), v, v)
				VMULPS(v, v, v)
				VMOVUPS(v, at(out, 0))
				advance(vectorBytes, x, y)
				ADDQ(U32(blockBytes), out)
			})
			advance(4, rows, targets)
			advance(vectorBytes, slot)
		})

		block := base("scratch")
		totals := zeroPair()
		repeat(integer("depth"), lanes, func() {
			for _, offset := range []int{0, vectorBytes / 2} {
				for i, total := range totals {
					for _, coordinate := range transposed(at(block, i*lanes).Offset(offset)) {
						VADDPS(coordinate, total, total)
					}
				}
			}
			ADDQ(U32(blockBytes), block)
		})
		totals.store(base("dst"))
	})
}

// transposed reads four values from each of eight vectors that follow each other. Result j holds value j of each.
func transposed(from Mem) [4]vector {
	var v, mixed [4]vector
	for i := range v {
		v[i] = load(from.Offset(i * vectorBytes))
		mixed[i] = YMM()
		VINSERTF128(U8(1), from.Offset((i+4)*vectorBytes), v[i], v[i])
	}
	VUNPCKLPS(v[1], v[0], mixed[0])
	VUNPCKLPS(v[3], v[2], mixed[1])
	VUNPCKHPS(v[1], v[0], mixed[2])
	VUNPCKHPS(v[3], v[2], mixed[3])
	VUNPCKLPD(mixed[1], mixed[0], v[0])
	VUNPCKHPD(mixed[1], mixed[0], v[1])
	VUNPCKLPD(mixed[3], mixed[2], v[2])
	VUNPCKHPD(mixed[3], mixed[2], v[3])
	return v
}
