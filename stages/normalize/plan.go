package normalize

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/elmpipe/elmpipe/internal/asof"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// treatments are the options with their patterns expanded. Each is keyed by a column's name.
type treatments struct {
	log, categorical, dates, ages, blankCategory, sharedScale map[string]bool
	periods, weights                                          map[string]float64
	fills                                                     map[string]string
	asOf                                                      string
	maxBlank                                                  float64
	// longitudeOf gives the longitude column that goes with each latitude column.
	longitudeOf map[string]string
	// geo says of both columns of every place which is the latitude, and which the longitude.
	geo map[string]string
}

// plan returns a model that says how each column is encoded, but has no scales or categories yet.
func (o *Options) plan(in *stage.Input) (*model, error) {
	t, err := o.expand(in)
	if err != nil {
		return nil, err
	}
	if o.Auto {
		if err := t.addAutomatic(in, o); err != nil {
			return nil, err
		}
	}

	m := &model{Nulls: cmp.Or(o.Nulls, fillNulls), MaxBlank: t.maxBlank}
	for _, f := range t.ordered(in.Features) {
		if err := t.check(f); err != nil {
			return nil, err
		}
		input := t.input(f)
		e, err := t.encoder(input)
		if err != nil {
			return nil, err
		}
		m.inputs = append(m.inputs, input)
		m.Columns = append(m.Columns, e)
	}
	return m, nil
}

// input returns the field by which the model reads a column.
func (t *treatments) input(f stage.Field) stage.Field {
	switch {
	case t.categorical[f.Name]:
		f.Folded = f.Kind == stage.Text // any other type has one spelling, in which case may matter
		f.Kind = stage.Text
		f.Width = 0
	case t.ages[f.Name]:
		f.Kind = stage.Age
		f.AsOf = t.asOf
	}
	return f
}

// encoder returns the unfitted encoder of one of the model's inputs.
func (t *treatments) encoder(f stage.Field) (e encoder, err error) {
	e = encoder{Weight: 1, Log: t.log[f.Name], Period: t.periods[f.Name], Geo: t.geo[f.Name], Blank: t.blankCategory[f.Name]}
	e.isShared = t.sharedScale[f.Name]
	if weight, ok := t.weights[f.Name]; ok {
		e.Weight = weight
	}
	if f.Kind != stage.Text {
		e.Scales = make([]scale, e.values(f))
	}
	if text, ok := t.fills[f.Name]; ok {
		e.Meaning, err = parseMeaning(f, text)
	}
	return e, err
}

// expand replaces the patterns in the options by the columns that they match.
func (o *Options) expand(in *stage.Input) (*treatments, error) {
	t := &treatments{maxBlank: o.MaxBlank}
	var err error
	t.asOf, err = o.resolveAsOf()
	if err != nil {
		return nil, err
	}
	for _, option := range []struct {
		name     string
		patterns []string
		named    *map[string]bool
	}{
		{"log", o.Log, &t.log}, {"categorical", o.Categorical, &t.categorical}, {"dates", o.Dates, &t.dates}, {"age", o.Age, &t.ages},
		{"blank-category", o.BlankCategory, &t.blankCategory}, {"shared-scale", o.SharedScale, &t.sharedScale},
	} {
		*option.named, err = expandNames(in, option.name, option.patterns)
		if err != nil {
			return nil, err
		}
	}
	t.periods, err = expandValues(in, "cyclic", o.Cyclic)
	if err != nil {
		return nil, err
	}
	t.weights, err = expandValues(in, "weights", o.Weights)
	if err != nil {
		return nil, err
	}
	t.fills, err = expandValues(in, "fill", o.Fill)
	if err != nil {
		return nil, err
	}
	err = t.addPlaces(in, o.Geo)
	return t, err
}

func (o *Options) resolveAsOf() (string, error) {
	switch {
	case len(o.Age) == 0 && o.AsOf == "":
		return "", nil
	case len(o.Age) == 0:
		return "", stage.UsageError("--as-of would have no effect; name the dates to count back from it with --age")
	case o.AsOf == "":
		return "", stage.UsageError("--age needs the date of these rows; give --as-of YYYY-MM-DD or --as-of today")
	}
	return asof.Resolve(o.AsOf)
}

// expandNames returns the features that the names or patterns stand for.
func expandNames(in *stage.Input, option string, patterns []string) (map[string]bool, error) {
	given := map[string]bool{}
	for _, pattern := range patterns {
		given[pattern] = true
	}
	return expandValues(in, option, given)
}

// expandValues expands an option that gives a value for each name or pattern. A value given for a
// column's own name wins over patterns. Two patterns that disagree about a column are an error.
func expandValues[T comparable](in *stage.Input, option string, given map[string]T) (map[string]T, error) {
	isFeature := map[string]bool{}
	for _, f := range in.Features {
		isFeature[f.Name] = true
	}
	values := map[string]T{}
	for _, pattern := range slices.Sorted(maps.Keys(given)) {
		names, err := in.Match(option, pattern)
		if err != nil {
			return nil, err
		}
		names = slices.DeleteFunc(names, func(name string) bool { return !isFeature[name] })
		if len(names) == 0 {
			return nil, stage.Usagef("--%s: %q is not among the features; add it with --columns, --categorical, --age or --dates", option, pattern)
		}
		for _, name := range names {
			value, isNamed := given[name]
			if !isNamed {
				value = given[pattern]
			}
			if earlier, isSet := values[name]; isSet && earlier != value {
				return nil, stage.Usagef("--%s: two patterns give column %q both %v and %v; give it a value by its own name", option, name, earlier, value)
			}
			values[name] = value
		}
	}
	return values, nil
}

