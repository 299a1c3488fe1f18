package harness

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages/elmembed"
	"github.com/elmpipe/elmpipe/stages/internal/calibration/corpus"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/separation"
	"github.com/elmpipe/elmpipe/stages/kmedoids"
	"github.com/elmpipe/elmpipe/stages/normalize"
)

// Outcome is what the default pipeline makes of a table.
type Outcome struct {
	// Given is the adjusted Rand index when the clusterer is told the number of groups.
	Given float64
	// Chosen is the index when it is not, K its choice, and Verdict what it said of those clusters.
	Chosen  float64
	K       int
	Verdict separation.Verdict
}

// Embedding returns the steps of the default pipeline that come before the clusterer.
func Embedding(t *corpus.Table) []filter.Step {
	return append(Scaling(t), filter.Step{Stage: &elmembed.Options{}})
}

// Scaling returns the step that scales a table's columns, if it needs one.
func Scaling(t *corpus.Table) []filter.Step {
	if t.Scaled {
		return nil
	}
	return []filter.Step{{Stage: &normalize.Options{Auto: t.Auto}}}
}

// Measure embeds a table once, and clusters it given k, without k, or both ways.
func Measure(ctx context.Context, t *corpus.Table, givenK, withoutK bool) (Outcome, error) {
	steps := Embedding(t)
	if givenK {
		steps = append(steps, filter.Step{Stage: &kmedoids.Options{K: t.K()}, Prefix: "given_"})
	}
	if withoutK {
		steps = append(steps, filter.Step{Stage: &kmedoids.Options{}})
	}
	run, err := Fit(ctx, t, steps...)
	if err != nil {
		return Outcome{}, err
	}

	var o Outcome
	if givenK {
		o.Given = ARI(t.Groups, t.K(), run.Clusters["given_"])
	}
	if withoutK {
		o.Chosen = ARI(t.Groups, t.K(), run.Clusters[""])
		o.K = slices.Max(run.Clusters[""]) + 1
		for _, verdict := range []separation.Verdict{separation.Slices, separation.Overlapping, separation.Separate} {
			if strings.Contains(run.Messages, verdict.String()) {
				o.Verdict = verdict
			}
		}
	}
	return o, nil
}

// Spring runs the default pipeline on a trap. It says how that went wrong, or returns "" if it did not.
func Spring(ctx context.Context, trap corpus.Trap) (failure string, err error) {
	t := trap.Table(1)
	o, err := Measure(ctx, t, trap.GivenK, !trap.GivenK)
	switch {
	case err != nil:
		return "", err
	case t.K() == 1 && o.Verdict > separation.Slices:
		return fmt.Sprintf("one population passed for %s", o.Verdict), nil
	case t.K() == 1:
	case o.Verdict == separation.Slices && !trap.HasNoValley:
		return "its groups passed for one population", nil
	case trap.GivenK && o.Given < trap.LeastARI:
		return fmt.Sprintf("the ARI is %.3f, want %g", o.Given, trap.LeastARI), nil
	case !trap.GivenK && (o.K != t.K() || o.Chosen < trap.LeastARI):
		return fmt.Sprintf("%d clusters with an ARI of %.3f, want %d with %g", o.K, o.Chosen, t.K(), trap.LeastARI), nil
	}
	return "", nil
}
