package stages_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages"
	"github.com/elmpipe/elmpipe/stages/bick"
	"github.com/elmpipe/elmpipe/stages/elmembed"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/blobs"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/stagetest"
	"github.com/elmpipe/elmpipe/stages/kmeans"
	"github.com/elmpipe/elmpipe/stages/kmedoids"
	"github.com/elmpipe/elmpipe/stages/normalize"
	"github.com/elmpipe/elmpipe/stages/som"
	"github.com/elmpipe/elmpipe/stages/stage"
)

type column = stagetest.Column

// forEachChain runs a check on every clusterer for k, alone and after the default stages.
func forEachChain(t *testing.T, k int, check func(t *testing.T, chain ...stage.Stage)) {
	for _, clusterer := range []stage.Stage{
		&kmedoids.Options{K: k}, &kmeans.Options{K: k}, &som.Options{K: k}, &bick.Options{Assign: true, MinK: k, MaxK: k},
	} {
		name := clusterer.About().Name
		t.Run(name, func(t *testing.T) { check(t, clusterer) })
		t.Run("embedded "+name, func(t *testing.T) { check(t, &normalize.Options{}, &elmembed.Options{}, clusterer) })
	}
}

func TestUnitsAndOffsetsChangeNoCluster(t *testing.T) {
	x, truth := blobs.Make(1, 2, 20, 40, 30, 20)
	for name, change := range map[string]func(float64) float64{
		"tiny":   func(v float64) float64 { return v * 1e-15 },
		"tinier": func(v float64) float64 { return v * 1e-60 },
		"huge":   func(v float64) float64 { return v * 3e20 },
		"offset": func(v float64) float64 { return v/100 + 1.7e9 },
	} {
		columns := stagetest.Columns(x)
		for _, c := range columns {
			for i, v := range c.Values.([]float64) {
				c.Values.([]float64)[i] = change(v)
			}
		}
		t.Run(name, func(t *testing.T) {
			forEachChain(t, 3, func(t *testing.T, chain ...stage.Stage) {
				if !blobs.Same(stagetest.Run(t, stagetest.Table(columns...), chain...).Clusters(), truth) {
					t.Error("the blobs were not found")
				}
			})
		})
	}
}

func TestDegenerateColumnsChangeNoCluster(t *testing.T) {
	x, truth := blobs.Make(2, 2, 20, 40, 30, 20)
	columns := stagetest.Columns(x)
	columns = append(columns, column{Name: "flat", Values: slices.Repeat([]float64{0.1}, 90)}, column{Name: "twin", Values: columns[0].Values})
	forEachChain(t, 3, func(t *testing.T, chain ...stage.Stage) {
		if !blobs.Same(stagetest.Run(t, stagetest.Table(columns...), chain...).Clusters(), truth) {
			t.Error("the blobs were not found")
		}
	})
}

func TestMoreColumnsThanRows(t *testing.T) {
	x, truth := blobs.Make(3, 60, 0, 6, 5)
	for i, blob := range truth {
		for c := range x.Cols {
			x.Row(i)[c] += 10 * float32(blob)
		}
	}
	forEachChain(t, 2, func(t *testing.T, chain ...stage.Stage) {
		if !blobs.Same(stagetest.Run(t, stagetest.Table(stagetest.Columns(x)...), chain...).Clusters(), truth) {
			t.Error("the blobs were not found")
		}
	})
}

func TestFewDistinctRows(t *testing.T) {
	for name, c := range map[string]struct {
		values []float64
		want   []int
	}{
		"one row":       {[]float64{2.5}, []int{0}},
		"all equal":     {[]float64{2.5, 2.5, 2.5}, []int{0, 0, 0}},
		"duplicates":    {[]float64{7, 0.5, 0.5, 7, 0.5}, []int{1, 0, 0, 1, 0}},
		"k is the rows": {[]float64{0.5, 4, 9, 20}, []int{0, 1, 2, 3}},
	} {
		rows := stagetest.Table(column{Name: "x", Values: c.values})
		k := slices.Max(c.want) + 1
		t.Run(name, func(t *testing.T) {
			forEachChain(t, k, func(t *testing.T, chain ...stage.Stage) {
				if _, soft := chain[len(chain)-1].(*bick.Options); soft && k == len(c.values) && k > 1 {
					t.Skip("components as wide as the variance floor need not part single rows")
				}
				if got := stagetest.Run(t, rows, chain...).Clusters(); !blobs.Same(got, c.want) {
					t.Errorf("got %v", got)
				}
			})
			forEachChain(t, k+1, func(t *testing.T, chain ...stage.Stage) {
				var steps []filter.Step
				for _, s := range chain {
					steps = append(steps, filter.Step{Stage: s})
				}
				if _, err := stagetest.Try(t, rows, steps...); err == nil || !strings.Contains(err.Error(), "distinct") {
					t.Errorf("one cluster too many gave %v", err)
				}
			})
		})
	}
}

