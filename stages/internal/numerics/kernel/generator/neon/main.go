// Command neon writes the NEON loops of package kernel. Each loop has a plain Go twin there, which
// documents its arguments and its order of roundings.
//
// The functions here run when the code is generated: a call in capitals emits one instruction, with
// its destination last. So a Go loop unrolls its body, and only Repeat emits a loop that runs later.
package main

import (
	"flag"
	"log"

	. "github.com/elmpipe/elmpipe/stages/internal/numerics/kernel/generator/neon/asm"
)

func main() {
	out := flag.String("out", "", "the file for the assembly")
	stubs := flag.String("stubs", "", "the file for the Go declarations")
	flag.Parse()

	sums("dotsNEON", products)
	sums("squaresNEON", squaredDifferences)
	sums("absolutesNEON", absoluteDifferences)
	minima()
	columnMinima()
	sigmoid()
	sqrt()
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
	if err := Write("kernel", *out, *stubs); err != nil {
		log.Fatal(err)
	}
}
