package query

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/elmpipe/elmpipe/filter/internal/nulls"
	"github.com/elmpipe/elmpipe/internal/asof"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	secondsPerDay = 24 * 60 * 60
	// infiniteDate is the last day that Arrow's date32 holds, in seconds.
	infiniteDate = math.MaxInt32 * secondsPerDay
)

// Column implements stage.Query. NaN, the infinities and the NullValues become NULL. A value of a type
// that apply would refuse raises an error, since the databases can cast much that is no number to one.
func (q *Query) Column(f stage.Field) []string {
	q.claim(f.Name)
	// The column is named only once, since PostgreSQL may make a cache key of every mention, and a key has a limit.
	column := q.Let(q.dialect.column(q, f.Name))
	standIns := nulls.Parse(q.NullValues)
	isNumeric := q.hasType(column, numericTypes...)
	switch f.Kind {
	case stage.Text, stage.Other:
		return []string{q.category(f.Name, column, standIns)}
	case stage.Time:
		return []string{q.time(f.Name, column, standIns)}
	case stage.Age:
		return []string{q.Let(fmt.Sprintf("(%s - %s) / %d", q.asOfSeconds(), q.time(f.Name, column, standIns), secondsPerDay))}
	case stage.Duration:
		seconds := fmt.Sprintf(q.dialect.seconds, column)
		return []string{q.finite(choose(q.hasType(column, intervalType), seconds, q.refuse(f.Name, "intervals", column)), standIns.Durations())}
	case stage.Boolean:
		// PostgreSQL casts a boolean to a float only by way of its text.
		text := q.Let(q.asText(column))
		number := choose(isNumeric, q.quantity(text), q.refuse(f.Name, "booleans or numbers", column))
		return []string{q.finite(choose(q.isListed(text), "NULL", number), nil)}
	case stage.Vector:
		return q.items(f, column, standIns)
	}
	return []string{q.finite(choose(isNumeric, asNumber(column), q.refuse(f.Name, "numbers", column)), standIns.Numbers())}
}

// time reads a date or a timestamp as seconds since 1970. An infinite one is very far off and not missing,
// as it is when it reaches apply.
func (q *Query) time(name, column string, standIns *nulls.Values) string {
	seconds := fmt.Sprintf("CASE WHEN abs(%s) <= %s THEN %[1]s WHEN %[3]s = 'infinity' THEN %[4]s WHEN %[3]s = '-infinity' THEN -%[4]s END",
		fmt.Sprintf(q.dialect.seconds, column), number(math.MaxFloat64), q.asText(column), number(infiniteDate))
	isTime := q.hasType(column, plainTimeType, zonedTimeType)
	return q.finite(choose(isTime, seconds, q.refuse(name, "dates or timestamps", column)), standIns.Seconds())
}

// asOfSeconds is the start of the date from which ages count back.
func (q *Query) asOfSeconds() string {
	if start, isGiven := asof.Seconds(q.AsOf); isGiven {
		return number(start)
	}
	return fmt.Sprintf(q.dialect.seconds, "CURRENT_DATE")
}

// asText is x as a text that is compared byte by byte, whatever the collation of its column.
func (q *Query) asText(x string) string {
	return "(CAST(" + x + " AS TEXT) COLLATE " + q.dialect.exactCollation + ")"
}

func asNumber(x string) string { return "CAST(" + x + " AS DOUBLE PRECISION)" }

func number(v float64) string { return strconv.FormatFloat(v, 'e', -1, 64) }

func choose(condition, then, otherwise string) string {
	return fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END", condition, then, otherwise)
}

// hasType is the condition that x has a type of one of the sorts.
func (q *Query) hasType(x string, sorts ...typeSort) string {
	var names []string
	for _, sort := range sorts {
		names = append(names, q.dialect.types[sort]...)
	}
	return q.dialect.hasType(x, names)
}

// refuse raises an error that shows the value x of the named column. It is a NULL number if x is NULL.
func (q *Query) refuse(name, wanted, x string) string {
	message := q.Text(fmt.Sprintf("column %q must hold %s, but has ", name, wanted)) + " || " + q.asText(x) +
		" || ' (cast it to the type that it had in the fit)'"
	return fmt.Sprintf(q.dialect.fail, message)
}

// isIn is the condition that x is one of the values.
func isIn[T any](x string, values []T, literal func(T) string) string {
	if len(values) == 0 {
		return "false"
	}
	literals := make([]string, len(values))
	for i, v := range values {
		literals[i] = literal(v)
	}
	return x + " IN (" + strings.Join(literals, ", ") + ")"
}

// isListed is the condition that a text is one of the NullValues.
func (q *Query) isListed(text string) string { return isIn(text, q.NullValues, q.Text) }

// finite is x, or NULL if it is one of the stand-ins or not finite. Both databases put NaN above every number.
func (q *Query) finite(x string, standIns []float64) string {
	x = q.Let(x)
	usable := fmt.Sprintf("abs(%s) <= %s", x, number(math.MaxFloat64))
	if len(standIns) > 0 {
		usable += " AND NOT " + isIn(x, standIns, number)
	}
	return q.Let(fmt.Sprintf("CASE WHEN %s THEN %s END", usable, x))
}

// quantity is the number that a text spells, with a boolean as 0 or 1.
func (q *Query) quantity(text string) string {
	return fmt.Sprintf("CASE WHEN lower(%s) IN ('true', 't', 'yes') THEN 1 WHEN lower(%[1]s) IN ('false', 'f', 'no') THEN 0 ELSE %s END",
		text, fmt.Sprintf(q.dialect.parseNumber, text))
}

// items reads a list. As in apply, an empty one is missing, and one of another length is an error.
func (q *Query) items(f stage.Field, column string, standIns *nulls.Values) []string {
	item := func(i int) string { return fmt.Sprintf(q.dialect.item, column, i) }
	isUsable := fmt.Sprintf(q.dialect.isFlatList, column, f.Width) + " AND " + q.hasType(item(0), numericTypes...)
	zero := q.Let(choose(isUsable, "0", q.refuse(f.Name, fmt.Sprintf("lists of %d numbers", f.Width), column)))
	items := make([]string, f.Width)
	for i := range items {
		items[i] = q.finite(asNumber(item(i))+" + "+zero, standIns.Numbers())
	}
	return items
}
