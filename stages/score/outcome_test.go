package score_test

import (
	"strings"
	"testing"

	"github.com/elmpipe/elmpipe/stages/internal/testkit/stagetest"
)

// fourClusters has 40 rows in each, which label gives their classes.
func fourClusters(t *testing.T, want map[string]float64, label func(cluster, row int) string) *stagetest.Output {
	var x []float64
	var clusters []int64
	var classes []string
	for i := range 160 {
		x = append(x, float64(i/40*100)+float64(i%40)/8)
		clusters = append(clusters, int64(i/40))
		classes = append(classes, label(i/40, i%40))
	}
	return expect(t, x, clusters, classes, want)
}

func TestAnOutcomeIsToldByItsRates(t *testing.T) {
	out := fourClusters(t, map[string]float64{"accuracy": 52.0 / 160}, func(cluster, row int) string {
		if row < 4*(1+cluster) {
			return "yes"
		}
		return "no"
	})
	for _, want := range []string{`"class" is "yes" in 25% of the labelled rows`, "10% in cluster 0 (40 rows)", "40% in cluster 3", "low even for good clusters", "0.325"} {
		if !strings.Contains(out.Prose, want) {
			t.Errorf("the prose lacks %q:\n%s", want, out.Prose)
		}
	}
	if !strings.Contains(out.Messages, `cannot pass 0.50 here; judge an outcome by its rates: "class" is "yes" in 10% of cluster 0, up to 40% of cluster 3`) {
		t.Error(out.Messages)
	}
}

func TestOnlyFewerClassesThanClustersCapAccuracy(t *testing.T) {
	out := fourClusters(t, map[string]float64{"accuracy": 0.75, "purity": 1}, func(cluster, _ int) string { return "aabc"[cluster:][:1] })
	if !strings.Contains(out.Messages, "cannot pass 0.75 here; purity lets clusters share a class, and is 0.50 by guessing") || out.Prose != "" {
		t.Error(out.Messages, out.Prose)
	}
	out = fourClusters(t, map[string]float64{"accuracy": 1}, func(cluster, _ int) string { return "abcd"[cluster:][:1] })
	if strings.Contains(out.Messages, "cannot pass") || out.Prose != "" {
		t.Error(out.Messages, out.Prose)
	}
}
