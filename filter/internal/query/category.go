package query

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/filter/internal/nulls"
	"github.com/elmpipe/elmpipe/internal/opaque"
)

// categoryReader does in SQL what columns.Speller does. Each database has its own spellings of numbers and
// times, such as 1.0 or 1.50, so a value of such a type is matched by value, and gets the spelling of the fit's
// category. A value that matches none is a new category only if its type lets us know that; else it is an error.
type categoryReader struct {
	*Query
	name       string
	categories []string
	// wasText means that the fit's column was text.
	wasText bool

	// These name what is computed of the column: its typeSort, its text, and the number or the time that it stands for.
	sort, text, number, seconds string
}

// category reads a column as the text of its category.
func (q *Query) category(name, column string, standIns *nulls.Values) string {
	r := &categoryReader{Query: q, name: name, categories: q.Categories[name], wasText: slices.Contains(q.WasText, name)}
	if i := slices.IndexFunc(r.categories, isSpelledOtherwise); i >= 0 && !r.wasText {
		q.err = cmp.Or(q.err, fmt.Errorf("the categories of column %q, such as %.40q, are of a type that a database spells otherwise; "+
			"cast it to text and fit again, or label the rows with apply", name, r.categories[i]))
	}
	r.read(column)

	cases := []string{when(r.isMissing(standIns), "NULL")}
	if r.wasText {
		cases = append(cases, when(r.is(textType, paddedType), r.text))
	}
	cases = append(cases, r.matches()...)
	cases = append(cases, when(r.isNew(), r.text))
	return q.Let(q.asText(fmt.Sprintf("CASE %s ELSE %s END", strings.Join(cases, " "), r.unmatched())))
}

// isSpelledOtherwise reports whether a category that was not text came from bytes, an interval, a list or the like.
func isSpelledOtherwise(category string) bool { return columns.IsWord(category) && !isClock(category) }

func isClock(category string) bool {
	_, err := time.Parse(time.TimeOnly, category)
	return err == nil
}

func isUUID(category string) bool {
	_, ok := opaque.ParseUUID(category)
	return ok
}

func when(condition, then string) string { return "WHEN " + condition + " THEN " + then }

func (r *categoryReader) read(column string) {
	var sorts []string
	for _, sort := range slices.Sorted(maps.Keys(r.dialect.types)) {
		condition := r.hasType(column, sort)
		if sort == singleType || sort == doubleType {
			condition += " AND " + r.dialect.spellsFloatsExactly
		}
		sorts = append(sorts, when(condition, sort.literal()))
	}
	byCatalog := choose(r.dialect.isOtherText(column), textType.literal(), otherType.literal())
	r.sort = r.Let(fmt.Sprintf("CASE %s ELSE %s END", strings.Join(sorts, " "), byCatalog))

	r.text = r.plain(r.Let(r.asText(column)))
	r.number = r.finite(choose(r.is(numericTypes...)+" OR "+r.is(textType, paddedType), r.quantity(r.text), "NULL"), nil)
	seconds := func(as string) string {
		return fmt.Sprintf(r.dialect.seconds, "CAST("+fmt.Sprintf(r.dialect.castableTime, column)+" AS "+as+")")
	}
	r.seconds = r.finite(fmt.Sprintf("CASE %s %s END",
		when(r.is(plainTimeType), seconds("TIMESTAMP")), when(r.is(zonedTimeType), seconds("TIMESTAMPTZ"))), nil)
}

// plain takes the zeros off a number's fraction. It also gives char(n) back the spaces that a cast to text
// takes off, where the fit saw them.
func (r *categoryReader) plain(text string) string {
	hasFraction := fmt.Sprintf("%s AND %s LIKE '%%.%%' AND %[2]s NOT LIKE '%%e%%'", r.is(numericTypes...), text)
	cases := []string{when(hasFraction, "rtrim(rtrim("+text+", '0'), '.')")}
	for _, padded := range slices.Concat(r.categories, r.NullValues) {
		if trimmed := strings.TrimRight(padded, " "); trimmed != padded {
			cases = append(cases, when(r.is(paddedType)+" AND "+text+" = "+r.Text(trimmed), r.Text(padded)))
		}
	}
	return r.Let(r.asText(fmt.Sprintf("CASE %s ELSE %s END", strings.Join(cases, " "), text)))
}

