package filter_test

import (
	"strings"
	"testing"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages/kmedoids"
	"github.com/elmpipe/elmpipe/stages/normalize"
	"github.com/elmpipe/elmpipe/stages/stage"
)

func TestModelsThatWillBeDroppedHaveNoRecordForDrift(t *testing.T) {
	for _, fitter := range []stage.Fitter{&normalize.Options{}, &kmedoids.Options{K: 2}} {
		for _, drops := range []bool{false, true} {
			fitted, err := filter.Fit(t.Context(), csvRows(today), filter.Config{DropsModels: drops}, filter.Step{Stage: fitter})
			if err != nil {
				t.Fatal(err)
			}
			models, _ := fitted.Schema().Metadata().GetValue(arrowio.MetadataKey)
			fitted.Release()
			for _, record := range []string{`"baseline"`, `"prototypes"`} {
				if strings.Contains(models, record) == drops {
					t.Errorf("with DropsModels %v, %s is wrong in %s", drops, record, models)
				}
			}
		}
	}
}
