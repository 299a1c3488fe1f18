package manifold

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/density"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
)

// Surveyed is the density of some points.
type Surveyed struct {
	Field *density.Field
	// Kept holds, for each point of the field, the surveyed point that it stands for.
	Kept []int
	// DitherShare is the share of the field's variance that is dither: 0 for measurements, and most for categories.
	DitherShare float64
}

// Survey dithers, whitens and thins the points as Fit does before it looks for groups.
func Survey(ctx context.Context, points kernel.Matrix, seed uint64, threads int) (Surveyed, error) {
	random := rand.New(rand.NewPCG(seed, 2))
	_, rows, err := fitFrame(ctx, Input{Points: points}, random, threads)
	if err != nil {
		return Surveyed{}, err
	}
	field, thinned, err := surveyDensity(ctx, rows.dithered, threads)
	recordedShare := rows.recorded.TotalVariance() / cmp.Or(rows.dithered.TotalVariance(), 1)
	return Surveyed{Field: field, Kept: thinned.kept, DitherShare: 1 - recordedShare}, err
}

func surveyDensity(ctx context.Context, points kernel.Matrix, threads int) (*density.Field, thinning, error) {
	thinned := thin(points)
	field, err := density.Survey(ctx, points.Take(thinned.kept), thinned.weights(), threads)
	return field, thinned, err
}
