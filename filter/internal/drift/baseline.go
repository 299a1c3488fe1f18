package drift

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// sampleRows are enough to estimate a share to within about 0.01.
	sampleRows = 8192
	// The sample of a wide table is cut to sampleValues, but not below fewestSampleRows.
	sampleValues     = 1 << 20
	fewestSampleRows = 512
)

// Baseline holds histograms of a sample of the rows that one model was fitted on.
type Baseline struct {
	// Inputs has an entry for each of the model's inputs, which is nil if that one is not compared.
	Inputs []*Histogram `json:"inputs"`
	// Relations holds the pairs of inputs that go together.
	Relations []Relation `json:"relations,omitempty"`
	// Clusters counts the rows of each cluster, by its number, if the model appends clusters.
	Clusters []int64 `json:"clusters,omitempty"`
}

// isCompared leaves out what stages appended, whose sources are compared, and dates, since later
// rows are expected to have later dates.
func isCompared(f stage.Field) bool { return f.Role == "" && f.Kind != stage.Time }

// clusterOutput returns the place of the cluster among the model's outputs, or -1.
func clusterOutput(model stage.Model) int {
	return slices.IndexFunc(model.Outputs(), func(f stage.Field) bool { return f.Role == stage.RoleCluster })
}

// FitBaseline records the baseline of a model that was fitted on data. It is nil if there is nothing to compare.
func FitBaseline(ctx context.Context, data stage.Data, model stage.Model, threads int) (*Baseline, error) {
	inputs := model.Inputs()
	appendsClusters := clusterOutput(model) >= 0
	if len(model.Outputs()) == 0 || !appendsClusters && !slices.ContainsFunc(inputs, isCompared) {
		return nil, nil
	}
	width := 1 + columns.Width(inputs)
	sample, _, err := data.Sample(inputs, min(sampleRows, max(fewestSampleRows, sampleValues/width)))
	if err != nil {
		return nil, err
	}
	b := &Baseline{Inputs: make([]*Histogram, len(inputs))}
	err = parallel.Each(ctx, threads, len(inputs), func(_, j int) {
		switch f := inputs[j]; {
		case !isCompared(f):
		case f.Kind == stage.Text:
			b.Inputs[j] = fitText(f, sample.Columns[j])
		default:
			b.Inputs[j] = fitNumbers(sample.Columns[j], f.Values(), sample.Rows)
		}
	})
	if err != nil {
		return nil, err
	}
	b.Relations, err = fitRelations(ctx, b.Inputs, inputs, sample, threads)
	if err == nil && appendsClusters {
		b.Clusters, err = countClusters(model, sample)
	}
	return b, err
}

// Clusters returns the cluster, or NaN, of each row of a block of a clustering model's inputs. mapRows is
// one of the model's mappers.
func Clusters(model stage.Model, mapRows stage.Mapper, in stage.Block) ([]float64, error) {
	out := stage.Block{Start: in.Start}
	out.Resize(model.Outputs(), in.Rows)
	if err := mapRows(in, out); err != nil {
		return nil, err
	}
	return out.Columns[clusterOutput(model)].Float64, nil
}

func countClusters(model stage.Model, sample stage.Block) ([]int64, error) {
	clusters, err := Clusters(model, model.NewMapper(), sample)
	if err != nil {
		return nil, err
	}
	var counts []int64
	for _, cluster := range clusters {
		if math.IsNaN(cluster) || cluster < 0 {
			continue
		}
		for len(counts) <= int(cluster) {
			counts = append(counts, 0)
		}
		counts[int(cluster)]++
	}
	return counts, nil
}

// Check refuses a baseline, read from a file, that does not suit the model. A nil one suits any.
func (b *Baseline) Check(model stage.Model) error {
	if b == nil {
		return nil
	}
	if !slices.EqualFunc(b.Inputs, model.Inputs(), (*Histogram).suits) ||
		slices.ContainsFunc(b.Relations, func(r Relation) bool { return !r.suits(b.Inputs) }) ||
		!areCounts(b.Clusters) || len(b.Clusters) > 0 && clusterOutput(model) < 0 {
		return errors.New("its baseline does not match its columns")
	}
	return nil
}

func areCounts(counts []int64) bool {
	return !slices.ContainsFunc(counts, func(count int64) bool { return count < 0 })
}
