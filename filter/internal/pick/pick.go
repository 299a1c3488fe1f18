// Package pick chooses the columns that a stage works on.
package pick

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// sampleRows are enough to tell a counter from a measurement with a similar range, which repeats a value.
	sampleRows = 10_000
	// The sample of a wide table is cut to sampleCells, but not below fewestSampleRows.
	sampleCells      = 2_000_000
	fewestSampleRows = 200
)

// Request is a table and what the user said about its columns.
type Request struct {
	Data   stage.Data
	Fields []stage.Field

	// Columns and Exclude are names of columns, with any patterns expanded.
	Columns, Exclude []string
	// Added are columns of any kind that the stage's own options name.
	Added []stage.Field
	// ByKind means that the stage treats each column by its kind. Text with few values is then a feature, the
	// Partitions are not, and Columns may name any text or date.
	ByKind bool

	Label       string
	RowWeight   string
	PandasIndex []string
	Partitions  []string
	// Measurements are never taken for identifiers.
	Measurements []string
	// Fractional names columns known to hold a fraction, which saves a pass over them.
	Fractional map[string]bool
	// Vectors are the roles to look for, in order, before turning to the user's columns.
	Vectors []string
}

// Choice is the features, and how they came about.
type Choice struct {
	Features []stage.Field
	// Named means that the user named them.
	Named bool
	// LeftOut lists the columns that the automatic choice passed over, with the reasons.
	LeftOut string
	// Partitions names those of them that are numeric, and came from partition folders.
	Partitions []string
}

// The reasons for leaving a column out, in the order of the note.
const (
	asIdentifier   = "identifier; --columns overrides"
	asText         = "text; see normalize --categorical"
	asVariedText   = "text with many values; --categorical overrides"
	asConstantText = "text with one value or none"
	asDate         = "date; normalize --age takes its age, and --dates the date itself"
	asPartition    = "partition folder; --columns or --categorical overrides"
	asOther        = "not numeric"
	asIndex        = "row index"
	asOutput       = "elmpipe output"
	asLabel        = "label"
	asRowWeight    = "row weight"
	asExcluded     = "excluded"
)

var reasons = []string{asIdentifier, asText, asVariedText, asConstantText, asDate, asPartition, asOther, asIndex, asOutput, asLabel, asRowWeight, asExcluded}

// Evident returns the features if the columns alone decide them: the user has named them, or there is a vector to
// take. Otherwise it returns nil, and Automatic must look at the rows. It needs no Data.
func (r Request) Evident() (*Choice, error) {
	if len(r.Columns) > 0 {
		named, err := r.named()
		if err != nil {
			return nil, err
		}
		features, err := r.withAdded(named)
		return &Choice{Features: features, Named: true}, err
	}
	for _, role := range r.Vectors {
		if f, ok := Latest(r.Fields, role); ok && !slices.Contains(r.Exclude, f.Name) {
			return r.vector(f)
		}
	}
	return nil, nil
}

// Originals chooses the columns to profile.
func (r Request) Originals() ([]stage.Field, error) {
	if len(r.Columns) > 0 {
		return r.named()
	}
	return slices.DeleteFunc(slices.Clone(r.Fields), func(f stage.Field) bool {
		return f.Role != "" || r.isIndex(f) || r.isRowWeight(f) || slices.Contains(r.Exclude, f.Name)
	}), nil
}

func (r Request) named() ([]stage.Field, error) {
	fields, err := NewIndex(r.Fields).Named("columns", r.Columns...)
	return Distinct(slices.DeleteFunc(fields, func(f stage.Field) bool { return slices.Contains(r.Exclude, f.Name) })), err
}

// Distinct keeps the first field of each name, in place.
func Distinct(fields []stage.Field) []stage.Field {
	seen := map[string]bool{}
	return slices.DeleteFunc(fields, func(f stage.Field) bool {
		repeated := seen[f.Name]
		seen[f.Name] = true
		return repeated
	})
}

// withAdded joins the added columns to the chosen ones, and returns an error too unless each can be a feature.
func (r Request) withAdded(chosen []stage.Field) ([]stage.Field, error) {
	features := Distinct(slices.Concat(chosen, r.Added))
	for _, f := range features {
		switch {
		case r.isLabel(f):
			return features, stage.Usagef("column %q is the label, so it cannot be a feature", f.Name)
		case r.isRowWeight(f):
			return features, stage.Usagef("column %q is the row weight, so it cannot be a feature", f.Name)
		case slices.Contains(r.Exclude, f.Name):
			return features, stage.Usagef("column %q is both asked for and excluded", f.Name)
		case r.ByKind && (f.Kind == stage.Text || f.Kind == stage.Time):
		case !f.Kind.Numeric() && !r.isAdded(f):
			return features, stage.Usagef("column %q cannot be a feature as it is (%s)", f.Name, r.reasonToSkip(f))
		}
	}
	return features, nil
}

