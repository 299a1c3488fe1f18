//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func fastest() *loops {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return &twins
	}
	return withZMM(&loops{
		sums:            [3]sumsLoop{Dot: dotsAVX2, SquaredEuclidean: squaresAVX2, Manhattan: absolutesAVX2},
		minima:          minimaAVX2,
		columnMinima:    columnMinimaAVX2,
		sigmoid:         sigmoidAVX2,
		sqrt:            sqrtAVX2,
		softmin:         softminAVX2,
		largest:         largestAVX2,
		standardize:     standardizeAVX2,
		clamp:           clampAVX2,
		scaleColumns:    scaleColumnsAVX2,
		addByLabel:      addByLabelAVX2,
		swapCosts:       swapCostsAVX2,
		triangularNorms: triangularNormsAVX2,
		diagonalNorms:   diagonalNormsAVX2,
		posterior:       posteriorAVX2,
		deviations:      deviationsAVX2,
		productTile:     productTileAVX2,
	})
}
