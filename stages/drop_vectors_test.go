package stages_test

import (
	"testing"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages"
	"github.com/elmpipe/elmpipe/stages/bick"
	"github.com/elmpipe/elmpipe/stages/elmembed"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/stagetest"
	"github.com/elmpipe/elmpipe/stages/kmedoids"
	"github.com/elmpipe/elmpipe/stages/som"
)

// The table has three parts, so a view for up to three clusters needs no spectral coordinate, and one for more does.
func TestAnEmbeddingThatIsNotWrittenGivesTheSameLabels(t *testing.T) {
	rows := table(5, 600)
	few := filter.Step{Stage: &kmedoids.Options{K: 3, Margin: true}, Prefix: "few_"}
	many := filter.Step{Stage: &kmedoids.Options{K: 6}, Prefix: "many_"}
	for name, after := range map[string][]filter.Step{
		"few":     {few},
		"many":    {many},
		"both":    {few, many},
		"mixture": {{Stage: &bick.Options{Assign: true}}},
		"map":     {{Stage: &som.Options{K: 2}}},
	} {
		fitted := stagetest.RunSteps(t, rows, append([]filter.Step{{Stage: &elmembed.Options{}}}, after...)...)
		applied, err := stagetest.Apply(t, fitted.Model, stagetest.Batches(rows, 100), filter.ApplyOptions{DropVectors: true}, stages.All()...)
		if err != nil {
			t.Fatal(err)
		}
		for j, arr := range fitted.Columns() {
			if column := fitted.ColumnName(j); column != "elm" && !sameColumn(applied.Named(column), arr) {
				t.Errorf("%s: column %s differs", name, column)
			}
		}
	}
}
