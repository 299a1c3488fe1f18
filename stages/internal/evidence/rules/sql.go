package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/stages/stage"
)

// The SQL keeps to what DuckDB, PostgreSQL, SQLite and Spark read alike.
const (
	always = "1 = 1"
	never  = "1 = 0"
	// backslash gives one backslash, whether the database takes the pair for two or for an escaped one.
	backslash = `substr('\\', 1, 1)`
	// quotesAreNames never applies. Spark by default takes double quotes for text, and would compare a column's name
	// with the categories. An alias cannot be a text, so there this is a syntax error.
	quotesAreNames = `WHEN NOT EXISTS (SELECT 1 AS "Spark needs spark.sql.ansi.doubleQuotedIdentifiers") THEN NULL`
)

// Case returns one CASE expression that gives a row its cluster, or its cluster's name if any has one.
func (s *Set) Case() string {
	isNamed := slices.ContainsFunc(s.Clusters, func(c Cluster) bool { return c.Segment != "" })
	var text strings.Builder
	text.WriteString("CASE\n")
	if slices.ContainsFunc(s.Clusters, Cluster.needsGuard) {
		fmt.Fprintf(&text, "  %s\n", quotesAreNames)
	}
	for _, c := range s.Clusters {
		result := c.Name
		if isNamed || s.KeyKind == stage.Text {
			result = textLiteral(cmp.Or(c.Segment, c.Name))
		}
		for _, r := range c.Rules {
			fmt.Fprintf(&text, "  WHEN %s THEN %s\n", r.SQL, result)
		}
	}
	text.WriteString("END\n")
	return text.String()
}

// needsGuard reports whether a rule of the cluster has a condition without a threshold. A name that is taken for
// a text cannot pass for a number or a time, so only such a rule could be misread without an error.
func (c Cluster) needsGuard() bool {
	return slices.ContainsFunc(c.Rules, func(r Rule) bool { return r.needsGuard })
}

// sql states the condition, in a form that may stand beside AND.
func (c condition) sql() string {
	name := `"` + strings.ReplaceAll(c.Name, `"`, `""`) + `"`
	var tests []string
	var takesValues bool
	if c.Kind == stage.Text {
		tests, takesValues = c.setTests(name)
	} else {
		tests, takesValues = c.rangeTests(name)
	}
	// The rows' NaNs were counted as missing, so they must go where the nulls do. A database would put them with
	// the highest numbers.
	isMissing := name + " IS NULL"
	if c.Kind == stage.Number && c.seen.hasMissing {
		takesHighest := takesValues && !c.hasHigh()
		if takesHighest && !c.takesMissing {
			tests = append(tests, fmt.Sprintf("%s < %g", name, leastNonFinite))
		} else if !takesHighest {
			isMissing += fmt.Sprintf(" OR %s >= %g", name, leastNonFinite)
		}
	}

	switch {
	case !takesValues && c.takesMissing:
		return "(" + isMissing + ")"
	case !takesValues:
		return never
	case len(tests) == 0 && c.takesMissing:
		return always
	case len(tests) == 0:
		return name + " IS NOT NULL"
	case c.takesMissing:
		return "(" + strings.Join(tests, " AND ") + " OR " + isMissing + ")"
	}
	return strings.Join(tests, " AND ")
}

// setTests returns the tests that a category must pass, and whether any category can.
func (c condition) setTests(name string) (tests []string, takesValues bool) {
	taken, refused := c.sortCategories()
	listed := taken
	operators := [2]string{" = ", " IN "}
	if c.takesOther() {
		listed = refused
		operators = [2]string{" <> ", " NOT IN "}
	}
	literals := make([]string, len(listed))
	for i, text := range listed {
		literals[i] = textLiteral(text)
	}
	switch len(listed) {
	case 0:
		return nil, c.takesOther()
	case 1:
		return []string{name + operators[0] + literals[0]}, true
	}
	return []string{name + operators[1] + "(" + strings.Join(literals, ", ") + ")"}, true
}

// rangeTests returns the tests that a value must pass, and whether any value can.
func (c condition) rangeTests(name string) (tests []string, takesValues bool) {
	switch {
	case c.low >= c.high:
		return nil, false
	case c.Kind == stage.Boolean && c.hasLow():
		return []string{name + " = TRUE"}, true
	case c.Kind == stage.Boolean && c.hasHigh():
		return []string{name + " = FALSE"}, true
	}
	if c.hasLow() {
		tests = append(tests, name+" >= "+c.literal(c.low))
	}
	if c.hasHigh() {
		tests = append(tests, name+" < "+c.literal(c.high))
	}
	return tests, true
}

// literal writes a threshold. A time is plain text, since SQLite has no DATE '...', and the others convert
// text to the column's type. The offset keeps a session's zone from moving an instant.
func (c *column) literal(threshold float64) string {
	switch {
	case c.Kind != stage.Time:
		return formatNumber(threshold)
	case c.hasZone:
		return "'" + formatTime(threshold, true) + "+00:00'"
	}
	return "'" + formatTime(threshold, false) + "'"
}

// textLiteral quotes a text. No backslash stands in the quotes, where Spark and others would take it for an
// escape. Neither does "${", where Spark would put in a variable.
func textLiteral(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	joined := strings.NewReplacer(`\`, "' || "+backslash+" || '", "${", "$' || '{").Replace(quoted)
	if joined == quoted {
		return quoted
	}
	return "(" + joined + ")"
}

// isPortableText reports whether a literal can match a text. A statement cannot hold a NUL, and the engine
// has put U+FFFD in place of bytes that are not UTF-8.
func isPortableText(text string) bool { return !strings.ContainsAny(text, "\x00\uFFFD") }

// isPortableName reports whether every database reads a quoted name alike. Unlike a text, a name cannot be
// put together from pieces.
func isPortableName(name string) bool {
	hasEscape := strings.Contains(name+`"`, `\"`) || strings.Contains(name, "${")
	return name != "" && !hasEscape && !strings.Contains(name, "\x00")
}
