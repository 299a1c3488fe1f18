package normalize

import (
	"slices"
	"strconv"
	"time"

	"github.com/elmpipe/elmpipe/internal/asof"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// meaning is what the user says that a blank means in one column.
type meaning struct {
	Number float64 `json:"number,omitempty"`
	// Category takes the place of Number in a categorical column.
	Category string `json:"category,omitempty"`
}

// parseMeaning reads a value of --fill, as one of the model's inputs holds it.
func parseMeaning(f stage.Field, text string) (*meaning, error) {
	if f.Kind == stage.Text {
		return &meaning{Category: text}, nil
	}
	number, ok := parseNumber(text)
	wanted := "a number"
	switch f.Kind {
	case stage.Time:
		t, isTime := asof.ParseTime(text)
		number = float64(t.Unix())
		ok = isTime
		wanted = "a date, as YYYY-MM-DD"
	case stage.Age:
		wanted = "a number of days"
	case stage.Duration:
		if duration, err := time.ParseDuration(text); err == nil {
			return &meaning{Number: duration.Seconds()}, nil
		}
		wanted = "a number of seconds, or a duration such as 36h"
	}
	if !ok {
		return nil, stage.Usagef("--fill: column %q cannot hold %q; give %s", f.Name, text, wanted)
	}
	return &meaning{Number: number}, nil
}

// parseNumber also takes true and false, as 1 and 0.
func parseNumber(text string) (float64, bool) {
	switch text {
	case "true":
		return 1, true
	case "false":
		return 0, true
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && !stage.Missing(number)
}

// answersBlank reports whether a blank in the column is a value, and so outside the policy for missing ones.
func (e encoder) answersBlank() bool { return e.Meaning != nil || e.Blank }

// appendFilled appends the values, with number in place of each missing one.
func appendFilled[T float32 | float64](dst []float64, values []T, number float64) []float64 {
	for _, v := range values {
		if stage.Missing(float64(v)) {
			dst = append(dst, number)
		} else {
			dst = append(dst, float64(v))
		}
	}
	return dst
}

// mostBlanks is the number of its columns that a row may lack, given that as a share.
func mostBlanks(share float64, columns int) int {
	const rounding = 1e-9 // 0.29 × 100 is a little under 29
	return int(float64(share*float64(columns)) + rounding)
}

// skipper finds the rows that get no features, for one goroutine.
type skipper struct {
	model   *model
	blanks  []int
	skipped []int
}

// rows returns those rows of a block of the model's inputs, in order. The result is valid until the next call.
func (s *skipper) rows(b stage.Block) []int {
	m := s.model
	s.skipped = s.skipped[:0]
	if m.Nulls != skipNulls && m.MaxBlank == 0 {
		return s.skipped
	}

	limit := len(m.Columns)
	if m.MaxBlank > 0 {
		limit = mostBlanks(m.MaxBlank, len(m.Columns))
	}
	s.blanks = slices.Grow(s.blanks[:0], b.Rows)[:b.Rows]
	clear(s.blanks)
	for j, e := range m.Columns {
		if e.Meaning != nil {
			continue
		}
		isRequired := m.Nulls == skipNulls && !e.Blank
		b.Columns[j].EachGap(b.Rows, func(i int) {
			s.blanks[i]++
			if isRequired || s.blanks[i] > limit {
				s.skipped = append(s.skipped, i)
			}
		})
	}
	slices.Sort(s.skipped)
	s.skipped = slices.Compact(s.skipped)
	return s.skipped
}
