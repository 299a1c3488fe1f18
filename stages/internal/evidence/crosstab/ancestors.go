package crosstab

import (
	"slices"

	"github.com/elmpipe/elmpipe/stages/stage"
)

// Lineage returns the stages that led to the counted clusters, in order, even if the columns between have been
// dropped. Those that led to other clusters have no part in it.
func (c *Counts) Lineage(in *stage.Input) (steps []stage.Step) {
	wanted := map[string]bool{c.Column.Name: true}
	for _, step := range slices.Backward(in.History) {
		if !slices.ContainsFunc(step.Outputs, func(f stage.Field) bool { return wanted[f.Name] }) {
			continue
		}
		steps = slices.Insert(steps, 0, step)
		for _, f := range step.Outputs {
			delete(wanted, f.Name) // an earlier step's column of that name is another
		}
		for _, f := range step.Inputs {
			wanted[f.Name] = wanted[f.Name] || f.Role != ""
		}
	}
	return steps
}

// Levels returns the columns in which the counted clusters are nested, from the coarsest down. There are
// none unless they are subclusters.
func (c *Counts) Levels(in *stage.Input) []stage.Field {
	var levels []stage.Field
	for level := c.Stored; level.Role == RoleSubcluster; {
		sources := in.Sources(level.Name)
		at := slices.IndexFunc(sources, func(f stage.Field) bool { return f.Role == RoleSubcluster })
		if at < 0 {
			break
		}
		level = sources[at]
		levels = append(levels, level)
	}
	if top, found := in.Find(stage.RoleCluster); found && c.Stored.Role == RoleSubcluster {
		levels = append(levels, top)
	}
	slices.Reverse(levels)
	return levels
}

// Ancestors returns, for each counted cluster, its name in each of the levels. It returns nil if the rows
// of some cluster disagree or have none, since the clusters are then not nested in those.
func (c *Counts) Ancestors(in *stage.Input, levels []stage.Field) ([][]string, error) {
	if len(levels) == 0 {
		return nil, nil
	}
	fields := []stage.Field{c.Column}
	for _, level := range levels {
		fields = append(fields, stage.Field{Name: level.Name, Kind: stage.Text})
	}
	ancestors := make([][]string, len(c.Sizes))
	isNested := true
	err := in.ScanWeighted(fields, func() stage.Visitor {
		return func(b stage.Block) func() {
			return func() { isNested = isNested && c.addAncestors(ancestors, b) }
		}
	})
	if err != nil || !isNested {
		return nil, err
	}
	return ancestors, nil
}

// addAncestors takes each cluster's ancestors from its first row, and reports whether the block agrees.
func (c *Counts) addAncestors(ancestors [][]string, b stage.Block) bool {
	numbers := c.Clusters.Numbers(b.Columns[0].Names)
	for row, code := range b.Columns[0].Codes {
		if code < 0 {
			continue
		}
		known := &ancestors[numbers[code]]
		for depth, level := range b.Columns[1:] {
			if level.Codes[row] < 0 {
				return false
			}
			name := level.Names[level.Codes[row]]
			if len(*known) == depth {
				*known = append(*known, name)
			}
			if (*known)[depth] != name {
				return false
			}
		}
	}
	return true
}
