package stamp

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestParseAgreesWithTheStandardLibrary(t *testing.T) {
	layouts := []string{
		time.DateOnly, time.DateTime, time.RFC3339Nano, "2006-01-02T15:04:05.000-0700", "2006/1/2 15:04",
		"02.01.2006", "2/1/2006 3:04:05 PM", "2-Jan-2006", "January 2, 2006, 3:04pm -07:00",
	}
	rapid.Check(t, func(t *rapid.T) {
		zone := time.FixedZone("", 15*60*rapid.IntRange(-48, 48).Draw(t, "quarter hours"))
		instant := time.Unix(0, rapid.Int64().Draw(t, "nanoseconds")).In(zone)
		for _, layout := range layouts {
			text := instant.Format(layout)
			want, _ := time.Parse(layout, text)
			var s Stamp
			ok := s.Parse(text)
			s.Settle(false, UsualFirstYear)
			if got := s.Ticks(timed | fine); !ok || got != want.UnixNano() {
				t.Fatalf("%q is %v (%v), want %v", text, time.Unix(0, got), ok, want)
			}
		}
	})
}
