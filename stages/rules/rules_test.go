package rules_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/blobs"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/stagetest"
	"github.com/elmpipe/elmpipe/stages/kmedoids"
	"github.com/elmpipe/elmpipe/stages/normalize"
	"github.com/elmpipe/elmpipe/stages/rules"
	"github.com/elmpipe/elmpipe/stages/subdivide"
)

type column = stagetest.Column

// clustered returns a table of one column, given the values of each cluster. It holds each value ten times.
func clustered[T any](name string, groups ...[]T) arrow.Record {
	var values []T
	var clusters []int64
	for cluster, group := range groups {
		values = append(values, slices.Repeat(group, 10)...)
		clusters = append(clusters, slices.Repeat([]int64{int64(cluster)}, 10*len(group))...)
	}
	return stagetest.Table(column{Name: name, Values: values}, column{Name: "cluster", Values: clusters})
}

func texts(out *stagetest.Output, name string) (values []string) {
	arr := out.Named(name).(*array.String)
	for i := range arr.Len() {
		values = append(values, arr.Value(i))
	}
	return values
}

func try(t *testing.T, rows arrow.Record, steps ...filter.Step) *stagetest.Output {
	t.Helper()
	out, err := stagetest.Try(t, rows, steps...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestWordsAndSQL(t *testing.T) {
	nan := math.NaN()
	const march1st2024 = 19783
	for name, c := range map[string]struct {
		rows       arrow.Record
		words, sql []string
	}{
		"a range is one condition": {
			clustered("x", []float64{1.5, 8.5}, []float64{12.5, 830.5}, []float64{1210.5}),
			[]string{"x is under 10", "x is from 10 to under 1,000", "x is 1,000 or more"},
			nil,
		},
		"only the SQL speaks of nulls that no row has": {
			clustered("x", []float64{1.5, 8.5}, []float64{12.5}),
			[]string{"x is under 10", "x is 10 or more"},
			[]string{`("x" < 10 OR "x" IS NULL)`, `"x" >= 10`},
		},
		"NaN goes with the nulls": {
			clustered("x", []float64{8.5, nan}, []float64{12.5}),
			[]string{"x is under 10 (or missing)", "x is 10 or more"},
			[]string{`("x" < 10 OR "x" IS NULL OR "x" >= 1e+308)`, `"x" >= 10 AND "x" < 1e+308`},
		},
		"missing is a cluster": {
			clustered("x", []float64{1.5, 8.5}, []float64{nan}),
			[]string{"x is not missing", "x is missing"},
			nil,
		},
		"whole numbers": {
			clustered("n", []int64{0}, []int64{1, 2, 3}, []int64{4, 9}),
			[]string{"n is 0", "n is from 1 to 3", "n is 4 or more"},
			nil,
		},
		"years": {
			clustered("born", []int64{1950, 1968}, []int64{1972}),
			[]string{"born is under 1970", "born is 1970 or more"},
			nil,
		},
		"dates": {
			clustered("day", []arrow.Date32{march1st2024 - 40, march1st2024 - 9}, []arrow.Date32{march1st2024 + 5}),
			[]string{"day is before 2024-03-01", "day is 2024-03-01 or later"},
			[]string{`("day" < '2024-03-01' OR "day" IS NULL)`, `"day" >= '2024-03-01'`},
		},
		"the larger side takes new categories": {
			clustered("plan", []string{"a", "c", "c"}, []string{"b", ""}),
			[]string{`plan is "a" or "c"`, `plan is "b" (or missing)`},
			[]string{`"plan" <> 'b'`, `("plan" = 'b' OR "plan" IS NULL)`},
		},
		"a blank beside a refused category": {
			clustered("plan", []string{"a", "c", "d", "e", ""}, []string{"b", "b", "b", "b"}),
			[]string{`plan is missing, or not "b"`, `plan is "b"`},
			[]string{`("plan" <> 'b' OR "plan" IS NULL)`, `"plan" = 'b'`},
		},
		"a long set is told by what it lacks": {
			clustered("plan", []string{"a", "b", "c", "d"}, []string{"e", "f"}),
			[]string{`plan is none of "e", "f"`, `plan is "e" or "f"`},
			[]string{`("plan" NOT IN ('e', 'f') OR "plan" IS NULL)`, `"plan" IN ('e', 'f')`},
		},
		"text stays text": {
			clustered("a\"\x1b", []string{"\x1b[2J", "\x1b[2J"}, []string{`it's\`}),
			[]string{`a"\x1b is "\x1b[2J"`, `a"\x1b is "it's\"`},
			nil,
		},
		"one cluster": {clustered("x", []float64{1.5, 2.5}), []string{"every row"}, []string{"1 = 1"}},
	} {
		t.Run(name, func(t *testing.T) {
			out := stagetest.Run(t, c.rows, &rules.Options{})
			if got := texts(out, "rule"); !slices.Equal(got, c.words) {
				t.Errorf("the words are %q", got)
			}
			if got := texts(out, "sql"); c.sql != nil && !slices.Equal(got, c.sql) {
				t.Errorf("the SQL is %q", got)
			}
			if strings.Contains(out.Prose, "\x1b") || !strings.Contains(out.Prose, "100% agreement") || out.Messages != "" {
				t.Errorf("%s\n%s", out.Prose, out.Messages)
			}
		})
	}
}

func TestCountsCoverAllRowsByTheirWeights(t *testing.T) {
	// One row in ten of the low ones is in the other cluster, and the last row is in none.
	var x, clusters, weights []float64
	for i := range 20_000 {
		x = append(x, 0.5+float64(i%2))
		clusters = append(clusters, float64(i%2))
		weights = append(weights, 1000+2000*float64(i%2))
		if i%20 == 0 {
			clusters[i] = 1
		}
	}
	clusters[len(clusters)-1] = math.NaN()
	rows := stagetest.Table(column{Name: "x", Values: x}, column{Name: "cluster", Values: clusters}, column{Name: "n", Values: weights})
	out := try(t, rows, filter.Step{Stage: &rules.Options{}, RowWeight: "n", Sample: 500})
	for name, want := range map[string][]float64{
		"rows":      {10_000_000, 29_997_000},
		"precision": {0.9, 1},
		"coverage":  {1, 29_997.0 / 30_997},
	} {
		if got := out.Numbers(name); !slices.Equal(got, want) {
			t.Errorf("%s is %v", name, got)
		}
	}
}

func TestChoiceOfColumns(t *testing.T) {
	// Every column parts the rows alike, and the first would win a tie.
	var id []int64
	var names, class []string
	var other, spend []float64
	for i := range 100 {
		id = append(id, int64(i))
		names = append(names, fmt.Sprint("customer ", i))
		class = append(class, fmt.Sprint(i/50))
		other = append(other, 0.5+float64(i/50))
		spend = append(spend, 0.5+float64(i/50))
	}
	rows := stagetest.Table(column{Name: "id", Values: id}, column{Name: "name", Values: names}, column{Name: "class", Values: class},
		column{Name: "other", Values: other}, column{Name: "spend", Values: spend})
	for want, step := range map[string]filter.Step{
		"spend": {},
		"other": {Exclude: []string{"spend"}},
		"id":    {Columns: []string{"id"}},
		"class": {Columns: []string{"class"}},
	} {
		step.Stage = &rules.Options{}
		out := try(t, rows, filter.Step{Stage: &normalize.Options{}, Columns: []string{"spend"}, Label: "class"},
			filter.Step{Stage: &kmedoids.Options{K: 2}, DropVectors: true}, step)
		if got := texts(out, "rule"); len(got) != 2 || !strings.HasPrefix(got[0], want+" is") {
			t.Errorf("want rules on %s, got %q", want, got)
		}
	}
}

func TestSubclustersGetTheRules(t *testing.T) {
	x, _ := blobs.Make(1, 2, 30, 200, 150, 100)
	out := stagetest.Run(t, stagetest.Table(stagetest.Columns(x)...), &kmedoids.Options{K: 2}, &subdivide.Options{}, &rules.Options{})
	if got := slices.Sorted(slices.Values(out.Numbers("rows"))); !slices.Equal(got, []float64{100, 150, 200}) {
		t.Errorf("the rules hold %v rows", got)
	}
}

func TestMisfitIsSaid(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var x, y, arm []float64
	for i := range 2000 {
		turn := 30 * random.Float64()
		x = append(x, turn*math.Cos(turn+math.Pi*float64(i%2)))
		y = append(y, turn*math.Sin(turn+math.Pi*float64(i%2)))
		arm = append(arm, float64(i%2))
	}
	spirals := stagetest.Table(column{Name: "x", Values: x}, column{Name: "y", Values: y}, column{Name: "cluster", Values: arm})
	points, _ := blobs.Make(1, 8, 10, 50, 50)
	for _, out := range []*stagetest.Output{
		stagetest.Run(t, spirals, &rules.Options{}),
		stagetest.Run(t, stagetest.Table(column{Name: "v", Values: points}), &kmedoids.Options{K: 2}, &rules.Options{}),
	} {
		if !strings.Contains(out.Messages, "no small tree fits") || !strings.Contains(out.Prose, "no small tree fits") {
			t.Errorf("%s\n%s", out.Messages, out.Prose)
		}
	}
}

func TestMaxRulesLeavesOutTheSmallestCluster(t *testing.T) {
	var expression string
	options := &rules.Options{MaxRules: 2, Case: func(text string) error {
		expression = text
		return nil
	}}
	out := stagetest.Run(t, clustered("n", []int64{1, 1, 1, 1, 1}, []int64{2, 2, 2}, []int64{3}), options)
	const want = `CASE
  WHEN ("n" < 2 OR "n" IS NULL) THEN 0
  WHEN "n" >= 2 THEN 1
END
`
	if expression != want || !strings.Contains(out.Messages, "no rule gives cluster 2") {
		t.Errorf("%s\n%s", expression, out.Messages)
	}
}

func TestACaseThatTestsCategoriesIsGuardedAgainstSparksQuotes(t *testing.T) {
	var expression string
	options := &rules.Options{Case: func(text string) error {
		expression = text
		return nil
	}}
	stagetest.Run(t, clustered("plan", []string{"a", "a"}, []string{"b", "b"}), options)
	if !strings.HasPrefix(expression, "CASE\n  WHEN NOT EXISTS (SELECT 1 AS \"Spark needs") {
		t.Errorf("the expression is\n%s", expression)
	}
}
