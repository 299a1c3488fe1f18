package rules

import (
	"fmt"
	"strings"

	"github.com/elmpipe/elmpipe/internal/remedy"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/rules"
)

const (
	nameWidth = 60
	// namesShown is the most clusters without a rule that are listed.
	namesShown = 10
)

// prose lists the rules by cluster, for a terminal. Each condition has a line, since names can be long.
func prose(set *rules.Set) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s for %s: %s agreement over %s\n", profile.Count(set.Count(), "rule"),
		profile.Count(int64(len(set.Clusters)), "cluster"), profile.Percent(set.Agreement), profile.Count(set.Rows, "row"))
	if set.Misfit != "" {
		fmt.Fprintf(&out, "Do not rely on them, as %s.\n", set.Misfit)
	}
	for _, c := range set.Clusters {
		if len(c.Rules) == 0 {
			continue
		}
		title := profile.Readable(c.Name, nameWidth)
		if c.Segment != "" {
			title += ", " + profile.Readable(c.Segment, nameWidth)
		}
		fmt.Fprintf(&out, "\nCluster %s: %s, of which its rules find %s\n", title, profile.Count(c.Rows, "row"), profile.Percent(c.Coverage))
		lead := "if"
		for _, r := range c.Rules {
			fmt.Fprintf(&out, "  %5s %s\n", lead, strings.Join(r.Conditions, "\n    and "))
			fmt.Fprintf(&out, "        → %s, %s of them in this cluster\n", profile.Count(r.Rows, "row"), profile.Percent(r.Precision))
			lead = "or if"
		}
	}
	if without := withoutRules(set); without != "" {
		fmt.Fprintf(&out, "\nNo rule gives %s.\n", without)
	}
	out.WriteString("\nAgreement is the share of the rows whose rule gives their own cluster.\n")
	out.WriteString(remedy.Text("For the rules in SQL, add --to csv or --case FILE.\n"))
	return out.String()
}

// withoutRules names the clusters that have no rule, as in "clusters 3, 4", or is empty.
func withoutRules(set *rules.Set) string {
	var names []string
	for _, c := range set.Clusters {
		if len(c.Rules) == 0 {
			names = append(names, profile.Readable(c.Name, nameWidth))
		}
	}
	switch {
	case len(names) == 0:
		return ""
	case len(names) == 1:
		return "cluster " + names[0]
	case len(names) > namesShown:
		return profile.Digits(int64(len(names))) + " of the clusters"
	}
	return "clusters " + strings.Join(names, ", ")
}
