package stages_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/blobs"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/stagetest"
	"github.com/elmpipe/elmpipe/stages/kmedoids"
	"github.com/elmpipe/elmpipe/stages/report"
	"github.com/elmpipe/elmpipe/stages/score"
	"github.com/elmpipe/elmpipe/stages/subdivide"
)

func TestClustersAreJudgedOnTheColumnsThatWereClustered(t *testing.T) {
	points, _ := blobs.Make(1, 2, 20, 100, 100)
	random := rand.New(rand.NewPCG(1, 1))
	noise := make([]float64, points.Rows)
	for i := range noise {
		noise[i] = 1000 * random.NormFloat64()
	}
	rows := stagetest.Table(append(stagetest.Columns(points), stagetest.Column{Name: "noise", Values: noise})...)
	clusterer := filter.Step{Stage: &kmedoids.Options{K: 2}, Columns: []string{"x0", "x1"}}
	silhouette := func(steps ...filter.Step) float64 {
		return stagetest.RunSteps(t, rows, append([]filter.Step{clusterer}, steps...)...).Numbers("silhouette")[0]
	}

	want := silhouette(filter.Step{Stage: &score.Options{}, Columns: clusterer.Columns})
	if got := silhouette(filter.Step{Stage: &score.Options{}}); got != want || got < 0.8 {
		t.Errorf("the silhouette is %v, want %v", got, want)
	}
	if got := silhouette(filter.Step{Stage: &score.Options{}, Columns: []string{"noise"}}); got > 0.1 {
		t.Errorf("the named column gives %v, as if it were not read", got)
	}
	page := stagetest.RunSteps(t, rows, clusterer, filter.Step{Stage: &report.Options{}}).Document
	if !strings.Contains(string(page), fmt.Sprintf("the mean, %.2f,", want)) || !strings.Contains(string(page), "These are separate groups") {
		t.Error("the report judges other columns than score")
	}

	// subdivide reads every numeric column, and its clusters are then the ones that are judged.
	divide := filter.Step{Stage: &subdivide.Options{}}
	want = silhouette(divide, filter.Step{Stage: &score.Options{}, Columns: []string{"x0", "x1", "noise"}})
	if got := silhouette(divide, filter.Step{Stage: &score.Options{}}); got != want {
		t.Errorf("the subclusters' silhouette is %v, want %v", got, want)
	}
}
