package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// fit is a model, and rows from the same population that it has not seen.
type fit struct {
	model  *filter.Model
	random *rand.Rand
	later  table
	// order is a permutation of the later rows, which each batch shuffles further.
	order []int
	// numberColumns and textColumns are the places of the columns that the model reads.
	numberColumns, textColumns []int
	// correlations holds, for each of numberColumns, the size of its strongest correlation with another.
	correlations []float64
	// clusters holds the cluster of each later row.
	clusters      []int
	clusterShares []float64
}

func newFit(ctx context.Context, s source, seed uint64) (*fit, error) {
	f := &fit{random: rand.New(rand.NewPCG(seed, 0))}
	fitted, later := s.draw(f.random)
	f.later = later
	f.order = f.random.Perm(later.rows())
	saved, err := fitStages(ctx, fitted, s.stages, seed)
	if err != nil {
		return nil, err
	}
	f.model, err = filter.Load(bytes.NewReader(saved), stages.All())
	if err != nil {
		return nil, err
	}
	if err := f.findColumns(saved); err != nil {
		return nil, err
	}
	f.findCorrelations()
	return f, f.findClusters(ctx)
}

func fitStages(ctx context.Context, rows table, chain []stage.Stage, seed uint64) (saved []byte, err error) {
	var steps []filter.Step
	for _, s := range chain {
		steps = append(steps, filter.Step{Stage: s, Seed: seed})
	}
	var model bytes.Buffer
	steps[len(steps)-1].SaveModel = &model
	result, err := filter.Fit(ctx, rows.reader(), filter.Config{}, steps...)
	if err != nil {
		return nil, err
	}
	result.Release()
	return model.Bytes(), nil
}

func (f *fit) findColumns(saved []byte) error {
	var model struct {
		Steps []struct{ Inputs []stage.Field }
	}
	if err := json.Unmarshal(saved, &model); err != nil {
		return err
	}
	for _, input := range model.Steps[0].Inputs {
		j := slices.IndexFunc(f.later, func(c column) bool { return c.name == input.Name })
		if input.Kind == stage.Text {
			f.textColumns = append(f.textColumns, j)
		} else {
			f.numberColumns = append(f.numberColumns, j)
		}
	}
	return nil
}

func (f *fit) findCorrelations() {
	const enoughRows = 2000
	rows := f.later.take(f.order[:min(enoughRows, len(f.order))])
	for _, j := range f.numberColumns {
		strongest := 0.0
		for _, other := range f.numberColumns {
			if r := math.Abs(correlation(rows[j], rows[other])); other != j && r > strongest {
				strongest = r
			}
		}
		f.correlations = append(f.correlations, strongest)
	}
}

func (f *fit) findClusters(ctx context.Context) error {
	out, err := f.model.Apply(ctx, f.later.reader(), filter.Config{}, filter.ApplyOptions{DropVectors: true})
	if err != nil {
		return err
	}
	defer out.Release()
	at := out.Schema().FieldIndices(stage.RoleCluster)[0]
	for out.Next() {
		for _, cluster := range out.Record().Column(at).(*array.Int32).Int32Values() {
			f.clusters = append(f.clusters, int(cluster))
		}
	}
	if out.Err() != nil {
		return out.Err()
	}
	f.clusterShares = make([]float64, slices.Max(f.clusters)+1)
	for _, cluster := range f.clusters {
		f.clusterShares[cluster] += 1 / float64(len(f.clusters))
	}
	return nil
}

// batch draws so many later rows that pass keep, without replacement. It is nil if there are too few.
func (f *fit) batch(rows int, keep func(row int) bool) table {
	var drawn []int
	for i := 0; i < len(f.order) && len(drawn) < rows; i++ {
		other := i + f.random.IntN(len(f.order)-i)
		f.order[i], f.order[other] = f.order[other], f.order[i]
		if keep(f.order[i]) {
			drawn = append(drawn, f.order[i])
		}
	}
	if len(drawn) < rows {
		return nil
	}
	return f.later.take(drawn)
}

func anyRow(int) bool { return true }

// batchAndColumn draws a batch, and one of its columns from among the given places.
func (f *fit) batchAndColumn(rows int, places []int) (table, column) {
	batch := f.batch(rows, anyRow)
	if batch == nil || places == nil {
		return nil, column{}
	}
	return batch, batch[places[f.random.IntN(len(places))]]
}

// verdict is what apply said of one batch.
type verdict struct {
	// refusal is the failed gate's message, or empty.
	refusal string
	warned  bool
}

func (f *fit) judge(ctx context.Context, batch table) (verdict, error) {
	var v verdict
	config := filter.Config{Threads: 1, Log: func(_ string, level filter.Level, _ string) {
		v.warned = v.warned || level != filter.Note
	}}
	out, err := f.model.Apply(ctx, batch.reader(), config, filter.ApplyOptions{MaxDrift: new(maxDrift), DropVectors: true})
	if err != nil {
		return v, err
	}
	defer out.Release()
	for out.Next() { // the gate speaks after the last row
	}
	if gate, failed := errors.AsType[stage.GateError](out.Err()); failed {
		return verdict{refusal: string(gate), warned: true}, nil
	}
	return v, out.Err()
}
