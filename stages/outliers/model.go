package outliers

import (
	"encoding/json"
	"errors"
	"math"

	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
	"github.com/elmpipe/elmpipe/stages/stage"
)

type model struct {
	*featurespace.Space `json:"space"`
	reference
	Threshold float64 `json:"threshold"`

	index *index
}

// Load implements stage.Fitter.
func (*Options) Load(saved []byte, inputs []stage.Field) (stage.Model, error) {
	var m model
	if err := json.Unmarshal(saved, &m); err != nil {
		return nil, err
	}
	if err := m.Restore(inputs, nil); err != nil {
		return nil, err
	}
	if !m.valid(m.Dims()) || m.Threshold < 1 {
		return nil, errors.New("its sample does not match its space")
	}
	m.index = newIndex(m.Points, m.Neighbors)
	return &m, nil
}

func (m *model) Outputs() []stage.Field {
	return []stage.Field{{Role: roleScore, Kind: stage.Number}, {Role: roleFlag, Kind: stage.Boolean}}
}

func (m *model) NewMapper() stage.Mapper {
	reader := m.NewReader()
	search := m.index.newSearch(m.Neighbors)
	return func(in, out stage.Block) error {
		scores := out.Columns[0].Float64
		flags := out.Columns[1].Float64
		points, missing := reader.Read(in)
		search(points, func(row int, nearest []neighbors.Ranked) { scores[row] = m.factor(nearest) })
		for i := range in.Rows {
			flags[i] = 0
			if scores[i] > m.Threshold {
				flags[i] = 1
			}
		}
		for _, i := range missing {
			scores[i] = math.NaN()
			flags[i] = math.NaN()
		}
		return nil
	}
}
