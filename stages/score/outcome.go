package score

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// A label may be an outcome, such as churn, and not the classes that the clusters should find. The scores against it
// are then low however good the clusters are. This file says what they mean.

const (
	ratesShown = 30
	nameWidth  = 28
)

// outcome is a label of two values, and the rate of one of them.
type outcome struct {
	// event is a clause, such as `"churn" is "yes"`.
	event   string
	overall float64
	// clusters are those with labelled rows, from the lowest rate up.
	clusters []ratedCluster
}

type ratedCluster struct {
	name string
	rows int64
	rate float64
}

// newOutcome returns nil unless the rows that have a cluster have just two classes.
func newOutcome(in *stage.Input, counted *crosstab.Counts) *outcome {
	t := newContingency(counted.Shared)
	present := t.presentClasses()
	if len(present) != 2 {
		return nil
	}
	names := counted.Classes.List
	slices.SortFunc(present, func(a, b int) int {
		return cmp.Or(cmp.Compare(t.classes[b], t.classes[a]), cmp.Compare(names[a], names[b]))
	})
	event := slices.Index(names, profile.Event(names[present[0]], names[present[1]]))
	o := &outcome{event: profile.Quote(in.Label.Name) + " is " + profile.Quote(names[event]), overall: t.classes[event] / t.rows}
	clusters, _ := counted.Named(in)
	for _, c := range clusters {
		if labelled := t.clusters[c.Index]; labelled > 0 {
			name := profile.Shorten(strings.TrimSpace(c.Name+" "+c.Segment), nameWidth)
			o.clusters = append(o.clusters, ratedCluster{name, int64(labelled), float64(t.shared[c.Index][event]) / labelled})
		}
	}
	slices.SortFunc(o.clusters, func(a, b ratedCluster) int {
		return cmp.Or(cmp.Compare(a.rate, b.rate), profile.CompareNames(a.name, b.name))
	})
	return o
}

// presentClasses leaves out a class that only rows without a cluster have.
func (t contingency) presentClasses() (classes []int) {
	for class, rows := range t.classes {
		if rows > 0 {
			classes = append(classes, class)
		}
	}
	return classes
}

// noteCeiling says how far accuracy can get, if there are more clusters than classes. o may be nil.
func noteCeiling(log stage.Log, counted *crosstab.Counts, o *outcome) {
	t := newContingency(counted.Shared)
	classes := len(t.presentClasses())
	sizes := slices.Sorted(slices.Values(t.clusters))
	if classes < 2 || classes >= len(sizes) {
		return
	}
	ceiling := floats.Sum(sizes[len(sizes)-classes:]) / t.rows
	note := fmt.Sprintf("accuracy pairs each of the %d classes with one of the %d clusters, so it cannot pass %.2f here; ", classes, len(sizes), ceiling)
	if o == nil {
		log.Notef("%spurity lets clusters share a class, and is %.2f by guessing alone", note, slices.Max(t.classes)/t.rows)
		return
	}
	lowest := o.clusters[0]
	highest := o.clusters[len(o.clusters)-1]
	log.Notef("%sjudge an outcome by its rates: %s in %s of cluster %s, up to %s of cluster %s",
		note, o.event, profile.Percent(lowest.rate), lowest.name, profile.Percent(highest.rate), highest.name)
}

// prose gives a terminal the scores that need no label, then the rates, and last the scores against the label.
func (o *outcome) prose(s scores, names []string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s in %s\n", profile.Count(int64(s["rows"]), "row"), profile.Count(int64(s["k"]), "cluster"))
	s.list(&out, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(agreementScores, name) }))

	fmt.Fprintf(&out, "\n%s in %s of the labelled rows:\n", o.event, profile.Percent(o.overall))
	for i, c := range o.clusters {
		if i < ratesShown/2 || i >= len(o.clusters)-ratesShown/2 {
			fmt.Fprintf(&out, "  %6s in cluster %s (%s)\n", profile.Percent(c.rate), c.name, profile.Count(c.rows, "row"))
		} else if i == ratesShown/2 {
			fmt.Fprintf(&out, "  (%s between)\n", profile.Count(int64(len(o.clusters)-ratesShown), "cluster"))
		}
	}

	out.WriteString("\nThese ask whether the clusters are the label's two classes. If it is an outcome,\nthey are low even for good clusters, and the rates are what counts.\n")
	s.list(&out, agreementScores)
	return out.String()
}

func (s scores) list(out *strings.Builder, names []string) {
	for _, name := range names {
		text := "undefined"
		if value, defined := s[name]; defined {
			text = fmt.Sprintf("%.3f", value)
		}
		fmt.Fprintf(out, "  %-17s  %s\n", name, text)
	}
}
