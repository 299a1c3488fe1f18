// Package drift measures how far later rows depart from the fitted ones, and judges them by a gate.
//
// A Baseline records how the fitted rows were spread over each column, over related pairs of columns and over the
// clusters. A Monitor counts later rows into its bins. It also collects the rows that the models themselves find
// unlike any that they have seen (stage.Watched).
//
// Every comparison is of one set of values, such as a range or a cluster: its share of the fit's
// sample against its share of the batch. A column's drift is the largest difference, from 0 to 1,
// among the sets whose difference is too large to be chance. Over all ranges that is Kuiper's
// statistic, and over all sets of categories it is the total variation distance.
//
// A difference counts if the two-sample G-test rejects equal shares, with a Bonferroni correction for the
// number of sets and columns compared.
//
// Time grows with the logarithm of the number of rows, since ever fewer are counted. Memory does not grow.
package drift

import (
	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/filter/internal/weights"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Step is one model of the chain that is watched.
type Step struct {
	Model stage.Model
	// Baseline is nil for a model of format version 1, which gives only flagged rows and gaps.
	Baseline *Baseline
	// Rows and Sample are those of its fit.
	Rows   int64
	Sample int
	// Clusters names the column of clusters that it appends, if it has one.
	Clusters string
}

// Options say how a Monitor counts and judges.
type Options struct {
	// Workers is the most that run the steps at once.
	Workers int
	// Weights is nil unless the rows have weights, and By unless each value of a column is judged apart.
	Weights *weights.Counter
	By      *Grouper
	// MaxDrift is the gate's bar, and Report gets the table of drift. Either may be nil.
	MaxDrift *float64
	Report   stage.Sink
	Log      stage.Log
}

// Monitor sums up the drift of the batches that it is shown.
type Monitor struct {
	Options
	steps []Step
	// watchers holds, for each worker that has seen a block, a watcher for each step.
	watchers [][]*watcher
	// groups holds the counts since the last window, in the order of By's numbers. Without By there is one group.
	groups []*group
	// earlier holds the counts of the windows so far.
	earlier *group

	rows, copies int64
	// windowed counts the rows of the windows so far, and worst is the drift of the one that was last reported.
	windowed int64
	worst    float64
}

// group counts some rows.
type group struct {
	// copies and unlikeCopies count the rows by their weights. Drift is judged on these.
	copies, unlikeCopies int64
	// seen holds, for each worker that has met the group, what it has seen of each step.
	seen [][]seen
}

// NewMonitor watches the steps.
func NewMonitor(steps []Step, o Options) *Monitor {
	return &Monitor{Options: o, steps: steps, watchers: make([][]*watcher, o.Workers), earlier: &group{}, worst: -1}
}

// Reset forgets the batches so far.
func (m *Monitor) Reset() {
	if m.Weights != nil {
		m.Weights.Reset()
	}
	if m.By != nil {
		m.By.forget()
	}
	*m = *NewMonitor(m.steps, m.Options)
}

// Watch calls mapRows, which must show its observer what each step read and made of each of the batch's rows. It returns
// which rows are unlike the fitted ones. After an error the counts mean nothing.
func (m *Monitor) Watch(in columns.Batch, mapRows func(observe func(worker, step int, in, out stage.Block)) error) (unlike []bool, err error) {
	rows, err := m.number(in)
	if err != nil {
		return nil, err
	}
	err = mapRows(func(worker, step int, read, made stage.Block) {
		from := int(read.Start - in.Start)
		seenBy := func(group int32) *seen { return m.seenBy(m.groups[group], worker, step) }
		m.watcher(worker, step).watchBlock(read, made, rows.slice(from, from+read.Rows), seenBy)
	})
	for i, isUnlike := range rows.unlike {
		if isUnlike {
			m.groups[rows.groups[i]].unlikeCopies += rows.copies(i)
		}
	}
	return rows.unlike, err
}

// number gives each row of a batch its group, and numbers its copies within that.
func (m *Monitor) number(in columns.Batch) (rows watched, err error) {
	rows = watched{unlike: make([]bool, in.Rows), groups: make([]int32, in.Rows), firstCopies: make([]int64, in.Rows)}
	if m.Weights != nil {
		rows.weights, err = m.Weights.Count(in)
	}
	if m.By != nil && err == nil {
		err = m.By.number(rows.groups, in)
	}
	if err != nil {
		return rows, err
	}
	for i, number := range rows.groups {
		for len(m.groups) <= int(number) {
			m.groups = append(m.groups, &group{seen: make([][]seen, m.Workers)})
		}
		g := m.groups[number]
		rows.firstCopies[i] = g.copies
		g.copies += rows.copies(i)
		m.copies += rows.copies(i)
	}
	m.rows += int64(in.Rows)
	return rows, nil
}

func (m *Monitor) watcher(worker, step int) *watcher {
	if m.watchers[worker] == nil {
		for _, s := range m.steps {
			m.watchers[worker] = append(m.watchers[worker], newWatcher(s))
		}
	}
	return m.watchers[worker][step]
}

func (m *Monitor) seenBy(g *group, worker, step int) *seen {
	if g.seen[worker] == nil {
		for _, s := range m.steps {
			g.seen[worker] = append(g.seen[worker], newSeen(s))
		}
	}
	return &g.seen[worker][step]
}

// union returns the counts of all the groups together.
func union(groups []*group) *group {
	whole := &group{}
	for _, g := range groups {
		whole.copies += g.copies
		whole.unlikeCopies += g.unlikeCopies
		whole.seen = append(whole.seen, g.seen...)
	}
	return whole
}

// condense replaces what the workers have seen of a group by its sum, so that a stream's counts take no more room as it runs.
func (m *Monitor) condense(g *group) *group {
	sums := make([]seen, len(m.steps))
	for step := range sums {
		sums[step] = m.sum(g, step)
	}
	g.seen = [][]seen{sums}
	return g
}

// sum adds up what the workers have seen of one step.
func (m *Monitor) sum(g *group, step int) seen {
	total := newSeen(m.steps[step])
	for _, steps := range g.seen {
		if steps == nil {
			continue
		}
		addMovements(total.moved, steps[step].moved, 1)
		if total.tally != nil {
			total.tally.Merge(steps[step].tally)
		}
	}
	return total
}
