package profile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// ExamplesPerCluster is the most texts that a cluster's Examples hold.
	ExamplesPerCluster = 3
	// Vectors of directionDims numbers or more are compared by direction. In so many dimensions the rows
	// nearest to any mean are just the shortest vectors, such as those of nearly empty documents.
	directionDims = 32
	// frameRows are enough to fit the units of a feature space.
	frameRows = 1000
	// maxCentreValues bounds the clusters times the dimensions.
	maxCentreValues = 16 << 20
)

// ExamplesParam is the option that names the column for Options.Examples.
func ExamplesParam(column *string) stage.Param {
	return stage.Param{Name: "examples", Value: column, Help: "show each cluster's most typical rows by their text in `COLUMN`, as suits vectors"}
}

// LacksExamples reports whether examples were not asked for, though the rows have a vector too wide to be explained.
func (p *Profile) LacksExamples() bool {
	isWide := func(c Column) bool { return isWideVector(c.Field) }
	isText := func(c Column) bool { return c.Kind == stage.Text }
	return p.ExamplesOf == "" && slices.ContainsFunc(p.Columns, isWide) && slices.ContainsFunc(p.Columns, isText)
}

// isWideVector reports whether a column is the user's own, and is such as the embedding of a text.
func isWideVector(f stage.Field) bool {
	return f.Kind == stage.Vector && f.Role == "" && f.Width >= directionDims
}

// Excerpt is the start of an example, on one line and safe to print.
func Excerpt(text string) string {
	const width = 200
	return Readable(strings.Join(strings.Fields(text), " "), width)
}

// example is a row's text, and its squared distance from its cluster's mean.
type example struct {
	text     string
	distance float64
}

// nearest holds the examples with the smallest distances, nearest first. Copies of a row count once.
type nearest []example

// admits reports whether a row at that distance could be among them. On a tie the earlier row stays.
func (n nearest) admits(distance float64) bool {
	return len(n) < ExamplesPerCluster || distance < n[len(n)-1].distance
}

func (n nearest) with(e example) nearest {
	if slices.Contains(n, e) {
		return n
	}
	n = append(n, e)
	slices.SortStableFunc(n, func(a, b example) int { return cmp.Compare(a.distance, b.distance) })
	return n[:min(len(n), ExamplesPerCluster)]
}

// findExamples gives each cluster the texts of its rows that are nearest to its mean. It takes two passes,
// and holds only the means and the best rows so far.
func (b *builder) findExamples(pattern string) error {
	names, err := b.in.Match("examples", pattern)
	if err != nil {
		return err
	}
	if len(names) > 1 {
		return stage.Usagef("--examples: %q matches %d columns; name one", pattern, len(names))
	}
	if fieldNamed(b.in, names[0]).Kind == stage.Vector {
		return stage.Usagef("--examples: column %q is a vector; name the text to show for each row, such as its title", names[0])
	}
	space, err := b.exampleSpace()
	if err != nil {
		return fmt.Errorf("--examples: %w", err)
	}
	means, _, err := b.counts.Centroids(b.in, space)
	if err != nil {
		return err
	}
	found, err := b.nearestTexts(space, means, stage.Field{Name: names[0], Kind: stage.Text})
	if err != nil {
		return err
	}

	b.ExamplesOf = Shorten(names[0], TitleWidth)
	for c, examples := range found {
		for _, e := range examples {
			b.Clusters[c].Examples = append(b.Clusters[c].Examples, e.text)
		}
	}
	return nil
}

// exampleSpace is that of the features before any embedding, in which a cluster's rows may all lie at one point.
func (b *builder) exampleSpace() (*featurespace.Space, error) {
	measured := *b.in
	measured.Features = b.in.Unembedded
	// If the clusterer read some of the user's own columns, the others have no say.
	read := b.in.Sources(b.counts.Column.Name)
	if len(read) > 0 && !slices.ContainsFunc(read, func(f stage.Field) bool { return f.Role != "" || !f.Kind.Numeric() }) {
		measured.Features = read
	}

	dims := featurespace.Width(measured.Features)
	switch k := len(b.Clusters); {
	case dims == 0:
		return nil, errors.New("the input has no numeric column by which to tell typical rows; keep the columns that were clustered")
	case k*dims > maxCentreValues:
		return nil, fmt.Errorf("%d clusters times %d features is above the limit of %d", k, dims, maxCentreValues)
	}
	mode := featurespace.Distances
	if b.hasWideVector(measured.Features) {
		mode = featurespace.Directions
	}
	sample, err := featurespace.Fit(&measured, featurespace.SampleSize(&measured, frameRows), mode)
	if err != nil {
		return nil, err
	}
	return sample.Space, nil
}

// hasWideVector reports whether the features hold such a column, or normalize made them of one.
func (b *builder) hasWideVector(features []stage.Field) bool {
	isMadeOfOne := func(step stage.Step) bool {
		return slices.ContainsFunc(step.Outputs, hasName(features[0].Name)) && slices.ContainsFunc(step.Inputs, isWideVector)
	}
	return slices.ContainsFunc(features, isWideVector) || slices.ContainsFunc(b.in.History, isMadeOfOne)
}

// nearestTexts passes over the rows whose text is blank, or that lack a feature.
func (b *builder) nearestTexts(space *featurespace.Space, means [][]float64, text stage.Field) ([]nearest, error) {
	found := make([]nearest, len(b.Clusters))
	fields := append(slices.Clone(space.Inputs()), text)
	err := b.scan(fields, func() groupVisitor {
		reader := space.NewReader()
		return func(block stage.Block, groups []group) func() {
			texts := block.Columns[len(fields)-1]
			block.Columns = block.Columns[:len(fields)-1]
			points, missing := reader.Read(block)
			parts := make([]nearest, len(groups))
			for i, g := range groups {
				for _, row := range g.rows {
					code := texts.Codes[row]
					_, isMissing := slices.BinarySearch(missing, int(row))
					distance := crosstab.SquaredDistance(points.Row(int(row)), means[g.cluster])
					if code >= 0 && !isMissing && parts[i].admits(distance) && strings.TrimSpace(texts.Names[code]) != "" {
						parts[i] = parts[i].with(example{texts.Names[code], distance})
					}
				}
			}
			return func() {
				for i, g := range groups {
					for _, e := range parts[i] {
						e.text = strings.Clone(e.text) // the block's memory is reused
						found[g.cluster] = found[g.cluster].with(e)
					}
				}
			}
		}
	})
	return found, err
}
