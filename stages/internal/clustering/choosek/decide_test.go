package choosek

import (
	"fmt"
	"strings"
	"testing"

	"github.com/elmpipe/elmpipe/stages/internal/embedding/viewfit"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/separation"
	"github.com/elmpipe/elmpipe/stages/internal/findings"
	"github.com/elmpipe/elmpipe/stages/stage"
)

type cautions struct {
	stage.Log
	strings.Builder
}

func (c *cautions) Cautionf(format string, args ...any) { fmt.Fprintf(&c.Builder, format, args...) }

func TestSlicesOfSeparateGroupsAreNotCalledRowsWithoutClusters(t *testing.T) {
	for coarse, want := range map[float64]string{0.9: "gaps between them, give -k 2", 0.1: "no clear clusters"} {
		c := &Choice{
			K:     3,
			Curve: []findings.CurvePoint{{K: 2, Score: 5}, {K: 3}},
			bench: &Bench{hint: &viewfit.Hint{}},
			trials: []*Trial{
				{K: 2, Separation: separation.Result{Defined: true, Overall: coarse}},
				{K: 3, Separation: separation.Result{Defined: true}},
			},
		}
		var log cautions
		c.AnnounceTrial(&log)
		if !strings.Contains(log.String(), want) {
			t.Errorf("with a separation of %g at k = 2, the warning is %q", coarse, log.String())
		}
	}
}
