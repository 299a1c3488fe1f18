package manifold

import (
	"context"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/embedding/viewfit"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/density"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/neighbors"
)

// groups is what the density of the sample shows.
type groups struct {
	viewfit.Structure
	// ofRow numbers each row's group.
	ofRow []int
	// kept lists the rows that are not near-duplicates of others.
	kept []int
	// field is the density of those that are not remote.
	field *density.Field
}

// findGroups splits the dithered bulk at its gaps. Each remote group is one more group.
func findGroups(ctx context.Context, rows *sample, threads int) (*groups, error) {
	field, thinned, err := surveyDensity(ctx, rows.dithered.Slice(0, rows.bulk), threads)
	if err != nil {
		return nil, err
	}
	groupOf := field.Groups()

	found := &groups{kept: thinned.kept, field: field}
	found.Dimension = float32(field.Dimension())
	found.Parts = slices.Max(groupOf) + 1
	found.Joins = field.Joins(groupOf)
	for _, point := range thinned.keptFor {
		found.ofRow = append(found.ofRow, groupOf[point])
	}
	found.addRemote(rows)
	found.Groups = found.Parts
	if found.Parts == 1 {
		found.Parts = 0 // one value is no coordinate
	}
	return found, nil
}

// addRemote appends the remote groups. For a user who wants fewer clusters, each joins the group of the
// nearest row before any other two groups do, since it is the smallest.
func (g *groups) addRemote(rows *sample) {
	bulk := rows.recorded.Slice(0, rows.bulk)
	var joins [][2]int
	for _, size := range rows.remoteSizes {
		first := len(g.ofRow)
		nearest, _ := neighbors.Nearest(rows.recorded.Slice(first, first+1), bulk)
		joins = append(joins, [2]int{g.ofRow[nearest[0]], g.Parts})
		for i := first; i < first+size; i++ {
			g.kept = append(g.kept, i)
			g.ofRow = append(g.ofRow, g.Parts)
		}
		g.Parts++
	}
	g.Remote = len(joins)
	g.Joins = append(joins, g.Joins...)
}
