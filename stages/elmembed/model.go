package elmembed

import (
	"encoding/json"
	"errors"
	"math"

	"github.com/elmpipe/elmpipe/stages/internal/embedding"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/stage"
)

type model struct {
	*featurespace.Space `json:"space"`
	embedding.Network

	hint json.RawMessage
	// skipped is the number of leading coordinates that nobody reads.
	skipped int
}

// Load implements stage.Fitter.
func (*Options) Load(saved []byte, inputs []stage.Field) (stage.Model, error) {
	m := &model{}
	if err := json.Unmarshal(saved, m); err != nil {
		return nil, err
	}
	if err := m.Restore(inputs, nil); err != nil {
		return nil, err
	}
	if !m.Valid(m.Dims()) {
		return nil, errors.New("its layers do not match each other")
	}
	return m, nil
}

func (m *model) Outputs() []stage.Field {
	return []stage.Field{{Role: stage.RoleELM, Kind: stage.Vector, Width: m.Width(), Hint: m.hint}}
}

// Abridged lets a sequence leave out the leading coordinates, if they are neither written nor read.
func (m *model) Abridged(skipped int) stage.Model {
	abridged := *m
	abridged.skipped = skipped
	return &abridged
}

func (m *model) NewMapper() stage.Mapper {
	reader := m.NewReader()
	embed := m.NewEmbedder(m.skipped)
	return func(in, out stage.Block) error {
		points, missing := reader.Read(in)
		embedded := kernel.Matrix{Rows: in.Rows, Cols: m.Width(), Data: out.Columns[0].Float32}
		embed(embedded, points)
		for _, i := range missing {
			embedded.Row(i)[0] = float32(math.NaN())
		}
		return nil
	}
}
