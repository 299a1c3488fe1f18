package embedding

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
)

func expectView(t *testing.T, saved string, embedded, want []float32) {
	t.Helper()
	view, err := LoadView(json.RawMessage(saved), len(embedded))
	if err != nil {
		t.Fatal(err)
	}
	embedded = slices.Clone(embedded)
	clear(embedded[:view.Skipped(len(embedded))]) // which must not matter
	got := view.NewMapper()(kernel.Matrix{Rows: 1, Cols: len(embedded), Data: embedded})
	if !slices.EqualFunc(got.Data, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }) {
		t.Errorf("got %v, want %v", got.Data, want)
	}
}

func TestViewOfFormatVersion1(t *testing.T) {
	expectView(t, `{"weights":[1,2],"linear":1,"linear_weight":0.5}`, []float32{2, 1, 9, 6}, []float32{1. / 3, 2. / 3, 2. / 3, 3})
}

func TestViewSoftensMixesAndPlaces(t *testing.T) {
	const saved = `{"weights":[],"linear":1,"unused":1,"linear_weight":2,"softness":0.5,
		"mixing":{"rows":2,"cols":2,"data":[0,3,5,0]},"positions":{"rows":2,"cols":1,"data":[-7,7]}}`
	expectView(t, saved, []float32{9, 4, 2, 9}, []float32{4, 5, 7})
	expectView(t, saved, []float32{9, -1e9, 2, 9}, []float32{4, 5, -7})
}

func TestAViewThatDoesNotFitIsRefused(t *testing.T) {
	for _, saved := range []string{
		`{"weights":[1,1],"linear":1}`,
		`{"linear":1,"unused":-1}`,
		`{"linear":1,"softness":-1}`,
		`{"linear":2,"positions":{"rows":1,"cols":1,"data":[0]}}`,
		`{"linear":1,"mixing":{"rows":1,"cols":1,"data":[0]}}`,
	} {
		if _, err := LoadView(json.RawMessage(saved), 2); err == nil {
			t.Errorf("%s was accepted", saved)
		}
	}
}
