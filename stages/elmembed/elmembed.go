// Package elmembed is the elm-embed stage, which maps rows through an extreme learning machine.
package elmembed

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/elmpipe/elmpipe/stages/internal/embedding"
	"github.com/elmpipe/elmpipe/stages/internal/embedding/manifold"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	methodAuto       = "auto"
	methodUSELM      = "us-elm"
	methodRandom     = "random"
	methodSupervised = "supervised"

	defaultHidden = 256
	maxHidden     = 10_000
	// maxSolvedHidden is for the methods that solve for output weights, at a cost of hidden³.
	maxSolvedHidden = 2000
	// paperSampleRows is the default sample of the methods other than auto.
	paperSampleRows = 3000
	// maxGraphRows caps --sample, since the neighbour search grows with its square.
	maxGraphRows = 50_000
	// maxWeights keeps a model well inside the size limit of the metadata.
	maxWeights = 4 << 20
)

// Options configure elm-embed. The zero value is the default.
type Options struct {
	// Method is "auto", "us-elm", "random" or "supervised".
	Method string
	// Hidden is the number of hidden nodes, and Dims the number of coordinates to keep.
	Hidden, Dims int
	// Lambda weighs the fit against the size of the output weights.
	Lambda float64
	// Neighbors is the number of nearest rows that the graph links each row to.
	Neighbors int
}

// About implements stage.Stage.
func (*Options) About() stage.About {
	return stage.About{
		Name:    "elm-embed",
		Summary: "map rows into a space where curved clusters come apart",
		Details: "Appends elm, a list of floats. auto needs no tuning; us-elm, random and supervised are the papers' methods. " +
			"It buffers the whole input, fits on a sample and maps every row.",
		Example: "normalize --auto < measurements.csv | elm-embed | kmedoids > labelled.arrows",
	}
}

// Params implements stage.Stage.
func (o *Options) Params() []stage.Param {
	return []stage.Param{
		{Name: "method", Value: &o.Method, Choices: []string{methodAuto, methodUSELM, methodRandom, methodSupervised}, Help: "the embedding's `METHOD`"},
		{Name: "hidden", Value: &o.Hidden, Min: 1, Max: maxHidden, Help: "use `N` hidden nodes: at most 2000, or 10000 for random (default: 256)"},
		{Name: "dims", Value: &o.Dims, Min: 1, Max: maxSolvedHidden, Help: "keep `N` coordinates, for auto and us-elm (default: 16 for auto, which adds up to 64 linear ones, and 3 for us-elm)"},
		{Name: "lambda", Value: &o.Lambda, Min: 1e-12, Max: 1e12, Help: "the `WEIGHT` of the fit against small output weights, for us-elm and supervised (default: 1)"},
		{Name: "neighbors", Value: &o.Neighbors, Min: 1, Max: 1000, Help: "link each row to its `N` nearest, for auto and us-elm (default: 12 and 10)"},
	}
}

// Fit implements stage.Fitter.
func (o *Options) Fit(ctx context.Context, in *stage.Input) (stage.Model, error) {
	f := fitting{Options: *o, in: in, random: rand.New(rand.NewPCG(in.Seed, 1))}
	f.Method = cmp.Or(o.Method, methodAuto)
	f.Hidden = cmp.Or(o.Hidden, defaultHidden)
	if err := f.checkOptions(); err != nil {
		return nil, err
	}
	mode := featurespace.Verbatim // the papers' sigmoids depend on the input's units
	rows := paperSampleRows
	if f.Method == methodAuto {
		mode = featurespace.Distances
		rows = manifold.SampleRows
	}
	var err error
	f.sample, err = featurespace.Fit(in, min(featurespace.SampleSize(in, rows), maxGraphRows), mode)
	if err != nil {
		return nil, err
	}
	if err := f.sample.Watch(ctx, in); err != nil {
		return nil, err
	}
	m := &model{Space: f.sample.Space}
	switch f.Method {
	case methodAuto:
		err = f.fitAuto(ctx, m)
	case methodUSELM:
		err = f.fitUSELM(ctx, m)
	case methodRandom:
		m.Hidden = f.sigmoidLayer()
	case methodSupervised:
		err = f.fitSupervised(m)
	}
	return m, err
}

// fitting is one call of Fit, with the method and the number of nodes settled.
type fitting struct {
	Options
	in     *stage.Input
	sample *featurespace.Sample
	random *rand.Rand
}

func (f *fitting) sigmoidLayer() embedding.Layer {
	return embedding.Sigmoids(f.Hidden, f.sample.Points.Cols, f.random)
}

func (f *fitting) checkOptions() error {
	hasGraph := f.Method == methodAuto || f.Method == methodUSELM
	for _, option := range []struct {
		name           string
		given, applies bool
	}{
		{"dims", f.Dims != 0, hasGraph},
		{"neighbors", f.Neighbors != 0, hasGraph},
		{"lambda", f.Lambda != 0, f.Method == methodUSELM || f.Method == methodSupervised},
	} {
		if option.given && !option.applies {
			return stage.Usagef("--%s does not apply to --method %s; leave it out, or choose another --method", option.name, f.Method)
		}
	}
	if f.Method != methodRandom && f.Hidden > maxSolvedHidden {
		return stage.Usagef("--hidden %d is above the limit of %d for --method %s", f.Hidden, maxSolvedHidden, f.Method)
	}
	if width := featurespace.Width(f.in.Features); f.Hidden*width > maxWeights {
		return stage.Usagef("--hidden %d on %d features is above the limit of %d weights; give --hidden %d or less", f.Hidden, width, maxWeights, maxWeights/width)
	}
	return nil
}
