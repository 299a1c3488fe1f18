package normalize

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/novelty"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/stage"
)

type model struct {
	// Nulls is the policy for missing values.
	Nulls string `json:"nulls"`
	// MaxBlank, unless 0, is the largest share of the columns that a row may lack and still get features.
	MaxBlank float64 `json:"max_blank,omitempty"`
	// Columns holds an encoder for each input.
	Columns []encoder        `json:"columns"`
	Drift   *novelty.Profile `json:"drift"`

	inputs []stage.Field
}

// Load implements stage.Fitter.
func (*Options) Load(saved []byte, inputs []stage.Field) (stage.Model, error) {
	m := &model{inputs: inputs}
	if err := json.Unmarshal(saved, m); err != nil {
		return nil, err
	}
	if !m.valid() {
		return nil, errors.New("its scales do not match its input columns")
	}
	return m, nil
}

// WhyNull implements stage.NullExplainer.
func (m *model) WhyNull() string {
	if m.Nulls == skipNulls {
		return "they have a missing value; without --nulls skip, a fit fills those"
	}
	return fmt.Sprintf("over %.3g%% of their values are blank; a fit with --max-blank 1 keeps such rows", 100*m.MaxBlank)
}

// valid reports whether a loaded model can encode its inputs.
func (m *model) valid() bool {
	return slices.Contains([]string{fillNulls, skipNulls, refuseNulls}, m.Nulls) &&
		len(m.inputs) > 0 &&
		m.MaxBlank >= 0 && m.MaxBlank <= 1 &&
		slices.EqualFunc(m.Columns, m.inputs, encoder.fits) &&
		m.placesArePaired() &&
		m.Drift.Valid(len(m.inputs), m.width())
}

func (m *model) Inputs() []stage.Field { return m.inputs }

func (m *model) Outputs() []stage.Field {
	return []stage.Field{{Role: stage.RoleFeatures, Kind: stage.Vector, Width: m.width()}}
}

// Categories implements stage.Categorizer.
func (m *model) Categories(input int) []string { return m.Columns[input].Categories }

// width is the number of features.
func (m *model) width() int {
	width := 0
	for _, e := range m.Columns {
		width += e.width()
	}
	return width
}

// features views an output block as a matrix, sharing its memory.
func (m *model) features(out stage.Block) kernel.Matrix {
	values := out.Columns[0].Float32
	return kernel.Matrix{Rows: out.Rows, Cols: len(values) / out.Rows, Data: values}
}

func (m *model) NewMapper() stage.Mapper {
	var missing []int
	projection := &projector{model: m}
	skipping := &skipper{model: m}
	return func(in, out stage.Block) error {
		projected, err := projection.project(in)
		if err != nil {
			return err
		}

		features := m.features(out)
		missing = missing[:0]
		at := 0
		for j, e := range m.Columns {
			missing = e.encode(features, at, m.inputs[j], projected.Columns[j], missing)
			at += e.width()
		}

		if len(missing) == 0 {
			return nil
		}

		// The encoders have filled every missing value, which the policy may forbid.
		for _, i := range skipping.rows(in) {
			for c := range features.Cols {
				features.Row(i)[c] = float32(math.NaN())
			}
		}
		if m.Nulls == refuseNulls {
			return m.firstMissing(in)
		}
		return nil
	}
}

// firstMissing returns the error for the first missing value in the first column that has one.
func (m *model) firstMissing(in stage.Block) error {
	for j, column := range in.Columns {
		first := in.Rows
		column.EachGap(in.Rows, func(i int) { first = min(first, i) })
		if first < in.Rows && !m.Columns[j].answersBlank() {
			return missingValue(m.inputs[j].Name, in.SourceRow(first))
		}
	}
	return nil
}

func missingValue(column string, row int64) error {
	return fmt.Errorf("column %q has a missing value in row %d, and --nulls is error; mend the input, or fit with --nulls median or skip", column, row+1)
}