func (r Request) vector(f stage.Field) (*Choice, error) {
	for _, other := range r.Fields {
		if other.Role == "" && slices.Contains(r.Exclude, other.Name) {
			return nil, stage.Usagef("--exclude %q would change nothing, as the features here are the vector column %q; exclude it in the first stage", other.Name, f.Name)
		}
	}
	features, err := r.withAdded([]stage.Field{f})
	return &Choice{Features: features}, err
}

// Automatic chooses the features among the user's columns. There may be none.
func (r Request) Automatic() (*Choice, error) {
	var refusedText map[string]string
	if r.ByKind {
		found, refused, err := r.categories()
		if err != nil {
			return nil, err
		}
		// From here on the choice is the one that naming those columns in flags would give.
		r.Added = slices.Concat(r.Added, found)
		refusedText = refused
	}
	identifiers, err := r.Identifiers()
	if err != nil {
		return nil, err
	}
	var chosen []stage.Field
	skipped := map[string][]stage.Field{}
	for _, f := range r.Fields {
		reason := cmp.Or(refusedText[f.Name], r.reasonToSkip(f))
		if identifiers[f.Name] {
			reason = asIdentifier
		}
		if reason == "" || r.isAdded(f) {
			chosen = append(chosen, f)
		} else {
			skipped[reason] = append(skipped[reason], f)
		}
	}
	features, err := r.withAdded(chosen)
	var groups []string
	for _, reason := range reasons {
		if fields := skipped[reason]; fields != nil {
			groups = append(groups, fmt.Sprintf("%s (%s)", listAll(fields), reason))
		}
	}
	partitions := slices.DeleteFunc(skipped[asPartition], func(f stage.Field) bool { return !f.Kind.Numeric() })
	return &Choice{Features: features, LeftOut: strings.Join(groups, ", "), Partitions: Names(partitions)}, err
}

// Identifiers names the numeric columns that are evident identifiers.
func (r Request) Identifiers() (map[string]bool, error) {
	var scalars []stage.Field
	candidates := len(r.Added)
	for _, f := range r.Fields {
		if r.reasonToSkip(f) == "" && !r.isAdded(f) {
			candidates++
			if f.Kind == stage.Integer || f.Kind == stage.Number && !r.Fractional[f.Name] {
				scalars = append(scalars, f)
			}
		}
	}
	if len(scalars) == 0 {
		return nil, nil
	}
	sample, err := r.sample(scalars)
	if err != nil {
		return nil, err
	}
	found := map[string]bool{}
	for j, f := range scalars {
		if !slices.Contains(r.Measurements, f.Name) && isIdentifier(f, sample.Columns[j].Float64, r.Data.Rows(), candidates > 1) {
			found[f.Name] = true
		}
	}
	return found, nil
}

// sample draws the same rows whichever fields are asked for, so that naming one column in a flag does
// not change the verdict on another.
func (r Request) sample(fields []stage.Field) (stage.Block, error) {
	rows := min(sampleRows, max(fewestSampleRows, sampleCells/len(r.Fields)))
	block, _, err := r.Data.Sample(fields, rows)
	return block, err
}

func (r Request) reasonToSkip(f stage.Field) string {
	switch {
	case r.isLabel(f):
		return asLabel
	case r.isRowWeight(f):
		return asRowWeight
	case slices.Contains(r.Exclude, f.Name):
		return asExcluded
	case f.Kind == stage.Time:
		return asDate
	case r.ByKind && slices.Contains(r.Partitions, f.Name):
		return asPartition
	case f.Kind == stage.Text:
		return asText
	case !f.Kind.Numeric():
		return asOther
	case f.Role != "":
		return asOutput
	case r.isIndex(f):
		return asIndex
	}
	return ""
}

func (r Request) isLabel(f stage.Field) bool { return r.Label != "" && f.Name == r.Label }

func (r Request) isRowWeight(f stage.Field) bool { return r.RowWeight != "" && f.Name == r.RowWeight }

func (r Request) isAdded(f stage.Field) bool {
	return slices.ContainsFunc(r.Added, func(added stage.Field) bool { return added.Name == f.Name })
}

func (r Request) isIndex(f stage.Field) bool {
	return slices.Contains(r.PandasIndex, f.Name) || strings.HasPrefix(f.Name, "__index_level_")
}
