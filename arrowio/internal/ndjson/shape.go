package ndjson

import (
	"fmt"
	"slices"

	"github.com/elmpipe/elmpipe/arrowio/internal/digits"
	"github.com/elmpipe/elmpipe/arrowio/internal/stamp"
)

// kind is what one value looks like. Kinds are bits, so that a kind can also be a set of them.
type kind uint16

const (
	integer     kind = 1 << iota
	hugeInteger      // beyond int64
	fraction
	rounded   // beside one of those, if a float64 would change it
	nonFinite // "NaN" or "Infinity" in quotes, as Spark writes them
	boolean
	date // or time
	word
	list
	object

	numbers = integer | hugeInteger | fraction | rounded | nonFinite
	texts   = nonFinite | date | word
)

// place is a line. Its file is empty unless the table has several.
type place struct {
	file string
	line int
}

func (p place) String() string {
	if p.file == "" {
		return fmt.Sprintf("line %d", p.line)
	}
	return fmt.Sprintf("%q: line %d", p.file, p.line)
}

// sample is the first value of its kind, as JSON.
type sample struct {
	place
	kind kind
	text string
}

// sampleLength is how many characters of a sample a message shows.
const sampleLength = 40

func (s sample) shown() string { return fmt.Sprintf("%.*s", sampleLength, s.text) }

// shape sums up the values that stand under one key, or in one key's lists. The shapes of successive chunks merge.
type shape struct {
	// seen is the set of their kinds.
	seen  kind
	dates stamp.Traits
	// isMap means that the objects serve as maps, so their keys are not recorded.
	isMap      bool
	keptAsText bool
	// values counts them, with the nulls that are written out, and room measures those that are numbers.
	values int64
	room   digits.Room
	// Within a chunk, these are the key as it was first written, and the number of the latest object that had it.
	quotedKey  string
	lastObject int64
	// samples are in the order of the input.
	samples []sample
	// item is the shape of the items of those values that are lists.
	item *shape
	// keys and members describe those that are objects, and positions finds a key among them.
	keys      []string
	members   []*shape
	positions map[string]int
}

func (s *shape) addSample(first sample) {
	s.seen |= first.kind
	s.samples = append(s.samples, first)
}

func (s *shape) addMember(key string) *shape {
	if s.positions == nil {
		s.positions = map[string]int{}
	}
	member := &shape{}
	s.positions[key] = len(s.members)
	s.keys = append(s.keys, key)
	s.members = append(s.members, member)
	return member
}

// merge adds the shape of the chunk that follows the given line, and counts the keys that are new at any depth.
func (s *shape) merge(later *shape, after place) (newKeys int64) {
	for _, first := range later.samples {
		if s.seen&first.kind != first.kind {
			first.place = place{after.file, after.line + first.line}
			s.addSample(first)
		}
	}
	s.values += later.values
	s.room.Merge(later.room)
	s.dates |= later.dates
	if later.item != nil {
		if s.item == nil {
			s.item = &shape{}
		}
		newKeys += s.item.merge(later.item, after)
	}
	if s.isMap {
		return newKeys
	}
	for i, key := range later.keys {
		position, known := s.positions[key]
		if !known {
			position = len(s.members)
			s.addMember(key)
			newKeys++
		}
		newKeys += s.members[position].merge(later.members[i], after)
	}
	return newKeys
}

// first returns the earliest value of any of the kinds, one of which must have been seen.
func (s *shape) first(kinds kind) sample {
	return s.samples[slices.IndexFunc(s.samples, func(x sample) bool { return x.kind&kinds != 0 })]
}
