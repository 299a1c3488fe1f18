package rules

import (
	"math"
	"strings"

	"github.com/elmpipe/elmpipe/internal/printable"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/tree"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// The phrases for a condition that takes every value, and none.
const (
	anyValue = "not missing"
	noValue  = "missing"
)

// words states the condition, or is empty if it turns no row away. It is true of the rows that were counted.
// Unlike the SQL, it is silent on nulls and categories that those do not have.
func (c condition) words() string {
	var phrase string
	if c.Kind == stage.Text {
		phrase = c.setWords()
	} else {
		phrase = c.rangeWords()
	}
	switch {
	case phrase == anyValue && (c.takesMissing || !c.seen.hasMissing):
		return ""
	case phrase == noValue || phrase == anyValue:
	case c.metMissing && c.Kind == stage.Text && c.namesRefused():
		phrase = "missing, or " + phrase // after a "not", it would read as one more thing that is refused
	case c.metMissing:
		phrase += " (or missing)"
	case c.Kind == stage.Text && c.namesRefused() && c.seen.hasMissing && !c.takesMissing:
		phrase += " (nor missing)"
	}
	return printable.Escape(c.Name) + " is " + phrase
}

// namesRefused reports whether a set is better told by the categories that it lacks.
func (c condition) namesRefused() bool {
	taken, refused := c.sortCategories()
	hasUnlisted := c.seen.lowest == tree.Other
	return c.takesOther() && (hasUnlisted || len(taken) > len(refused)+1)
}

func (c condition) setWords() string {
	taken, refused := c.sortCategories()
	switch {
	case c.takesOther() && len(refused) == 0:
		return anyValue
	case c.namesRefused() && len(refused) == 1:
		return "not " + quoteAll(refused, "")
	case c.namesRefused():
		return "none of " + quoteAll(refused, ", ")
	case len(taken) == 0:
		return noValue
	}
	return quoteAll(taken, " or ")
}

// quoteAll lists texts in quotes, with the given word before the last. It cuts none short, since two may
// differ only at the end.
func quoteAll(texts []string, beforeLast string) string {
	var list strings.Builder
	for i, text := range texts {
		if i > 0 && i == len(texts)-1 {
			list.WriteString(beforeLast)
		} else if i > 0 {
			list.WriteString(", ")
		}
		list.WriteString(`"` + strings.ReplaceAll(printable.Escape(text), `"`, `\"`) + `"`)
	}
	return list.String()
}

func (c condition) rangeWords() string {
	switch {
	case c.low >= c.high:
		return noValue
	case !c.hasLow() && !c.hasHigh():
		return anyValue
	case c.Kind == stage.Boolean && c.hasLow():
		return "true"
	case c.Kind == stage.Boolean:
		return "false"
	case c.Kind == stage.Time:
		return c.boundWords(c.timeWords, "before ", " or later", " to before ")
	}
	first := max(c.low, c.seen.lowest)
	last := min(c.high-1, c.seen.highest)
	isCountable := c.Kind == stage.Integer && max(math.Abs(first), math.Abs(last)) < 1<<53
	switch {
	case isCountable && first == last:
		return c.numberWords(first)
	case isCountable && c.hasLow() && c.hasHigh():
		return "from " + c.numberWords(c.low) + " to " + c.numberWords(c.high-1)
	}
	return c.boundWords(c.numberWords, "under ", " or more", " to under ")
}

func (c condition) boundWords(write func(float64) string, below, above, between string) string {
	switch {
	case !c.hasLow():
		return below + write(c.high)
	case !c.hasHigh():
		return write(c.low) + above
	}
	return "from " + write(c.low) + between + write(c.high)
}

func (c condition) timeWords(seconds float64) string {
	if c.hasZone {
		return formatTime(seconds, false) + " UTC"
	}
	return formatTime(seconds, false)
}

// numberWords groups the digits of a number, unless the column may hold years.
func (c condition) numberWords(v float64) string {
	text := formatNumber(v)
	mayBeYear := c.seen.lowest >= 1000 && c.seen.highest < 3000
	if mayBeYear || math.Abs(v) < 1000 || strings.Contains(text, "e") {
		return text
	}
	if _, fraction, found := strings.Cut(text, "."); found {
		return profile.Digits(int64(v)) + "." + fraction
	}
	return profile.Digits(int64(v))
}
