package drift

import (
	"cmp"

	"github.com/elmpipe/elmpipe/stages/stage"
)

// gapRows is the default size of the sample from which a stage estimates its rates of missing values.
const gapRows = 4000

// report is how far all the rows have moved from the fit. Each figure is from 0 to 1.
type report struct {
	// copies and unlikeCopies count the rows by their weights.
	copies, unlikeCopies int64
	// flagged is the share of rows whose drift column is true.
	flagged float64
	// isFlaggedByChance is set only for a part of the input. Among many small parts, some would always have too many.
	isFlaggedByChance bool
	// columns has an entry for each of the user's columns that the model reads, in the model's order.
	columns []columnDrift
	// clusterings has an entry for each stage that appends clusters.
	clusterings []clustersDrift
	// later is the largest share of any column's dates that come after the fit's, and laterColumn that column.
	later       float64
	laterColumn string
	// overtaken is the drift of the clusters that those dates explain. It does not count.
	overtaken Drift
}

type clustersDrift struct {
	name string
	Drift
	// measured is false without rows, or without a baseline.
	measured bool
}

// clusters is the largest drift of any clustering.
func (r report) clusters() Drift {
	var largest Drift
	for _, c := range r.clusterings {
		largest = largest.Or(c.Drift)
	}
	return largest
}

type columnDrift struct {
	name string
	Drift
	// flagged is the column's part of the share of flagged rows.
	flagged float64
}

// shift is the largest drift of any column, or of the clusters.
func (r report) shift() float64 {
	largest := r.clusters().Size
	for _, c := range r.columns {
		largest = max(largest, c.Size)
	}
	return largest
}

// size is the drift of the rows as a whole.
func (r report) size() float64 {
	if r.copies == 0 {
		return 0
	}
	if r.isFlaggedByChance {
		return r.shift()
	}
	return max(r.flagged, r.shift())
}

// measure gathers what the workers saw of a group. parts is 0 if that is the whole input, and otherwise the number of
// parts that are judged together. If there were no rows, only the names in the report mean anything.
func (m *Monitor) measure(g *group, parts int) report {
	compared := 0
	for _, step := range m.steps {
		compared += len(step.Model.Inputs())
	}
	judge := NewJudge(g.copies, compared*max(parts, 1))
	r := report{copies: g.copies, unlikeCopies: g.unlikeCopies, flagged: float64(g.unlikeCopies) / float64(g.copies)}
	r.isFlaggedByChance = parts > 0 && judge.isFlaggedByChance(g.unlikeCopies)
	places := map[string]int{}
	for i, step := range m.steps {
		total := m.sum(g, i)
		moved := total.moved
		tally := total.tally
		var shifts []Drift
		if tally != nil {
			shifts = judge.Inputs(tally)
		}
		for j, f := range step.Model.Inputs() {
			if f.Role != "" {
				continue
			}
			// Two stages may read the same column.
			if _, seen := places[f.Name]; !seen {
				places[f.Name] = len(r.columns)
				r.columns = append(r.columns, columnDrift{name: f.Name})
			}
			if g.copies == 0 {
				continue
			}
			c := &r.columns[places[f.Name]]
			r.addLater(f.Name, moved[j].Later/float64(g.copies))
			c.flagged = max(c.flagged, moved[j].Blame/float64(g.copies))
			c.Drift = c.Or(judge.Gaps(moved[j], min(step.Rows, int64(cmp.Or(step.Sample, gapRows)))))
			if tally != nil {
				c.Drift = c.Or(shifts[j])
			}
		}
		if step.Clusters != "" {
			c := clustersDrift{name: step.Clusters, measured: tally != nil && g.copies > 0}
			if c.measured {
				c.Drift = r.discountLater(judge.Clusters(tally))
			}
			r.clusterings = append(r.clusterings, c)
		}
	}
	return r
}

func (r *report) addLater(column string, share float64) {
	if share > r.later {
		r.later = share
		r.laterColumn = column
	}
}

// discountLater sets a drift of the clusters aside, if rows with later dates could account for most of it.
// Clusters that were cut by date lose their rows as time passes, whatever the rows are like.
func (r *report) discountLater(drift Drift) Drift {
	if r.later <= drift.Size/2 {
		return drift
	}
	r.overtaken = r.overtaken.Or(drift)
	return Drift{}
}

// table has a row for each column, and then one for each clustering. A figure that was not measured is null.
func (r report) table() *stage.Table {
	t := &stage.Table{Fields: []stage.Field{
		{Name: "column", Kind: stage.Text},
		{Name: "drift", Kind: stage.Number},
		{Name: "kind", Kind: stage.Text},
		{Name: "flagged", Kind: stage.Number},
		{Name: "symptom", Kind: stage.Text},
	}}
	for _, c := range r.columns {
		hasRows := r.copies > 0
		t.Rows = append(t.Rows, []any{c.name, cellIf(hasRows, c.Size), "input", cellIf(hasRows, c.flagged), cellIf(c.Symptom != "", c.Symptom)})
	}
	for _, c := range r.clusterings {
		t.Rows = append(t.Rows, []any{c.name, cellIf(c.measured, c.Size), "clusters", nil, cellIf(c.Size > 0, c.Symptom)})
	}
	return t
}

// cellIf returns the value, or a null cell.
func cellIf(present bool, value any) any {
	if !present {
		return nil
	}
	return value
}