// addPlaces reads the pairs of --geo.
func (t *treatments) addPlaces(in *stage.Input, patterns []string) error {
	if len(patterns)%2 != 0 {
		return stage.UsageError("--geo takes two columns for each place: give LAT,LON")
	}
	t.longitudeOf = map[string]string{}
	t.geo = map[string]string{}
	var columns []string
	for _, pattern := range patterns {
		names, err := in.Match("geo", pattern)
		switch {
		case err != nil:
			return err
		case len(names) > 1:
			// The table's order would not tell a latitude from a longitude.
			return stage.Usagef("--geo: %q matches %d columns, but each of LAT and LON must be one", pattern, len(names))
		case slices.Contains(columns, names[0]):
			return stage.Usagef("--geo names column %q twice", names[0])
		}
		columns = append(columns, names[0])
	}

	for pair := range slices.Chunk(columns, 2) {
		lat := pair[0]
		lon := pair[1]
		t.longitudeOf[lat] = lon
		t.geo[lat] = latitude
		t.geo[lon] = longitude
		if looksSwapped(lat, lon) {
			in.Cautionf("--geo takes the latitude first, but was given %q before %q", lat, lon)
		}
		if err := t.shareWeight(lat, lon); err != nil {
			return err
		}
	}
	return nil
}

// shareWeight lets a weight on either of a place's columns stand for the place.
func (t *treatments) shareWeight(lat, lon string) error {
	latWeight, latHasOne := t.weights[lat]
	lonWeight, lonHasOne := t.weights[lon]
	switch {
	case latHasOne && lonHasOne && latWeight != lonWeight:
		return stage.Usagef("--weights: %q and %q are one place, so they take one weight", lat, lon)
	case latHasOne:
		t.weights[lon] = latWeight
	case lonHasOne:
		t.weights[lat] = lonWeight
	}
	return nil
}

// ordered moves each longitude to just after its latitude.
func (t *treatments) ordered(features []stage.Field) []stage.Field {
	var ordered []stage.Field
	for _, f := range features {
		switch t.geo[f.Name] {
		case latitude:
			at := slices.IndexFunc(features, func(other stage.Field) bool { return other.Name == t.longitudeOf[f.Name] })
			ordered = append(ordered, f, features[at])
		case "":
			ordered = append(ordered, f)
		}
	}
	return ordered
}

// flags lists the flags that say how to treat a column.
func (t *treatments) flags(name string) []string {
	var flags []string
	for flag, applies := range map[string]bool{
		"--age":         t.ages[name],
		"--categorical": t.categorical[name],
		"--cyclic":      t.periods[name] != 0,
		"--dates":       t.dates[name],
		"--geo":         t.geo[name] != "",
		"--log":         t.log[name] && !t.ages[name], // an age is a number, and may be logged
	} {
		if applies {
			flags = append(flags, flag)
		}
	}
	slices.Sort(flags)
	return flags
}

// check refuses a column that has two treatments, or one that does not suit its kind.
func (t *treatments) check(f stage.Field) error {
	flags := t.flags(f.Name)
	needsScalar := t.periods[f.Name] != 0 || t.geo[f.Name] != ""
	needsDate := t.dates[f.Name] || t.ages[f.Name]
	_, isFilled := t.fills[f.Name]
	switch {
	case len(flags) > 1:
		return stage.Usagef("column %q cannot be both %s and %s", f.Name, flags[0], flags[1])
	case t.blankCategory[f.Name] && !t.categorical[f.Name]:
		return stage.Usagef("--blank-category: column %q is not categorical; add it to --categorical, or say what a blank means with --fill", f.Name)
	case t.blankCategory[f.Name] && isFilled:
		return stage.Usagef("column %q cannot be in both --blank-category and --fill", f.Name)
	case t.sharedScale[f.Name] && t.input(f).Kind != stage.Vector:
		return stage.Usagef("--shared-scale: column %q is not scaled as a list of numbers", f.Name)
	case needsDate && f.Kind == stage.Text:
		return fmt.Errorf("%s: column %q is text, not a date; cast it or, in CSV, settle its spelling with --date-order", flags[0], f.Name)
	case needsDate && f.Kind != stage.Time:
		return fmt.Errorf("%s: column %q is not a date or timestamp; a number or a duration needs no flag, and a time of day must be cast to one", flags[0], f.Name)
	case needsDate:
	case t.periods[f.Name] != 0 && f.Kind == stage.Time:
		return fmt.Errorf("--cyclic: column %q is a date or timestamp, not a number; extract its hour, weekday or month first", f.Name)
	case t.log[f.Name] && !f.Kind.Numeric(), needsScalar && !isScalar(f):
		return fmt.Errorf("%s: column %q is of kind %s, not a number", flags[0], f.Name, f.Kind)
	}
	return nil
}

func isScalar(f stage.Field) bool {
	return f.Kind == stage.Number || f.Kind == stage.Integer || f.Kind == stage.Duration
}