// is returns the condition that the column's type is of one of the sorts.
func (r *categoryReader) is(sorts ...typeSort) string { return isIn(r.sort, sorts, typeSort.literal) }

func (r *categoryReader) isMissing(standIns *nulls.Values) string {
	isNumber := r.is(exactType, singleType, doubleType)
	conditions := []string{
		r.text + " IS NULL",
		fmt.Sprintf("%s AND lower(%s) IN ('nan', '-nan', 'inf', '-inf', 'infinity', '-infinity')", isNumber, r.text),
		r.is(plainTimeType, zonedTimeType) + " AND " + r.seconds + " IS NULL",
	}
	if len(r.NullValues) > 0 {
		conditions = append(conditions, r.isListed(r.text), isNumber+" AND "+isIn(r.number, standIns.Numbers(), number), isIn(r.seconds, standIns.Seconds(), number))
	}
	return strings.Join(conditions, " OR ")
}

// matches returns the cases that find a category: first by its spelling, and then by its value.
func (r *categoryReader) matches() []string {
	var conditions []string
	meeting := map[string][]string{}
	for _, category := range r.categories {
		for _, condition := range r.hasValueOf(category) {
			if meeting[condition] == nil {
				conditions = append(conditions, condition)
			}
			if !slices.Contains(meeting[condition], category) {
				meeting[condition] = append(meeting[condition], category)
			}
		}
	}
	var shared, unique []string
	for _, condition := range conditions {
		if found := meeting[condition]; len(found) == 1 {
			unique = append(unique, when(condition, r.Text(found[0])))
		} else {
			wanted := fmt.Sprintf("values that tell %.40q from %.40q", found[0], found[1])
			shared = append(shared, when(condition, r.asText(r.refuse(r.name, wanted, r.text))))
		}
	}
	spelling := []string{when(isIn(r.text, r.categories, r.Text), r.text)}
	// Only text can have had two spellings of one value, such as "1.1" and "1.10", which a number cannot tell apart.
	if r.wasText {
		return slices.Concat(shared, spelling, unique)
	}
	return slices.Concat(spelling, shared, unique)
}

// hasValueOf returns the conditions under which the column has a category's value.
func (r *categoryReader) hasValueOf(category string) []string {
	if v, ok := columns.Seconds(category); ok {
		return []string{r.seconds + " = " + number(v)}
	}
	v, ok := columns.Quantity(category)
	if !ok {
		return nil
	}
	conditions := []string{r.number + " = " + number(v)}
	// A float32 keeps its value but not its digits when it is widened, in the fit or in the table.
	widened := float64(float32(v))
	narrowed, _ := strconv.ParseFloat(strconv.FormatFloat(widened, 'g', -1, 32), 64)
	if widened != v && widened != math.Trunc(widened) {
		conditions = append(conditions, r.number+" = "+number(widened))
	}
	if narrowed != v && !math.IsInf(narrowed, 0) {
		conditions = append(conditions, r.is(singleType)+" AND "+r.number+" = "+number(narrowed))
	}
	return conditions
}

// isNew is the condition that a value which matches no category is of the categories' own sort.
func (r *categoryReader) isNew() string {
	all := func(test func(string) bool) bool {
		return !slices.ContainsFunc(r.categories, func(category string) bool { return !test(category) })
	}
	switch {
	case len(r.categories) == 0:
		return "true"
	case all(columns.IsQuantity):
		return r.is(numericTypes...) + " OR " + r.number + " IS NOT NULL"
	case all(columns.IsInstant):
		return r.seconds + " IS NOT NULL"
	case all(isClock) && !r.wasText:
		return r.is(clockType)
	case all(isUUID):
		return r.is(uuidType)
	}
	return "false"
}

// unmatched raises an error. Codes in place of words would otherwise all count as one new category.
func (r *categoryReader) unmatched() string {
	return r.asText(r.refuse(r.name, fmt.Sprintf("values such as %.40q", cmp.Or(r.categories...)), r.text))
}
