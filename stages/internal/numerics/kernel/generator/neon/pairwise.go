package main

import . "github.com/elmpipe/elmpipe/stages/internal/numerics/kernel/generator/neon/asm"

// tileHeight is the number of rows whose sums against a panel fill half of the registers.
const tileHeight = 4

// term returns one coordinate's share of the sums of a panel.
type term func(targets, value vectors) vectors

func products(targets, value vectors) vectors            { return result(VFMUL, targets, value) }
func absoluteDifferences(targets, value vectors) vectors { return result(VFABD, targets, value) }

func squaredDifferences(targets, value vectors) vectors {
	differences := result(VFSUB, targets, value)
	differences.combine(VFMUL, differences)
	return differences
}

// tile emits the sums of height rows against one panel, over depth coordinates, and keeps them in
// registers. It overwrites depth, and leaves targets just past the values that it read.
func tile(height int, share term, rows, rowBytes, targets, depth Scalar) []vectors {
	pointers := []Scalar{clone(rows)}
	for i := 1; i < height; i++ {
		pointers = append(pointers, NewScalar())
		ADD(rowBytes, pointers[i-1], pointers[i])
	}
	totals := make([]vectors, height)
	for i := range totals {
		totals[i] = zeros(S4, panelVectors)
	}
	Repeat(depth, 1, func() {
		target := loadPanel(Next(targets))
		for i, total := range totals {
			value := repeated(broadcastNext(pointers[i]), panelVectors)
			total.combine(VFADD, share(target, value))
		}
	})
	return totals
}

// sums emits a sumsLoop. It takes whole tiles of rows, and then the rest one by one.
func sums(name string, share term) {
	Function(name, "(dst []float32, stride int, rows []float32, count, depth int, panels []float32, width int)", func() {
		dst := Base("dst")
		dstBytes := shifted(Integer("stride"), 2)
		rows := Base("rows")
		rowBytes := shifted(Integer("depth"), 2)
		count := Integer("count")
		for _, height := range []int{tileHeight, 1} {
			Repeat(count, height, func() {
				corner := clone(dst)
				targets := Base("panels")
				Repeat(Integer("width"), panel, func() {
					totals := tile(height, share, rows, rowBytes, targets, Integer("depth"))
					out := clone(corner)
					for _, total := range totals {
						total.storePanel(At(out))
						ADD(dstBytes, out, out)
					}
					ADDConstant(panelBytes, corner)
				})
				for range height {
					ADD(dstBytes, dst, dst)
					ADD(rowBytes, rows, rows)
				}
			})
		}
	})
}

// minima emits the search for each row's first least value. Each lane keeps its own least value and
// the position of it, and the lanes are compared at the end of the row. The values are sums that
// started from 0, so none is -0, and VFMINNM passes over any that is NaN.
func minima() {
	Function("minimaNEON", "(x []float32, width int, index []int32, least []float32)", func() {
		x := Base("x")
		index := Base("index")
		least := Base("least")
		highest := constant(infinity)
		step := constantBits(lanes)
		laneNumbers := NewVector(S4)
		VMOVQ(0x1_00000000, 0x3_00000002, laneNumbers)
		Repeat(Length("index"), 1, func() {
			best := copyOf(highest)
			where := zero()
			position := copyOf(laneNumbers)
			Repeat(Integer("width"), panel, func() {
				for _, v := range loadPanel(Next(x)) {
					better := NewVector(S4)
					VFCMGT(v, best, better)
					VFMINNM(v, best, best)
					VBIT(better, position, where)
					VADD(step, position, position)
				}
			})

			// Lanes that do not hold the row's minimum get the largest position, so the least position wins.
			lowest := leastLane(best)
			worse := NewVector(S4)
			VFCMGT(lowest, best, worse)
			VORR(worse, where, where)
			VUMINV(where, where)
			FMOVStore(4, lowest, Next(least))
			FMOVStore(4, where, Next(index))
		})
	})
}

func columnMinima() {
	Function("columnMinimaNEON", "(x []float32, count int, index []int32, least []float32)", func() {
		x := Base("x")
		index := Base("index")
		least := Base("least")
		rowBytes := shifted(Length("index"), 2)
		highest := constant(infinity)
		one := constantBits(1)
		Repeat(Length("index"), panel, func() {
			best := copies(highest, panelVectors)
			where := zeros(S4, panelVectors)
			position := zero()
			row := clone(x)
			Repeat(Integer("count"), 1, func() {
				v := loadPanel(At(row))
				better := result(VFCMGT, best, v)
				best.replace(better, v)
				where.replace(better, repeated(position, panelVectors))
				VADD(one, position, position)
				ADD(rowBytes, row, row)
			})
			best.storePanel(Next(least))
			where.storePanel(Next(index))
			ADDConstant(panelBytes, x)
		})
	})
}

func swapCosts() {
	Function("swapCostsNEON", "(gain, loss, distances []float32, nearest []int32, first, second []float32)", func() {
		gain := Base("gain")
		loss := Base("loss")
		distances := Base("distances")
		nearest := Base("nearest")
		first := Base("first")
		second := Base("second")
		gained := loadPanel(At(gain))
		nothing := repeated(zero(), panelVectors)
		Repeat(Length("nearest"), 1, func() {
			own := NewScalar()
			MOVW(Next(nearest), own)
			ADDShifted(own, 6, loss, own) // each medoid has one panel of 64 bytes
			near := broadcastNext(first)
			slack := broadcastNext(second)
			VFSUB(near, slack, slack)
			change := loadPanel(Next(distances))
			change.apply(VFSUB, near)

			// A mask keeps the negative changes. VFMINNM would keep -0 too, which the twin does not.
			closer := result(VFCMGT, nothing, change)
			closer.combine(VAND, change)
			gained.combine(VFADD, closer)

			change.combine(VFMAXNM, nothing)
			change.apply(VFMIN, slack)
			change.combine(VFADD, loadPanel(At(own)))
			change.storePanel(At(own))
		})
		gained.storePanel(At(gain))
	})
}
