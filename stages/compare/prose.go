package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/internal/remedy"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/separation"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/stability"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// prose is the table, and then the choice and the evidence for it. doubt is the rule's own caution, if any.
func prose(candidates []candidate, chosen int, doubt string) string {
	var out strings.Builder
	out.WriteString("  k  stability  separation  silhouette  smallest\n")
	for _, c := range candidates {
		fmt.Fprintf(&out, "%3d  %9s  %10s  %10s  %8s", c.k, figure(c.stability), figure(c.separation), figure(c.silhouette), profile.Percent(c.smallestShare))
		if c.k == chosen {
			out.WriteString("  chosen")
		}
		out.WriteString("\n")
	}

	taken := candidates[chosen-candidates[0].k]
	fmt.Fprintf(&out, remedy.Text("\nWithout -k, a clusterer would take k = %d.\n"), chosen)
	if doubt != "" {
		fmt.Fprintf(&out, "But %s.\n", doubt)
	}
	fmt.Fprintf(&out, "Its clusters are %s.\n", separation.VerdictOf(taken.separation))
	out.WriteString(separateChoice(candidates, taken))
	out.WriteString(stabilityVerdict(taken.stability))
	out.WriteString(steadierChoice(candidates, taken))
	return out.String()
}

// separateChoice names the largest k whose clusters are separate groups, if the chosen one's are only slices.
func separateChoice(candidates []candidate, taken candidate) string {
	for _, c := range slices.Backward(candidates) {
		if separation.VerdictOf(taken.separation) == separation.Slices && separation.VerdictOf(c.separation) == separation.Separate {
			return remedy.Text(fmt.Sprintf("For clusters with gaps between them, give -k %d.\n", c.k))
		}
	}
	return ""
}

// steadierChoice names the most stable k, if that repeats and the chosen one does not.
func steadierChoice(candidates []candidate, taken candidate) string {
	steadiest := taken
	for _, c := range candidates {
		if c.stability > steadiest.stability {
			steadiest = c
		}
	}
	if taken.stability < stability.Stable && steadiest.stability >= stability.Stable {
		return fmt.Sprintf(remedy.Text("For clusters that repeat, give -k %d.\n"), steadiest.k)
	}
	return ""
}

func figure(v float64) string {
	if stage.Missing(v) {
		return "-"
	}
	return fmt.Sprintf("%.2f", v)
}

func stabilityVerdict(v float64) string {
	switch {
	case stage.Missing(v):
		return ""
	case v >= stability.Stable:
		return "Refits on other rows find much the same clusters.\n"
	}
	return "Refits on other rows draw the borders elsewhere.\n"
}
