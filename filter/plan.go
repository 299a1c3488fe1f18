package filter

import (
	"cmp"
	"slices"

	"github.com/elmpipe/elmpipe/filter/internal/chain"
	"github.com/elmpipe/elmpipe/filter/internal/pick"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// layout is what is known of a table apart from its rows.
type layout struct {
	fields []stage.Field
	chain  *chain.Chain
	// roles are those of every stage that the run knows.
	roles []stage.Role
	// marked is a request that has only what the table's metadata says of its columns.
	marked pick.Request
}

// plan is all that is decided about a step before it sees a row. Loading, fitting and emitting only follow it.
type plan struct {
	Step
	log      reporter
	declared stage.Declaration
	fits     bool

	// label and weight are nil if the step has none.
	label, weight *stage.Field
	// originals are the columns to profile, and profiled is the request that chose them.
	originals []stage.Field
	profiled  pick.Request
	// features is nil if only the rows can tell which of the user's columns are features. request then chooses them.
	features *pick.Choice
	request  pick.Request
	matcher  *pick.Matcher
	// remade and previous are the columns that other models must make first, or nil: dropped features, and the
	// clusters of Like.
	remade, previous *hidden
	// read names the columns that the stage will read, beyond those that the request may yet choose.
	read map[string]bool
}

// newPlan decides all that it can even after an error, for Step.Unused.
func newPlan(step Step, l layout, log reporter) (p *plan, err error) {
	p = &plan{Step: step, log: log, request: l.marked, declared: stage.Declared(step.Stage), read: map[string]bool{}}
	_, p.fits = step.Stage.(stage.Fitter)
	for _, decide := range []func(*layout) error{p.findLabel, p.findWeight, p.remakeFeatures, p.chooseColumns, p.bindLike} {
		err = cmp.Or(err, decide(&l))
	}
	p.markSources(l.chain)
	return p, err
}

// reads reports whether the stage may look at a column's values. Any stage may look for another's scalars by their role.
func (p *plan) reads(f stage.Field) bool {
	choosesByRows := p.features == nil && len(p.request.Columns) == 0 && !p.declared.Originals
	isCandidate := choosesByRows && !slices.Contains(p.request.Exclude, f.Name)
	return p.read[f.Name] || isCandidate || f.Role != "" && !isVectorOutput(f)
}

// writes reports whether a column of the input, or one that the stage appends, is in the step's output.
func (p *plan) writes(f stage.Field) bool {
	replacesInput := p.declared.Writes == stage.WritesTable || p.declared.Writes == stage.WritesDocument
	return !replacesInput && (!p.DropVectors || !isVectorOutput(f))
}

// needs reports whether a column must be spooled. Spooling the others would be most of what a late stage costs. A
// stage that profiles may name any of the user's columns in its own options.
func (p *plan) needs(f stage.Field) bool {
	return p.reads(f) || p.writes(f) || p.declared.Originals && f.Role == ""
}

func isVectorOutput(f stage.Field) bool { return f.Kind == stage.Vector && f.Role != "" }

func (p *plan) markRead(fields ...stage.Field) {
	for _, f := range fields {
		p.read[f.Name] = true
	}
}

// findLabel takes the named label, or else the inherited one.
func (p *plan) findLabel(l *layout) error {
	index := pick.NewIndex(l.fields)
	if p.Label == "" && (l.chain.Label == "" || !index.Has(l.chain.Label)) {
		return nil
	}
	label, err := index.MatchOne("label", cmp.Or(p.Label, l.chain.Label))
	if err != nil {
		return err
	}
	if reader, found := l.chain.FirstReader(label.Name); found && label.Name != l.chain.Label {
		p.log.Warnf("the label %q was a feature of %q, so the clusters have seen the answer; give --label to the first stage", label.Name, reader)
	}
	p.label = &stage.Field{Name: label.Name, Kind: stage.Text}
	p.request.Label = label.Name
	p.markRead(label)
	return nil
}

// findWeight takes the named row weight, or else the inherited one.
func (p *plan) findWeight(l *layout) error {
	index := pick.NewIndex(l.fields)
	inherited := l.chain.RowWeight
	if p.RowWeight == "" && inherited == "" {
		return nil
	}
	if p.RowWeight == "" && !index.Has(inherited) {
		p.log.Warnf("the row weight %q is no longer in the input, so each row counts once; keep that column, or name another with --row-weight", inherited)
		return nil
	}
	weight, err := index.MatchOne("row-weight", cmp.Or(p.RowWeight, inherited))
	if err != nil {
		return err
	}
	p.markRead(weight)
	if !weight.Kind.Numeric() || weight.Kind == stage.Vector {
		return stage.Usagef("--row-weight: column %q does not hold numbers; name a column of counts", weight.Name)
	}
	if reader, found := l.chain.FirstReader(weight.Name); found && weight.Name != inherited {
		p.log.Warnf("the row weight %q was a feature of %q; give --row-weight to the first stage", weight.Name, reader)
	}
	p.weight = &weight
	p.request.RowWeight = weight.Name
	return nil
}

// chooseColumns applies Columns and Exclude: to the originals if the stage profiles, and otherwise to the features.
func (p *plan) chooseColumns(l *layout) (err error) {
	r := &p.request
	r.Fields = l.fields
	r.Columns = p.Columns
	r.Exclude = p.Exclude
	r.Vectors = l.chain.Vectors(l.roles, p.declared.Features)

	// The label and the weights can be profiled, but they are never features.
	var reserved []string
	if !p.declared.Originals {
		reserved = slices.DeleteFunc([]string{r.Label, r.RowWeight}, func(name string) bool { return name == "" })
	}
	p.matcher = pick.NewMatcher(l.fields, p.log)
	if err := p.matcher.Expand(r, p.Stage.Params(), reserved); err != nil {
		return err
	}
	if p.declared.Originals {
		p.profiled = *r
		p.originals, err = r.Originals()
		if err != nil {
			return err
		}
		p.markRead(p.originals...)
		r.Columns = nil
		r.Exclude = nil
	}
	if len(r.Columns) == 0 {
		r.Columns = p.clusteredColumns(l)
	}
	p.features, err = r.Evident()
	if p.features != nil {
		p.markRead(p.features.Features...)
	}
	return err
}

// clusteredColumns names the features of a summary that measures clusters, if those were made straight from the
// user's columns. The other columns had no part in them, and would only blur them.
func (p *plan) clusteredColumns(l *layout) []string {
	clusters, _ := pick.Latest(l.fields, stage.RoleCluster)
	_, isScaled := pick.Latest(l.fields, stage.RoleFeatures)
	if p.fits || p.declared.Features != stage.ScaledFeatures || isScaled {
		return nil
	}
	index := pick.NewIndex(l.fields)
	var usable []string
	for _, name := range l.chain.ClusteredOn(clusters.Name) {
		switch at, err := index.Position(name); {
		case err != nil || !l.fields[at].Kind.Numeric():
			p.log.Cautionf("column %q was dropped or changed, so distances are not those that were clustered; keep it for this stage", name)
		case name != p.request.Label && name != p.request.RowWeight:
			usable = append(usable, name)
		}
	}
	return usable
}

// markSources marks the columns that earlier stages read, as far as this one goes back to them.
func (p *plan) markSources(c *chain.Chain) {
	if p.declared.Unembedded && p.features != nil {
		p.markRead(embeddedFrom(c, p.features.Features)...)
	}
	if p.declared.Sources || p.declared.FitsSubsets {
		for _, step := range c.Steps {
			p.markRead(step.Inputs...)
		}
	}
}

// embeddedFrom returns the columns from which the features were made, if those are an embedding.
func embeddedFrom(c *chain.Chain, features []stage.Field) []stage.Field {
	if len(features) != 1 || features[0].Role != stage.RoleELM {
		return nil
	}
	return c.Maker(features[0].Name).Inputs
}
