// Package report is the stage that explains a clustering on one HTML page.
//
// It follows a clusterer, and returns the page as its summary's Document, in place of its input. The
// page needs no network and no script. It opens with a verdict on whether the clusters are separate groups.
// Then come each cluster's size, value, profile and rules, maps of the rows and silhouettes and, where they apply, the tree
// of subclusters, the choice of k, the self-organising map and a table of the clusters against the label. An account of the method closes it.
// The maps and the silhouettes are of a sample, by default of up to 10,000 rows.
package report

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"math"

	"github.com/elmpipe/elmpipe/internal/remedy"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
	"github.com/elmpipe/elmpipe/stages/stage"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle template.CSS
)

const (
	// dash stands for a figure that is unknown.
	dash = "–"
	// nameWidth is the most that the page shows of a name where it has little room, as on an axis.
	nameWidth = 48
)

// Options configure report. The engine's choice of columns says which ones are profiled, and its label
// adds the table of clusters against classes.
type Options struct {
	// Title heads the page. The default gives the numbers of clusters and rows.
	Title string
	// Stability refits the stream's chain on subsamples, and shows how well each cluster comes back.
	Stability bool
	// Value names the columns whose totals are shared out among the clusters. By default they are the evident amounts.
	Value []string
	// Examples names a column by whose text each cluster's most typical rows are shown.
	Examples string
}

// About implements stage.Stage.
func (*Options) About() stage.About {
	return stage.About{
		Name:    "report",
		Summary: "explain the clusters on one HTML page, with plots",
		Details: "Writes a self-contained page in place of its input: a verdict on whether the clusters are separate groups, their sizes, " +
			"shares of totals, profiles, rules and silhouettes, maps of the rows, an account of the method and, where they apply, " +
			"the tree of subclusters, the choice of k, the SOM's U-matrix and the clusters against the label. " +
			"--columns and --exclude choose the columns to profile. It buffers the whole input.",
		Example: "elmpipe report --stability -o report.html < labelled.arrows",
	}
}

// Declare implements stage.Declarer.
func (o *Options) Declare() stage.Declaration {
	return stage.Declaration{
		Features: stage.ScaledFeatures, Originals: true, Sources: true, Unembedded: true, FitsSubsets: o.Stability, Writes: stage.WritesDocument,
	}
}

// Params implements stage.Stage.
func (o *Options) Params() []stage.Param {
	return []stage.Param{
		{Name: "title", Value: &o.Title, Help: "head the page with `TEXT` (default: the numbers of clusters and rows)"},
		{Name: "stability", Value: &o.Stability, Help: "refit the stages before this one on subsamples, and show how well each cluster repeats"},
		profile.ValueParam(&o.Value),
		profile.ExamplesParam(&o.Examples),
	}
}

// Summarize implements stage.Summarizer.
func (o *Options) Summarize(ctx context.Context, in *stage.Input) (*stage.Summary, error) {
	const titleWidth = 200
	measured, err := o.measure(ctx, in)
	if err != nil {
		return nil, err
	}
	p := newPage(in, measured)
	p.Title = profile.Readable(o.Title, titleWidth)
	document, err := render(p)
	return &stage.Summary{Document: document}, err
}

// render fills in the template. It parses it on each call, and not when the program starts, so that
// other commands do not pay for that.
func render(p *page) ([]byte, error) {
	t, err := template.New("page").Funcs(template.FuncMap{
		"style":   func() template.CSS { return pageStyle },
		"count":   profile.Count,
		"digits":  profile.Digits,
		"percent": profile.Percent,
		"rate":    rateText,
		"score":   scoreText,
		"known":   func(v float64) bool { return !math.IsNaN(v) },
		"name":    readable,
		"excerpt": profile.Excerpt,
		"remedy":  remedy.Text,
		"width":   func(share float64) float64 { return math.Round(share*1000) / 10 },
	}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, p)
	return out.Bytes(), err
}

// scoreText writes a separation, a stability or a silhouette.
func scoreText(v float64) string {
	if math.IsNaN(v) {
		return dash
	}
	return fmt.Sprintf("%.2f", math.Round(v*100)/100+0) // adding 0 turns -0 into 0
}

// readable is a user's name for a cluster or a level, as the page shows it.
func readable(name string) string { return profile.Shorten(name, nameWidth) }
