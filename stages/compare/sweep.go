package compare

import (
	"context"

	"github.com/elmpipe/elmpipe/internal/sequence"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/kmedoids"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// sweep is a stage that fits kmedoids for every k of a range. As one stage, it lets all of them share one
// refit of the embedding.
type sweep struct {
	first int
	last  int
}

// About gives a name of its own, by which its model is told from that of a kmedoids upstream.
func (*sweep) About() stage.About    { return stage.About{Name: "compare"} }
func (*sweep) Params() []stage.Param { return nil }

func (s *sweep) count() int { return s.last - s.first + 1 }

func (s *sweep) Fit(ctx context.Context, in *stage.Input) (stage.Model, error) {
	in = featurespace.Remembering(in)
	// A subsample can lack a rare row. It then makes fewer clusters, which counts against that k's stability.
	sample, err := featurespace.Fit(in, int(in.Rows()), featurespace.Distances)
	if err != nil {
		return nil, err
	}
	distinct := len(sample.Points.DistinctRows())

	var links []sequence.Link
	for k := s.first; k <= s.last; k++ {
		clusterer := &kmedoids.Options{K: min(k, distinct)}
		model, err := clusterer.Fit(ctx, in)
		if err != nil {
			return nil, err
		}
		links = append(links, sequence.Link{Stage: clusterer.About().Name, Inputs: model.Inputs(), Model: model})
	}
	return sequence.New(links...), nil
}

func (*sweep) Load(saved []byte, _ []stage.Field) (stage.Model, error) {
	return sequence.Load(saved, &kmedoids.Options{})
}
