package normalize_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/stagetest"
	"github.com/elmpipe/elmpipe/stages/normalize"
)

func TestCommonestCategoriesAreFoundInAnyOrder(t *testing.T) {
	rare := make([]string, 250_000)
	for i := range rare {
		rare[i] = fmt.Sprint("a", i)
	}
	// The two are so close that only exact counts rank them.
	web := slices.Repeat([]string{"web"}, 41)
	shop := slices.Repeat([]string{"shop"}, 40)
	for order, values := range map[string][]string{
		"first": slices.Concat(shop, web, rare),
		"last":  slices.Concat(rare, shop, web),
		"apart": slices.Concat(web, rare, shop),
	} {
		model := string(stagetest.Run(t, x(values), &normalize.Options{Categorical: []string{"x"}}).Model)
		if !strings.Contains(model, `"categories":["web","shop",`) || !strings.Contains(model, `"pooled":true`) {
			t.Errorf("%s: got %.600s", order, model)
		}
	}
}

func TestSpellingsOfOneValueAreOneCategory(t *testing.T) {
	options := &normalize.Options{Categorical: []string{"x"}}
	for _, c := range []struct{ common, variant, want string }{
		{"Web", "web", `"Web" and "web"`},
		{"web", " web\t", `"web" and " web\t"`},
		{"New York", "New\u00a0York", `"New York" and "New\u00a0York"`},
		{"caf\u00e9", "cafe\u0301", `"caf\u00e9" and "cafe\u0301"`},
		{"Straße", "STRASSE", `"Straße" and "STRASSE"`},
		{"οδός", "ΟΔΌΣ", `"οδός" and "ΟΔΌΣ"`},
		{"A1", "Ａ１", `"A1" and "Ａ１"`},
		{"web", "\ufeffweb", `"web" and "\ufeffweb"`},
	} {
		out := stagetest.Run(t, x([]string{c.variant, c.common, c.common, "other"}), options)
		if !strings.Contains(out.Messages, "one category: "+c.want) || !near(out.Vectors("features").Data, []float64{1, 0, 1, 0, 1, 0, 0, 1}) {
			t.Errorf("%q and %q: got\n%s", c.common, c.variant, out.Messages)
		}

		// A spelling that the fit never saw is no new value, and no drift.
		model := stagetest.Run(t, x(slices.Repeat([]string{c.common, c.common, "other"}, 100)), options).Model
		later := x(slices.Repeat([]string{c.variant, c.variant, "OTHER"}, 100))
		applied, err := stagetest.Apply(t, model, stagetest.Batches(later, 64), filter.ApplyOptions{MaxDrift: new(0.0)}, options)
		if err != nil || !near(applied.Vectors("features").Slice(0, 1).Data, []float64{1, 0}) {
			t.Errorf("%q in later rows: %v", c.variant, err)
		}
	}
}

func TestOtherLookAlikesStayApart(t *testing.T) {
	for variant, isWarned := range map[string]bool{"new  york": true, "NewYork": true, "New Yörk": false} {
		out := stagetest.Run(t, x([]string{variant, "New York", "New York"}), &normalize.Options{Categorical: []string{"x"}})
		if strings.Contains(out.Messages, "count as different categories") != isWarned || out.Vectors("features").Cols != 2 {
			t.Errorf("%q: got\n%s", variant, out.Messages)
		}
	}
}
