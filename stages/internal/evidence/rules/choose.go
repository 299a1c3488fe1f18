package rules

import (
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/stage"
)

var usableKinds = []stage.Kind{stage.Number, stage.Integer, stage.Boolean, stage.Time, stage.Text}

// chooseFields returns the columns that rules may use. Unless the user named them, they are those that the
// clusters were made from or, if none of those will serve, all the others.
func chooseFields(in *stage.Input, counted *crosstab.Counts) []stage.Field {
	origins := map[string]bool{}
	for _, step := range counted.Lineage(in) {
		for _, f := range step.Inputs {
			origins[f.Name] = origins[f.Name] || f.Role == ""
		}
	}
	var usable, preferred []stage.Field
	for _, f := range in.Originals {
		isLabel := in.Label != nil && f.Name == in.Label.Name
		if f.Name == counted.Stored.Name || isLabel && !in.OriginalsAreNamed {
			continue
		}
		if reason := reasonToSkip(in, f); reason != "" {
			if in.OriginalsAreNamed || origins[f.Name] {
				in.Notef("the rules leave out column %q: %s", f.Name, reason)
			}
			continue
		}
		usable = append(usable, f)
		if origins[f.Name] {
			preferred = append(preferred, f)
		}
	}
	if in.OriginalsAreNamed || len(preferred) == 0 {
		return usable
	}
	return preferred
}

func reasonToSkip(in *stage.Input, f stage.Field) string {
	switch {
	case in.Identifiers[f.Name]:
		return "it looks like an identifier; --columns overrides"
	case !slices.Contains(usableKinds, f.Kind):
		return "it holds neither single numbers, dates nor categories"
	case !isPortableName(f.Name):
		return "databases would read its name in different ways; rename it"
	}
	return ""
}
