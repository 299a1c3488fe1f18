package report

import (
	"context"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/rules"
	"github.com/elmpipe/elmpipe/stages/internal/findings"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// measurements are all that the page needs from the rows.
type measurements struct {
	counted  *crosstab.Counts
	nesting  nesting
	profiles *profile.Profile
	lineage  lineage
	evidence evidence
	// rules is nil if there is no column, or one cluster, or more than the page features.
	rules *rules.Set
	// features and embedded are the two maps. The second is nil if it would add nothing.
	features, embedded *geometry
	// curve and grid are what earlier stages found, or nil.
	curve []findings.CurvePoint
	grid  *findings.Grid
}

func (o *Options) measure(ctx context.Context, in *stage.Input) (m *measurements, err error) {
	m = &measurements{}
	m.counted, err = crosstab.CountFinest(in, in.Label)
	if err != nil {
		return nil, err
	}
	m.nesting = nesting{levels: m.counted.Levels(in), segments: in.Segments}
	m.nesting.ancestors, err = m.counted.Ancestors(in, m.nesting.levels)
	if err != nil {
		return nil, err
	}
	m.profiles, err = profile.Build(ctx, in, m.counted, profile.Options{Values: o.Value, Examples: o.Examples})
	if err != nil {
		return nil, err
	}
	if k := len(m.counted.Sizes); k > 1 && k <= maxFeatured && len(in.Originals) > 0 {
		m.rules, err = rules.Find(ctx, in, m.counted, 0)
		if err != nil {
			return nil, err
		}
	}
	m.lineage = newLineage(m.counted.Lineage(in))
	if err := m.lineage.countBlanks(in, m.counted, m.profiles); err != nil {
		return nil, err
	}
	m.features, err = measureGeometry(ctx, in, m.counted)
	if err != nil {
		return nil, err
	}
	m.evidence, err = o.measureEvidence(ctx, in, m.counted, m.features)
	if err != nil {
		return nil, err
	}
	m.curve, err = findings.Curve.Get(in.Findings)
	if err != nil {
		return nil, err
	}
	m.grid, err = findings.Map.Get(in.Findings)
	if err != nil {
		return nil, err
	}
	// A map of one or two features hides nothing, so it needs no second view.
	if m.features.isFlattened && m.topClusters() > 1 {
		m.embedded, err = embeddedGeometry(ctx, in, m.counted, m.topClusters())
	}
	if m.embedded != nil && m.nesting.ancestors != nil {
		m.embedded.method += " The finer levels were found later, in embeddings of their own."
	}
	return m, err
}

// topClusters is the number of clusters that the clusterer made, before any was subdivided.
func (m *measurements) topClusters() int {
	if m.nesting.ancestors == nil {
		return len(m.counted.Sizes)
	}
	names := map[string]bool{}
	for _, path := range m.nesting.ancestors {
		names[path[0]] = true
	}
	return len(names)
}
