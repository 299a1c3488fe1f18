package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/internal/remedy"
)

const (
	itemSeparator = ",\n  "
	// longestSelectList is within PostgreSQL's limit of 1,664 entries.
	longestSelectList = 1600
	givePrefix        = "give elmpipe sql a --prefix"
)

func (q *Query) outputItems(outputs []Output) []string {
	items := make([]string, len(outputs))
	for i, output := range outputs {
		items[i] = output.Expression + " AS " + q.identifier(output.Name)
	}
	return items
}

// renderNested makes each layer a subquery of the next, which drops the values that are spent.
//
// The first layer has a probe under each output's name. In its WHERE, a column of the table would outrank
// the probe, and show by its type. DuckDB then looks for a member that a struct lacks, and prints its name.
func renderNested(q *Query, table string, layers []layer, outputs []Output) string {
	const probeType = "STRUCT(probe BIT)"
	layers[len(layers)-1].items = q.outputItems(outputs)
	var checks []string
	for _, output := range outputs {
		name := q.identifier(output.Name)
		layers[0].items = append(layers[0].items, fmt.Sprintf("CAST(NULL AS %s) AS %s", probeType, name))
		layers[1].spent = append(layers[1].spent, name)
		taken := q.Text(fmt.Sprintf("the table already has a column %s: %s", output.Name, remedy.Text(givePrefix)))
		member := choose(fmt.Sprintf("typeof(%s) = '%s'", name, probeType), "'free'", taken)
		checks = append(checks, "struct_extract({'free': true}, "+member+")")
	}
	var text strings.Builder
	for i, l := range slices.Backward(layers) {
		text.WriteString("SELECT t.*")
		if l.spent != nil {
			fmt.Fprintf(&text, " EXCLUDE (%s)", strings.Join(l.spent, ", "))
		}
		fmt.Fprintf(&text, "%s%s\nFROM ", itemSeparator, strings.Join(l.items, itemSeparator))
		if i > 0 {
			text.WriteString("(")
		}
	}
	return text.String() + table + " AS t\nWHERE " + strings.Join(checks, "\n  AND ") + strings.Repeat(") AS t", len(layers)-1)
}

// renderLateral computes a row's clusters in one lateral subquery. Each layer is the FROM of a scalar
// subquery, inside those of the earlier layers. It can so read their values without passing any on, and a
// layer too wide for one select list can be split. OFFSET 0 keeps the planner from copying a value's
// expression to every place that names it.
//
// A probe stands beside the table under each output's name. If the table has that column too, the WHERE is
// ambiguous, and the error quotes the line with its comment.
func renderLateral(q *Query, table string, layers []layer, outputs []Output) string {
	var sources []string
	for _, l := range layers {
		for items := range slices.Chunk(l.items, longestSelectList) {
			sources = append(sources, fmt.Sprintf("\nFROM (SELECT\n  %s\nOFFSET 0) AS s)", strings.Join(items, itemSeparator)))
		}
	}
	slices.Reverse(sources)

	// A scalar subquery has one column, so the clusters leave it as an array.
	clusters := layers[len(layers)-1].spent
	array := strings.Repeat("(SELECT ", len(sources)) + "ARRAY[" + strings.Join(clusters, ", ") + "]" + strings.Join(sources, "")
	unpacked := make([]string, len(clusters))
	for i, name := range clusters {
		unpacked[i] = fmt.Sprintf("s.clusters[%d] AS %s", i+1, name)
	}
	var probes, checks []string
	for _, output := range outputs {
		probes = append(probes, "true AS "+q.identifier(output.Name))
		checks = append(checks, "\n/* if taken, "+remedy.Text(givePrefix)+" */ "+q.identifier(output.Name))
	}
	return fmt.Sprintf("SELECT t.*, %s\nFROM %s AS t CROSS JOIN (SELECT %s) AS probe\n"+
		"CROSS JOIN LATERAL (SELECT %s FROM (SELECT\n%s AS clusters OFFSET 0) AS s) AS s\nWHERE%s",
		strings.Join(q.outputItems(outputs), ", "), table, strings.Join(probes, ", "), strings.Join(unpacked, ", "), array, strings.Join(checks, " AND"))
}
