package describe

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/elmpipe/elmpipe/internal/remedy"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
)

const (
	clustersShown = 30
	columnsShown  = 5
	// loneColumnsShown is for a single cluster, which leaves room for more.
	loneColumnsShown = 30
	// nameWidth is the longest name that shares a line with its figures.
	nameWidth = 28
	// headingWidth is the most that a heading shows of a cluster's name.
	headingWidth = 64
	barWidth     = 5
)

// prose is a short profile of each cluster, for a terminal. stabilities is in the crosstab's order, or is nil.
func prose(p *profile.Profile, stabilities []float64) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s in %s\n", profile.Count(p.Rows, "row"), profile.Count(int64(len(p.Clusters)), "cluster"))
	shown := p.Largest(clustersShown)
	for _, c := range shown {
		fmt.Fprintf(&out, "\n%s\n", heading(p, c, stabilities))
		writeValues(&out, p.Values, c)
		distinctive := c.Distinctive(columnsShown)
		switch {
		case len(p.Clusters) == 1:
			out.WriteString(align(typicalLines(c.Cells)))
		case len(distinctive) == 0:
			out.WriteString("  No single column sets it apart.\n")
		default:
			out.WriteString(align(traitLines(distinctive)))
		}
		if len(c.Examples) > 0 {
			fmt.Fprintf(&out, "  Most typical rows, by %s:\n", p.ExamplesOf)
		}
		for _, text := range c.Examples {
			fmt.Fprintf(&out, "  - %s\n", profile.Excerpt(text))
		}
	}
	if hidden := len(p.Clusters) - len(shown); hidden > 0 {
		fmt.Fprintf(&out, "\nNot shown: %s.\n", profile.Count(int64(hidden), "smaller cluster"))
	}
	out.WriteString("\n")
	if len(p.Clusters) > 1 {
		out.WriteString("A bar shows how well the column sets the cluster apart, from 0 to 1.\n")
	}
	if stabilities != nil {
		out.WriteString("Stability is how much of a cluster comes back in refits, from 0 to 1. Slices can be stable too.\n")
	}
	if p.LacksExamples() {
		out.WriteString(remedy.Text("No column explains a vector. To see each cluster's typical rows, add --examples COLUMN.\n"))
	}
	out.WriteString(remedy.Text("For every column and figure, add --to csv.\n"))
	return out.String()
}

// heading gives the cluster's name and size and, where they are known, its stability and its rate of the label.
func heading(p *profile.Profile, c profile.Cluster, stabilities []float64) string {
	text := "Cluster " + profile.Shorten(c.Name, headingWidth)
	if c.Segment != "" {
		text += ", " + profile.Shorten(c.Segment, headingWidth)
	}
	text += fmt.Sprintf(": %s (%s)", profile.Count(c.Rows, "row"), profile.Percent(c.Share))
	if stabilities != nil && !math.IsNaN(stabilities[c.Index]) {
		text += fmt.Sprintf(", stability %.2f", stabilities[c.Index])
	}
	if p.Label >= 0 && !math.IsNaN(c.Cells[p.Label].Rate) {
		label := c.Cells[p.Label]
		text += fmt.Sprintf("; %s is %s", label.Column.Title, rate(label))
	}
	return text
}

// writeValues sets the cluster's part of each total beside its share of the rows.
func writeValues(out *strings.Builder, values []profile.Value, c profile.Cluster) {
	for _, v := range values {
		part := v.Parts[c.Index]
		if part.HasShare() {
			fmt.Fprintf(out, "  %s of the rows bring %s of the %s (%s of %s)\n", profile.Percent(c.Share), profile.Percent(part.Share), v.Title, part.Total, v.Total)
		} else {
			fmt.Fprintf(out, "  The total of %s is %s (all clusters: %s)\n", v.Title, part.Total, v.Total)
		}
	}
}

// traitLines returns the fields of a line for each cell: the column, a bar for its strength, and
// the rule that sets the cluster apart.
func traitLines(cells []profile.Distinction) (lines [][]string) {
	for _, cell := range cells {
		filled := int(math.Round(cell.Strength * barWidth))
		t := cell.Trait
		trait := fmt.Sprintf("%s are %s (others: %s)", profile.Percent(t.Inside), t.Rule, profile.Percent(t.Outside))
		if t.Inside > 0 && t.Inside < t.Outside {
			trait = "only " + trait
		}
		if cell.HasMedian() && !cell.Column.HasRate() {
			trait += "; median " + cell.Typical
		}
		if cell.Alike > 0 {
			trait += "; so too in " + profile.Count(cell.Alike, "more column")
		}
		lines = append(lines, []string{
			cell.Column.Title,
			fmt.Sprintf("%s%s %.2f", strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), cell.Strength),
			trait,
		})
	}
	return lines
}

// typicalLines lists each column's rate, median or commonest value. It serves when there is only one
// cluster, which has no other to be compared with.
func typicalLines(cells []profile.Cell) (lines [][]string) {
	cells = slices.DeleteFunc(slices.Clone(cells), func(cell profile.Cell) bool { return cell.Typical == "" })
	for _, cell := range cells[:min(len(cells), loneColumnsShown)] {
		lines = append(lines, []string{cell.Column.Title, typical(cell)})
	}
	return lines
}

func typical(cell profile.Cell) string {
	switch {
	case cell.Column.HasRate():
		return rate(cell)
	case cell.HasMedian():
		return "median " + cell.Typical
	case math.IsNaN(cell.TopShare):
		return "commonest " + cell.Typical
	}
	return fmt.Sprintf("commonest %s (%s)", cell.Typical, profile.Percent(cell.TopShare))
}

func rate(cell profile.Cell) string {
	return fmt.Sprintf("%s in %s", cell.Column.RateName(), profile.Percent(cell.Rate))
}

// align pads the first field of each line to one width. If any is too long for that, each gets a line of its own.
func align(lines [][]string) string {
	width := 0
	for _, line := range lines {
		width = max(width, runewidth.StringWidth(line[0]))
	}
	var out strings.Builder
	for _, line := range lines {
		name := runewidth.FillRight(line[0], width)
		if width > nameWidth {
			name = line[0] + "\n  "
		}
		fmt.Fprintf(&out, "  %s  %s\n", name, strings.Join(line[1:], "  "))
	}
	return out.String()
}
