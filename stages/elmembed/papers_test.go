package elmembed_test

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages/elmembed"
	"github.com/elmpipe/elmpipe/stages/internal/embedding"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/linalg"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/stagetest"
	"github.com/elmpipe/elmpipe/stages/kmeans"
)

func TestRandomIsASigmoidOfEachSavedNode(t *testing.T) {
	d := gaussians(3, 2, 10, 10)
	out := d.run(t, &elmembed.Options{Method: "random", Hidden: 21})
	var layer embedding.Layer
	saved := string(out.Model[bytes.LastIndex(out.Model, []byte(`"hidden":`))+len(`"hidden":`):])
	if err := json.NewDecoder(strings.NewReader(saved)).Decode(&layer); err != nil {
		t.Fatal(err)
	}
	if !kernel.Within(layer.Nodes.Data, 1) || slices.Min(layer.Biases) < 0 || slices.Max(layer.Biases) > 1 {
		t.Errorf("weights must lie in [-1, 1] and biases in [0, 1]: %+v", layer)
	}
	var want mat.Dense
	want.Mul(linalg.Widen(d.x), linalg.Widen(layer.Nodes).T())
	want.Apply(func(_, j int, v float64) float64 { return 1 / (1 + math.Exp(-v-float64(layer.Biases[j]))) }, &want)
	if !mat.EqualApprox(linalg.Widen(out.Vectors("elm")), &want, 1e-5) {
		t.Error("the embedding is not sigmoid(XW + b)")
	}
}

func TestUSELMGivesOrthonormalCoordinatesThatPartBlobs(t *testing.T) {
	d := gaussians(3, 8, 50, 50, 50)
	out := d.run(t, &elmembed.Options{Method: "us-elm", Hidden: 60, Dims: 2}, &kmeans.Options{K: 3})
	embedded := linalg.Widen(out.Vectors("elm"))
	if gram := kernel.TransposedProduct(embedded, embedded); !mat.EqualApprox(gram, mat.NewDiagDense(2, []float64{1, 1}), 1e-3) {
		t.Errorf("EᵀE = %v", mat.Formatted(gram))
	}
	d.expect(t, out.Clusters(), 1)
}

func TestSupervisedLabelsTheRowsThatHaveNoClass(t *testing.T) {
	d := gaussians(3, 8, 60, 60, 60)
	classes := make([]string, d.x.Rows)
	for i := 0; i < len(classes); i += 3 {
		classes[i] = []string{"a", "b", "c"}[d.truth[i]]
	}
	table := stagetest.Table(append(stagetest.Columns(d.x), stagetest.Column{Name: "class", Values: classes})...)
	step := filter.Step{Stage: &elmembed.Options{Method: "supervised"}}
	if _, err := stagetest.Try(t, table, step); err == nil || !strings.Contains(err.Error(), "--label") {
		t.Errorf("without a label: %v", err)
	}
	step.Label = "class"
	out := stagetest.RunSteps(t, table, step)
	for i, class := range d.truth {
		embedded := out.Vectors("elm")
		if row := embedded.Row(i); len(row) != 3 || row[class] != slices.Max(row) {
			t.Fatalf("row %d of class %d is %v", i, class, row)
		}
	}
}
