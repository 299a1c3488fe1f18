package sequence

import (
	"slices"

	"github.com/elmpipe/elmpipe/stages/stage"
)

// skipper is a model whose result does not depend on the leading coordinates of its one input.
type skipper interface {
	SkippedCoordinates() int
}

// abridger is a model that can save work by writing zeros for up to that many leading coordinates of its one output.
type abridger interface {
	Abridged(skipped int) stage.Model
}

// Abridged returns a sequence that gives the same values for the outputs at the kept places, but does not compute
// the coordinates that no later link looks at. It is only for mapping rows.
func (s *Sequence) Abridged(kept []int) *Sequence {
	abridged := *s
	abridged.Links = slices.Clone(s.Links)
	place := 0
	for i, link := range s.Links {
		if model, ok := link.Model.(abridger); ok && !slices.Contains(kept, place) {
			abridged.Links[i].Model = model.Abridged(s.skippedByAll(place))
		}
		place += len(link.Model.Outputs())
	}
	return &abridged
}

// skippedByAll counts the leading coordinates of an output that none of its readers looks at.
func (s *Sequence) skippedByAll(place int) int {
	skipped := s.outputs[place].Width
	for link, sources := range s.sources {
		if !slices.Contains(sources, source{isMade: true, place: place}) {
			continue
		}
		reader, ok := s.Links[link].Model.(skipper)
		if !ok || len(sources) > 1 {
			return 0
		}
		skipped = min(skipped, reader.SkippedCoordinates())
	}
	return skipped
}
