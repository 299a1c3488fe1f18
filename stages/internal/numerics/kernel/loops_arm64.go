//go:build !purego

package kernel

// fastest checks for no feature, since Go requires NEON of every arm64 processor.
func fastest() *loops {
	return &loops{
		sums:            [3]sumsLoop{Dot: dotsNEON, SquaredEuclidean: squaresNEON, Manhattan: absolutesNEON},
		minima:          minimaNEON,
		columnMinima:    columnMinimaNEON,
		sigmoid:         sigmoidNEON,
		sqrt:            sqrtNEON,
		softmin:         softminNEON,
		largest:         largestNEON,
		standardize:     standardizeNEON,
		clamp:           clampNEON,
		scaleColumns:    scaleColumnsNEON,
		addByLabel:      addByLabelNEON,
		swapCosts:       swapCostsNEON,
		triangularNorms: triangularNormsNEON,
		diagonalNorms:   diagonalNormsNEON,
		posterior:       posteriorNEON,
		deviations:      deviationsNEON,
		productTile:     productTileNEON,
	}
}
