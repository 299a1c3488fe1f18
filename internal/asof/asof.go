// Package asof reads the date from which ages count back, and the other times that a user types.
package asof

import (
	"time"

	"github.com/elmpipe/elmpipe/stages/stage"
)

// Resolve checks the value of --as-of, and returns it as YYYY-MM-DD. Today is the local date.
func Resolve(text string) (string, error) {
	if text == "today" {
		return time.Now().Format(time.DateOnly), nil
	}
	if _, ok := Seconds(text); !ok {
		return "", stage.Usagef("--as-of %q is not a date; give YYYY-MM-DD, or today", text)
	}
	return text, nil
}

// Seconds returns the start of a resolved date, in seconds since 1970.
func Seconds(date string) (float64, bool) {
	t, err := time.Parse(time.DateOnly, date)
	return float64(t.Unix()), err == nil
}

// ParseTime reads a date or a timestamp in ISO 8601. One without a zone is in UTC.
func ParseTime(text string) (time.Time, bool) {
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02T15:04:05", time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
