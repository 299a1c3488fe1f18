package report

import (
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/circle"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// lineage is what led to the clusters. It is empty if the stream's metadata was lost.
type lineage struct {
	stages []string
	used   []usedColumn
}

// usedColumn is one of the user's columns, as the first stage on its way to the clusters read it.
type usedColumn struct {
	stage.Field
	// findings are those of that stage.
	findings                stage.Findings
	isNormalized, goesRound bool
	// blanks counts the rows that have a cluster, but no value here.
	blanks int64
}

func newLineage(steps []stage.Step) (l lineage) {
	isKnown := map[string]bool{}
	for _, step := range steps {
		l.stages = append(l.stages, step.Stage)
		isNormalized := slices.ContainsFunc(step.Outputs, func(f stage.Field) bool { return f.Role == stage.RoleFeatures })
		periods := circle.Periods(step.Findings)
		for _, f := range step.Inputs {
			if !isKnown[f.Name] {
				// A column with a role, but no stage here, was made by stages whose metadata is lost.
				l.used = append(l.used, usedColumn{Field: f, findings: step.Findings, isNormalized: isNormalized || f.Role != "", goesRound: periods[f.Name] > 0})
			}
			isKnown[f.Name] = true
		}
		for _, f := range step.Outputs {
			isKnown[f.Name] = true
		}
	}
	return l
}

// countBlanks counts them in these rows, which after apply are not the fitted ones. It reads only the columns
// that the input still has, and that were not profiled.
func (l lineage) countBlanks(in *stage.Input, counted *crosstab.Counts, profiles *profile.Profile) error {
	profiled := map[string]int64{}
	for _, c := range profiles.Clusters {
		for _, cell := range c.Cells {
			profiled[cell.Column.Name] += cell.Nulls
		}
	}
	var unread []*usedColumn
	var fields []stage.Field
	for i, u := range l.used {
		blanks, isProfiled := profiled[u.Name]
		l.used[i].blanks = blanks
		f, _ := in.Find(u.Name)
		if isProfiled || !u.isStated() || f.Name != u.Name {
			continue
		}
		if f.Kind == stage.Other {
			f.Kind = stage.Text
		}
		unread = append(unread, &l.used[i])
		fields = append(fields, f)
	}
	if unread == nil {
		return nil
	}

	return in.ScanWeighted(append(fields, counted.Column), func() stage.Visitor {
		return func(b stage.Block) func() {
			return func() {
				clusters := b.Columns[len(unread)].Codes
				for j, u := range unread {
					b.Columns[j].EachGap(b.Rows, func(row int) {
						if clusters[row] >= 0 {
							u.blanks += b.Weight(row)
						}
					})
				}
			}
		}
	})
}
