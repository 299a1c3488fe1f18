package report

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages/describe"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/stability"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/blobs"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/stagetest"
	"github.com/elmpipe/elmpipe/stages/kmeans"
)

func TestVerdictTellsGroupsFromSlices(t *testing.T) {
	for want, c := range map[string]struct {
		k     int
		sizes []int
	}{
		"These are separate groups":             {2, []int{200, 100}},
		"Gaps in the data set apart 2 of the 4": {4, []int{300, 200, 200}},
		"These are overlapping groups":          {3, []int{600, 250}},
		"These are slices of one population":    {3, []int{600}},
		"Too few rows to tell":                  {2, []int{8, 8}},
		"All rows are in one cluster":           {1, []int{50}},
	} {
		x, _ := blobs.Make(1, 3, 20, c.sizes...)
		out := stagetest.Run(t, stagetest.Table(stagetest.Columns(x)...), &kmeans.Options{K: c.k}, &Options{})
		check(t, out.Document, min(c.k, 2), want)
	}
}

func TestStandingFollowsTheFiguresAsShown(t *testing.T) {
	unknown := math.NaN()
	for _, c := range []struct {
		separate, stable float64
		want             standing
	}{
		{0.496, 0.796, solid}, {0.9, 0.79, unsteady}, {0.9, unknown, apart},
		{0.49, 0.9, repeatable}, {0.3, 0.5, unstable}, {0.3, unknown, touching},
		{0.1, unknown, slice}, {unknown, 1, unjudged},
	} {
		if got := standingOf(c.separate, c.stable); got != c.want {
			t.Errorf("separation %v, stability %v: %s, want %s", c.separate, c.stable, got.Name, c.want.Name)
		}
	}
}

func TestStabilityAgreesWithDescribe(t *testing.T) {
	const columns = 6
	x, _ := blobs.Make(1, columns, 20, 1200, 150)
	table := stagetest.Table(stagetest.Columns(x)...)
	stabilities := stagetest.Run(t, table, &kmeans.Options{K: 4}, &describe.Options{Stability: true}).Numbers("stability")
	out := stagetest.Run(t, table, &kmeans.Options{K: 4}, &Options{Stability: true})
	check(t, out.Document, 2, "Solid 3 Set apart", fmt.Sprintf("%.2f Unstable 1 ", stabilities[0]), "1.00 Solid All")
}

func TestTitleStaysText(t *testing.T) {
	out := stagetest.Run(t, stagetest.Table(clustered(2, 20, 20)...), &Options{Title: "Q4 <script>"})
	check(t, out.Document, 2, "Q4 &lt;script&gt; 2 clusters in 40 rows Q4 &lt;script&gt;")
}

func TestTwoValuesShowARateAndOthersTheirShare(t *testing.T) {
	table := stagetest.Table(
		column("churn", strings.Fields("No No No No No No No No No Yes No No No Yes Yes No No No No Yes")),
		column("plan", strings.Fields("a a a a a a a a b c b b b b c c c c a b")),
		column("cluster", strings.Fields("0 0 0 0 0 0 0 0 0 0 1 1 1 1 1 2 2 2 2 2")),
	)
	out, err := stagetest.Try(t, table, filter.Step{Stage: &Options{}, Label: "churn"})
	if err != nil {
		t.Fatal(err)
	}
	check(t, out.Document, 0, "in 20% of the rows: from 10% in cluster 0 to 40% in cluster 1", "churn is &#34;Yes&#34; 20% 10% 40% 20%", "plan a 45% a 80%")
	if page := string(out.Document); strings.Contains(page, "agree with") || strings.Contains(page, "Pairing") {
		t.Error("three clusters were paired with two classes")
	}
}

func TestRefitsAgreeOnlyIfEveryClusterRepeats(t *testing.T) {
	for want, result := range map[string]stability.Result{
		"much the same clusters":                {Overall: 0.9, Clusters: []float64{0.95, 0.796, math.NaN()}},
		"other borders for 2 of the 4 clusters": {Overall: 0.9, Clusters: []float64{0.99, 0.98, 0.5, 0.6}},
		"other borders for every cluster":       {Overall: 0.3, Clusters: []float64{0.5, 0.6}},
		"moves some of the borders":             {Overall: 0.7, Clusters: []float64{0.85, 0.85}},
	} {
		if got := stabilityWords(result); !strings.Contains(got, want) {
			t.Errorf("%v: %s", result, got)
		}
	}
}

func TestMoreClustersThanClassesAreNotPaired(t *testing.T) {
	columns := clustered(2, 40, 40, 40, 40)
	var plans []string
	for _, cluster := range columns[len(columns)-1].Values.([]int64) {
		plans = append(plans, []string{"free", "free", "plus", "pro"}[cluster])
	}
	out := stagetest.RunSteps(t, stagetest.Table(append(columns, column("plan", plans))...), filter.Step{Stage: &Options{}, Label: "plan"})
	check(t, out.Document, 2, "commonest plan is right for 100% of the labelled rows, against 50% without the clusters")
	if strings.Contains(string(out.Document), "Pairing") {
		t.Error("the page pairs four clusters with three classes")
	}
}
