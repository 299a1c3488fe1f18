package embedding

import (
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/linalg"
)

// View is an embedding as it suits one number of clusters. It is saved in a clusterer's model. A point of
// the view is the blend, mixed if there is a Mixing, and then its part's position if there are Positions.
//
// The blend begins with a 1 and the leading spectral coordinates times Weights, scaled together to unit
// length. The linear coordinates follow. The 1 is the graph's trivial eigenvector, as in the spectral
// clustering of Ng, Jordan and Weiss. Without it a single coordinate would keep nothing but its sign.
type View struct {
	Weights []float32 `json:"weights"`
	// Linear coordinates are taken from the embedding's end, less the last Unused ones.
	Linear int `json:"linear"`
	Unused int `json:"unused,omitempty"`
	// They are multiplied by LinearWeight, and the result y is divided by √(1 + Softness·‖y‖²).
	LinearWeight float32 `json:"linear_weight"`
	Softness     float32 `json:"softness,omitempty"`
	// Mixing is a square matrix by which the blend is multiplied.
	Mixing *kernel.Matrix `json:"mixing,omitempty"`
	// Positions has a row for each value of the part coordinate, which precedes the linear ones.
	Positions *kernel.Matrix `json:"positions,omitempty"`
}

// LoadView is the featurespace.ViewLoader of the clusterers.
func LoadView(saved json.RawMessage, width int) (featurespace.View, error) {
	var v View
	if err := json.Unmarshal(saved, &v); err != nil {
		return nil, err
	}
	if !v.valid(width) {
		return nil, errors.New("its view does not match its input columns")
	}
	return &v, nil
}

func (v *View) valid(width int) bool {
	if min(v.Linear, v.Unused) < 0 || max(v.Linear, v.Unused) > width || v.Softness < 0 {
		return false
	}
	spare := width - len(v.Weights) - v.Linear - v.Unused
	if v.Mixing != nil && (!v.Mixing.Valid() || v.Mixing.Rows != v.BlendDims() || v.Mixing.Cols != v.BlendDims()) {
		return false
	}
	if v.Positions != nil {
		return spare > 0 && v.Positions.Valid()
	}
	return spare >= 0
}

// BlendDims is the number of coordinates before the part's position.
func (v *View) BlendDims() int { return 1 + len(v.Weights) + v.Linear }

// Dims implements featurespace.View.
func (v *View) Dims() int {
	if v.Positions == nil {
		return v.BlendDims()
	}
	return v.BlendDims() + v.Positions.Cols
}

// Skipped implements featurespace.View. A view without Weights looks at no spectral coordinate.
func (v *View) Skipped(width int) int {
	if len(v.Weights) > 0 {
		return 0
	}
	firstLinear := width - v.Unused - v.Linear
	if v.Positions != nil {
		return firstLinear - 1
	}
	return firstLinear
}

// NewMapper implements featurespace.View.
func (v *View) NewMapper() func(embedded kernel.Matrix) kernel.Matrix {
	const tileRows = 96 // few enough to stay in the cache from one step to the next
	mix := func(blend kernel.Matrix) kernel.Matrix { return blend }
	if v.Mixing != nil {
		mix = linalg.NewProduct(*v.Mixing)
	}
	linearWeights := slices.Repeat([]float32{v.LinearWeight}, v.Linear)
	var blend, viewed kernel.Matrix
	return func(embedded kernel.Matrix) kernel.Matrix {
		viewed.Resize(embedded.Rows, v.Dims())
		for from := 0; from < embedded.Rows; from += tileRows {
			tile := embedded.Slice(from, min(from+tileRows, embedded.Rows))
			blend.Resize(tile.Rows, v.BlendDims())
			v.blend(blend, tile, linearWeights)
			mixed := mix(blend)
			for i := range tile.Rows {
				point := viewed.Row(from + i)
				copy(point, mixed.Row(i)[:blend.Cols])
				if v.Positions != nil {
					copy(point[blend.Cols:], v.Positions.Row(v.PartOf(tile.Row(i))))
				}
			}
		}
		return viewed
	}
}

// blend fills dst. Each product is rounded on its own, so that every processor
// gives the same result.
func (v *View) blend(dst, embedded kernel.Matrix, linearWeights []float32) {
	lead := 1 + len(v.Weights)
	kernel.ScaleColumns(dst, 1, embedded, 0, v.Weights)
	kernel.ScaleColumns(dst, lead, embedded, embedded.Cols-v.Unused-v.Linear, linearWeights)
	for i := range embedded.Rows {
		spectral := dst.Row(i)[:lead]
		spectral[0] = 1
		divideByRoot(spectral, squaredLength(spectral))
		if v.Softness > 0 {
			linear := dst.Row(i)[lead:][:v.Linear]
			divideByRoot(linear, 1+float32(v.Softness*squaredLength(linear)))
		}
	}
}

func squaredLength(x []float32) float32 {
	var sum float32
	for _, v := range x {
		sum += float32(v * v)
	}
	return sum
}

func divideByRoot(x []float32, square float32) {
	factor := 1 / float32(math.Sqrt(float64(square)))
	for c := range x {
		x[c] *= factor
	}
}

// PartOf reads the part coordinate. A value that the embedding cannot have written counts as the nearest part.
func (v *View) PartOf(embedded []float32) int {
	part := embedded[len(embedded)-v.Unused-v.Linear-1] / PartSpacing
	return int(min(max(part, 0), float32(v.Positions.Rows-1)))
}
