package filter

import (
	"slices"

	"github.com/elmpipe/elmpipe/filter/internal/chain"
	"github.com/elmpipe/elmpipe/internal/asof"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// latestAge returns the last of the inputs that a chain reads as an age.
func latestAge(c *chain.Chain) (stage.Field, bool) {
	for _, step := range slices.Backward(c.Steps) {
		for _, f := range slices.Backward(step.Inputs) {
			if f.Kind == stage.Age {
				return f, true
			}
		}
	}
	return stage.Field{}, false
}

// resolveAsOf checks the user's date, which may be empty, against the model.
func (m *Model) resolveAsOf(given string) (string, error) {
	if given == "" {
		return "", nil
	}
	if _, hasAge := latestAge(m.chain); !hasAge {
		return "", stage.UsageError("--as-of would have no effect, as the model was not fitted with normalize --age; leave it out")
	}
	return asof.Resolve(given)
}

// asOf returns the model with its ages counted back from the user's date, which a model with ages requires.
// The fit's own date would make every later row seem recent.
func (m *Model) asOf(given string) (*Model, error) {
	date, err := m.resolveAsOf(given)
	if err != nil {
		return nil, err
	}
	age, hasAge := latestAge(m.chain)
	if !hasAge {
		return m, nil
	}
	if date == "" {
		return nil, stage.Usagef("the model reads %q as an age, so it needs the date of these rows; give --as-of YYYY-MM-DD or --as-of today (the fit's was %s)",
			age.Name, age.AsOf)
	}
	return m.withFields(func(f *stage.Field) {
		if f.Kind == stage.Age {
			f.AsOf = date
		}
	}), nil
}

// asOfStream returns an older model with its ages counted back from the date that the stream's own are.
func (m *Model) asOfStream(stream *chain.Chain) (*Model, error) {
	age, hasAge := latestAge(m.chain)
	if !hasAge {
		return m, nil
	}
	current, isDated := latestAge(stream)
	if !isDated {
		return nil, stage.Usagef("that model reads %q as an age, so it needs the date of these rows; give normalize --age and --as-of", age.Name)
	}
	return m.asOf(current.AsOf)
}
