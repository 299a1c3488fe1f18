package stamp

import (
	"time"

	"github.com/apache/arrow/go/v17/arrow"
)

// Traits is a set of facts about a stamp. Those of a column are the union of its values'.
type Traits uint8

// The traits.
const (
	Unordered Traits = 1 << iota // the text does not say which is the month: day and month stand as in dmy
	Unsure                       // even the year could stand first, as in 24-01-15
	ShortYear                    // the year had two digits
	timed
	zoned
	local
	fine    // has digits below a microsecond
	distant // does not fit int64 nanoseconds
)

// Has reports whether t has all of the given traits.
func (t Traits) Has(all Traits) bool { return t&all == all }

func when(condition bool, t Traits) Traits {
	if condition {
		return t
	}
	return 0
}

// Type returns the type of a column with these traits. If there is none, it says what is wrong with the times.
func (t Traits) Type() (_ arrow.DataType, problem string) {
	switch {
	case t.Has(zoned | local):
		return arrow.BinaryTypes.String, "do not all have a zone"
	case t.Has(fine | distant):
		return arrow.BinaryTypes.String, "span too many years for nanoseconds"
	case !t.Has(timed):
		return arrow.FixedWidthTypes.Date32, ""
	}
	timestamp := &arrow.TimestampType{Unit: arrow.Microsecond}
	if t.Has(fine) {
		timestamp.Unit = arrow.Nanosecond
	}
	if t.Has(zoned) {
		timestamp.TimeZone = "UTC"
	}
	return timestamp, ""
}

// Ticks is what a column of the Type of the given traits stores for the stamp.
func (t *Stamp) Ticks(column Traits) int64 {
	const secondsPerDay = 24 * 60 * 60
	midnight := time.Date(t.Year, time.Month(t.Month), t.Day, 0, 0, 0, 0, time.UTC).Unix()
	switch {
	case !column.Has(timed):
		return midnight / secondsPerDay
	case column.Has(fine):
		return midnight*int64(time.Second) + t.clock.Nanoseconds()
	}
	return midnight*time.Second.Microseconds() + t.clock.Microseconds()
}
