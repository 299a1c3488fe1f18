package main

import (
	"context"
	"slices"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages/bick"
	"github.com/elmpipe/elmpipe/stages/internal/calibration/corpus"
	"github.com/elmpipe/elmpipe/stages/internal/calibration/harness"
	"github.com/elmpipe/elmpipe/stages/internal/clustering/choosek"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// example is one table's trials, as the scorer learns from them.
type example struct {
	// measures has a row for each trial, and worths says how good each is.
	measures [][]float64
	worths   []float64
}

// exampleOf embeds a table, and tries the coarse ks and those around the true one.
func exampleOf(ctx context.Context, t *corpus.Table) (example, error) {
	p := &probe{table: t}
	_, err := harness.Fit(ctx, t, append(harness.Embedding(t), filter.Step{Stage: p})...)
	return p.example, err
}

// probe stands in place of bic-k, and keeps the trials.
type probe struct {
	bick.Options
	table   *corpus.Table
	example example
}

func (p *probe) Fit(ctx context.Context, in *stage.Input) (stage.Model, error) {
	bench, err := choosek.NewBench(ctx, in, 0)
	if err != nil {
		return nil, err
	}
	last := bench.LastK()
	coarse := bench.Coarse(2, last)
	ks := slices.Clone(coarse)
	for k := max(p.table.K()-2, 2); k <= min(p.table.K()+2, last); k++ {
		ks = append(ks, k)
	}
	slices.Sort(ks)
	trials, err := bench.Try(ctx, slices.Compact(ks))
	if err != nil {
		return nil, err
	}

	_, rows, err := in.Sample(in.Features, bench.Ground.SampleSize)
	if err != nil {
		return nil, err
	}
	var groups []int
	for _, row := range rows {
		groups = append(groups, p.table.Groups[row])
	}
	firstRound := slices.DeleteFunc(slices.Clone(trials), func(t *choosek.Trial) bool { return !slices.Contains(coarse, t.K) })
	p.example.measures = bench.Measures(trials, firstRound)
	for _, trial := range trials {
		p.example.worths = append(p.example.worths, worth(groups, p.table.K(), trial))
	}
	return p.Load([]byte("{}"), in.Features)
}

// worth is the trial's adjusted Rand index, and a tenth more for the right k, since the index hardly notices a small
// group. Against one population that is always 0, so there few slices are worth more than many.
func worth(groups []int, k int, trial *choosek.Trial) float64 {
	const (
		worthOfTwoSlices = 0.3
		rightKBonus      = 0.1
	)
	if k == 1 {
		return worthOfTwoSlices * 2 / float64(trial.K)
	}
	index := harness.ARI(groups, k, trial.Clusters)
	if trial.K == k && index > 0 {
		return index * (1 + rightKBonus)
	}
	return index
}