func TestRareRowsOutsideTheSampleStillCountAsDistinct(t *testing.T) {
	values := make([]float64, 5000)
	values[1234] = 0.5
	values[4321] = 9
	out := stagetest.RunSteps(t, stagetest.Table(column{Name: "x", Values: values}), filter.Step{Stage: &kmedoids.Options{K: 3}, Sample: 10})
	if !blobs.Same(out.Clusters(), values) {
		t.Error("the three values are not three clusters")
	}
}

func TestZeroVectorHasNoDirection(t *testing.T) {
	rows := stagetest.Table(column{Name: "x", Values: []float64{1, 2.5, 0, 0, 0}}, column{Name: "y", Values: []float64{0, 0, 0, 1.5, 3}})
	out := stagetest.Run(t, rows, &kmedoids.Options{K: 2, Metric: "cosine"})
	if got := out.Clusters(); got[2] != -1 || !blobs.Same(got, []int{0, 0, 1, 2, 2}) || !strings.Contains(out.Messages, "only zeros") {
		t.Errorf("got %v and\n%s", got, out.Messages)
	}
}

func TestColumnWithoutValuesIsNamed(t *testing.T) {
	rows := stagetest.Table(column{Name: "x", Values: []float64{1.5, 2, 9}}, column{Name: "void", Values: slices.Repeat([]float64{math.NaN()}, 3)})
	if _, err := stagetest.Try(t, rows, filter.Step{Stage: &kmedoids.Options{K: 2}}); err == nil || !strings.Contains(err.Error(), `"void"`) {
		t.Errorf("kmedoids gave %v", err)
	}
	out := stagetest.Run(t, rows, &normalize.Options{}, &kmedoids.Options{K: 2})
	if !slices.Equal(out.Clusters(), []int32{0, 0, 1}) || !strings.Contains(out.Messages, `"void" has no values`) {
		t.Errorf("got %v and\n%s", out.Clusters(), out.Messages)
	}
}

func TestWildRowsGetLabelsAndAreFlagged(t *testing.T) {
	x, _ := blobs.Make(4, 1, 20, 60, 40)
	wild := stagetest.Table(column{Name: "x0", Values: []float64{1e300, -1e300, 1e30}})
	forEachChain(t, 2, func(t *testing.T, chain ...stage.Stage) {
		model := stagetest.Run(t, stagetest.Table(stagetest.Columns(x)...), chain...).Model
		out := stagetest.Label(t, model, stagetest.Batches(wild, 3), stages.All()...)
		if slices.Contains(out.Clusters(), -1) || slices.Contains(out.Numbers("drift"), 0) {
			t.Errorf("clusters %v, drift %v", out.Clusters(), out.Numbers("drift"))
		}
	})
}

func TestAnUnscaledColumnThatDecidesAloneIsNamed(t *testing.T) {
	x, _ := blobs.Make(1, 3, 0, 60)
	for i := range x.Rows {
		x.Row(i)[1] *= 1000
	}
	columns := stagetest.Columns(x)
	forEachChain(t, 2, func(t *testing.T, chain ...stage.Stage) {
		_, isMixture := chain[0].(*bick.Options)
		messages := stagetest.Run(t, stagetest.Table(columns...), chain...).Messages
		isNamed := strings.Contains(messages, strconv.Quote(columns[1].Name)+" has 100% of the variance")
		if want := len(chain) == 1 && !isMixture; isNamed != want {
			t.Errorf("the messages are:\n%s", messages)
		}
	})
}
