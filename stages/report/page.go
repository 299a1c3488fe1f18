package report

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/rules"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// maxFeatured is how many of the largest clusters get a colour, a label and a card. The rest appear
	// only in the table of typical values.
	maxFeatured = 30
	// traitsPerCard is the most columns that a cluster's card lists.
	traitsPerCard = 4
)

// page is all that the template shows. A part that does not apply is nil.
type page struct {
	*profile.Profile
	// Title is the user's, or empty.
	Title    string
	Verdict  verdict
	Outcome  *outcome
	K        int64
	Featured []*cluster
	// Others counts the clusters that are not featured, and OtherShare their rows.
	Others     int64
	OtherShare float64
	Tree       []*branch
	Worths     []worth
	Rules      *rules.Set
	Method     method

	Scatter, Embedded, Silhouettes, Curve, UMatrix, Units *figure
	Comparison                                            *table
	Confusion                                             *confusion
	// MeanSilhouette is over the sampled rows.
	MeanSilhouette float64
	Notes          []string

	// all holds every cluster, in the crosstab's order.
	all []*cluster
}

// cluster is a profile, and how it is drawn.
type cluster struct {
	profile.Cluster
	Ink ink
	// Bar is the size as a share of the largest cluster's.
	Bar    float64
	Traits []profile.Distinction
	Rules  []rules.Rule
	// Separation and Stability are NaN if they are unknown.
	Separation, Stability float64
	Standing              standing
	// Rate is that of the page's Outcome.
	Rate float64
	// silhouettes are those of its sampled rows, in rising order.
	silhouettes []float64
}

func newPage(in *stage.Input, m *measurements) *page {
	p := &page{Profile: m.profiles, K: int64(len(m.profiles.Clusters))}
	p.addClusters(slices.Max(m.counted.Sizes), m.evidence)
	p.Verdict = p.verdict(m.evidence, m.features)
	p.Outcome = p.outcome()
	p.Tree = p.tree(m.nesting)
	for _, value := range p.Values {
		p.Worths = append(p.Worths, p.worth(value))
	}
	p.Rules = m.rules
	if m.rules != nil {
		for _, c := range m.rules.Clusters {
			p.all[c.Index].Rules = c.Rules
		}
	}
	p.Method = p.method(m.lineage, in.Rows())
	p.Notes = append(p.Notes, m.profiles.Caveats...)

	p.addMaps(m.features, m.embedded)
	if m.features.silhouettes != nil {
		p.addSilhouettes(m.features)
	}

	p.Comparison = p.comparison()
	if in.Label != nil {
		p.Confusion = p.confusion(in.Label.Name, m.counted)
	}
	p.Curve = curveFigure(m.curve, m.topClusters())
	p.UMatrix, p.Units = p.gridFigures(m.grid)
	return p
}

// addClusters wraps every cluster for drawing, and picks the featured ones. largest is the size of
// the largest.
func (p *page) addClusters(largest int64, e evidence) {
	p.all = make([]*cluster, len(p.Clusters))
	for _, c := range p.Clusters {
		drawn := &cluster{Cluster: c, Ink: backgroundInk, Bar: float64(c.Rows) / float64(largest)}
		drawn.Separation, drawn.Stability = e.of(c.Index)
		drawn.Standing = standingOf(drawn.Separation, drawn.Stability)
		p.all[c.Index] = drawn
	}

	p.OtherShare = 1
	for _, c := range p.Largest(maxFeatured) {
		p.all[c.Index].Traits = c.Distinctive(traitsPerCard)
		p.Featured = append(p.Featured, p.all[c.Index])
		p.OtherShare -= c.Share
	}
	p.Others = p.K - int64(len(p.Featured))
}

// addMaps colours the clusters, and draws them. embedded may be nil.
func (p *page) addMaps(features, embedded *geometry) {
	chooseInks(p.Featured, features.centres(len(p.all)))
	if features.absentReason != "" {
		p.Notes = append(p.Notes, "there is no map and no silhouette: "+features.absentReason)
		return
	}
	if features.isEmbedding && embedded == nil {
		features.method += " These features are an embedding, which flatters the clusters."
	}
	// An embedding is drawn once, under its own heading.
	if !features.isEmbedding || embedded == nil {
		p.Scatter = p.scatter(features)
	}
	if embedded != nil {
		p.Embedded = p.scatter(embedded)
	}
}

func (p *page) addSilhouettes(g *geometry) {
	for i, value := range g.silhouettes {
		c := p.all[g.clusters[i]]
		c.silhouettes = append(c.silhouettes, value)
	}
	for _, c := range p.all {
		slices.Sort(c.silhouettes)
	}
	p.MeanSilhouette = stat.Mean(g.silhouettes, nil)
	p.Silhouettes = p.silhouetteFigure(g)
}
