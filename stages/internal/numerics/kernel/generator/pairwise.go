package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// term adds one coordinate's share to the sums of a panel. It may overwrite value.
type term func(value vector, target, sum pair)

func addProduct(value vector, target, sum pair) {
	for i := range sum {
		t := YMM()
		VMULPS(target[i], value, t)
		VADDPS(t, sum[i], sum[i])
	}
}

// differences returns value - target for both halves of a panel, and overwrites value. The second
// half is computed as value*1 - target by a fused multiply-subtract. That rounds as a subtraction
// does, but runs on the multiply units, which relieves the adders of some of their work.
func differences(value vector, target pair) pair {
	first := YMM()
	VSUBPS(target[0], value, first)
	VFMSUB132PS(constant(1), target[1], value)
	return pair{first, value}
}

func addSquaredDifference(value vector, target, sum pair) {
	t := differences(value, target)
	t.combine(VMULPS, t)
	sum.combine(VADDPS, t)
}

func addAbsoluteDifference(value vector, target, sum pair) {
	t := differences(value, target)
	t.apply(VANDPS, constantBits(magnitudeBits))
	sum.combine(VADDPS, t)
}

// tile emits the sums of height rows against one panel, over depth coordinates, and keeps them in
// registers. It overwrites depth, and leaves targets just past the values that it read.
func tile(height int, add term, rows, rowBytes, targets, depth reg.Register) []pair {
	// An address can add rowBytes times 1 or 2 to a pointer, but not times 3, so each pointer serves three rows.
	pointers := []reg.Register{clone(rows)}
	if height > 3 {
		fourth := GP64()
		LEAQ(Mem{Base: rows, Index: rowBytes, Scale: 2}, fourth)
		ADDQ(rowBytes, fourth)
		pointers = append(pointers, fourth)
	}
	totals := make([]pair, height)
	for i := range totals {
		totals[i] = zeroPair()
	}
	for _, unroll := range []int{4, 1} {
		repeat(depth, unroll, func() {
			for d := range unroll {
				target := pair{load(at(targets, 2*d)), load(at(targets, 2*d+1))}
				for i, total := range totals {
					address := Mem{Base: pointers[i/3], Disp: 4 * d}
					if i%3 > 0 {
						address = address.Idx(rowBytes, uint8(i%3))
					}
					add(broadcast(address), target, total)
				}
			}
			for _, p := range pointers {
				ADDQ(U8(4*unroll), p)
			}
			ADDQ(U32(unroll*panelBytes), targets)
		})
	}
	return totals
}

// sums emits a sumsLoop. It takes maxHeight rows at a time, which is as many as the registers hold,
// and then the rest by twos and ones.
func sums(name string, maxHeight int, add term) {
	function(name, "dst []float32, stride int, rows []float32, count, depth int, panels []float32, width int", func() {
		dst := base("dst")
		dstBytes := shifted(integer("stride"), 2)
		rows := base("rows")
		rowBytes := shifted(integer("depth"), 2)
		count := integer("count")
		for _, height := range []int{maxHeight, 2, 1} {
			repeat(count, height, func() {
				corner := clone(dst)
				targets := base("panels")
				repeat(integer("width"), panel, func() {
					totals := tile(height, add, rows, rowBytes, targets, integer("depth"))
					out := clone(corner)
					for _, total := range totals {
						total.store(out)
						ADDQ(dstBytes, out)
					}
					ADDQ(U8(panelBytes), corner)
				})
				for range height {
					ADDQ(dstBytes, dst)
					ADDQ(rowBytes, rows)
				}
			})
		}
	})
}

// minima emits the search for each row's first least value. Each lane keeps its own least value and
// the position of it, and the lanes are compared at the end of the row.
func minima() {
	lanes := GLOBL("laneNumbers", RODATA|NOPTR)
	for i := range panel {
		DATA(4*i, U32(i))
	}
	function("minimaAVX2", "x []float32, width int, index []int32, least []float32", func() {
		x := base("x")
		index := base("index")
		least := base("least")
		repeat(length("index"), 1, func() {
			best := pair{load(infinity()), load(infinity())}
			where := zeroPair()
			position := pair{load(lanes), load(lanes.Offset(vectorBytes))}
			repeat(integer("width"), panel, func() {
				for i, v := range loadPair(x) {
					better := YMM()
					VCMPPS(less, best[i], v, better)
					VMINPS(best[i], v, best[i])
					// Positions only rise, so a maximum does the work of a blend.
					VPAND(position[i], better, better)
					VPMAXSD(better, where[i], where[i])
				}
				position.apply(VPADDD, constantBits(panel))
				ADDQ(U8(panelBytes), x)
			})

			// Lanes that do not hold the row's minimum get the largest position, so the least position wins.
			lowest := YMM()
			VMINPS(best[0], best[1], lowest)
			reduce(VMINPS, lowest)
			for i := range best {
				VCMPPS(notEqual, lowest, best[i], best[i])
				VPOR(best[i], where[i], where[i])
			}
			VPMINUD(where[1], where[0], where[0])
			reduce(VPMINUD, where[0])
			VMOVSS(lowest.AsX(), Mem{Base: least})
			VMOVSS(where[0].AsX(), Mem{Base: index})
			ADDQ(U8(4), least)
			ADDQ(U8(4), index)
		})
	})
}

func columnMinima() {
	function("columnMinimaAVX2", "x []float32, count int, index []int32, least []float32", func() {
		x := base("x")
		index := base("index")
		least := base("least")
		rowBytes := shifted(length("index"), 2)
		repeat(length("index"), panel, func() {
			best := pair{load(infinity()), load(infinity())}
			where := zeroPair()
			position := zero()
			row := clone(x)
			repeat(integer("count"), 1, func() {
				for i, v := range loadPair(row) {
					better := YMM()
					VCMPPS(less, best[i], v, better)
					VMINPS(best[i], v, best[i])
					VBLENDVPS(better, position, where[i], where[i])
				}
				VPADDD(constantBits(1), position, position)
				ADDQ(rowBytes, row)
			})
			best.store(least)
			where.store(index)
			advance(panelBytes, x, index, least)
		})
	})
}

func swapCosts() {
	function("swapCostsAVX2", "gain, loss, distances []float32, nearest []int32, first, second []float32", func() {
		gain := base("gain")
		loss := base("loss")
		distances := base("distances")
		nearest := base("nearest")
		first := base("first")
		second := base("second")
		gained := loadPair(gain)
		zeros := zero()
		row := GP64()
		XORQ(row, row)
		repeat(length("nearest"), 1, func() {
			own := GP64()
			MOVLQSX(Mem{Base: nearest, Index: row, Scale: 4}, own)
			ADDQ(loss, shifted(own, 6)) // each medoid has one panel of 64 bytes
			near := broadcast(Mem{Base: first, Index: row, Scale: 4})
			slack := broadcast(Mem{Base: second, Index: row, Scale: 4})
			VSUBPS(near, slack, slack)
			for i, change := range loadPair(distances) {
				closer := YMM()
				VSUBPS(near, change, change)
				VMINPS(zeros, change, closer)
				VADDPS(closer, gained[i], gained[i])
				VMAXPS(zeros, change, change)
				VMINPS(slack, change, change)
				VADDPS(at(own, i), change, change)
				VMOVUPS(change, at(own, i))
			}
			ADDQ(U8(panelBytes), distances)
			INCQ(row)
		})
		gained.store(gain)
	})
}
