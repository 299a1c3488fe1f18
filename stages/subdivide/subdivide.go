// Package subdivide is the stage that looks for groups within each cluster. It is the hierarchical form of
// BELMKN that the paper proposes (Senthilnath and others, 2018).
//
// Each cluster's rows get a scaling, an embedding and a k of their own, from normalize, elm-embed and
// kmedoids. A cluster stays whole unless its embedding finds groups, and the parts prove to be separate.
//
// The model appends "subcluster", numbered from 0 over the whole table: by cluster, and within a cluster by
// falling size. It is null for a row that has no cluster, or a missing feature.
package subdivide

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/separation"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// sampleRows is the default size of the sample of each cluster.
	sampleRows = 30_000
	// minRows are the fewest that can hold two separate parts.
	minRows = 2 * separation.MinRows
)

// Options configure subdivide. It has none of its own.
type Options struct{}

// About implements stage.Stage.
func (*Options) About() stage.About {
	return stage.About{
		Name:    "subdivide",
		Summary: "split each cluster that holds separate groups",
		Details: "Follows a clusterer, and appends subcluster, numbered from 0 over the whole table. It scales and embeds each cluster's rows " +
			"afresh, and splits the cluster only where the parts are separate. Repeat it with --prefix for another level. " +
			"It buffers the whole input, and fits on a sample of each cluster.",
		Example: "elmpipe subdivide < labelled.arrows | elmpipe describe",
	}
}

// Declare implements stage.Declarer.
func (*Options) Declare() stage.Declaration {
	return stage.Declaration{
		Features:    stage.ScaledFeatures,
		FitsSubsets: true,
		Roles:       []stage.Role{{Name: crosstab.RoleSubcluster, Beside: stage.RoleCluster}},
	}
}

// Params implements stage.Stage.
func (*Options) Params() []stage.Param { return nil }

// Fit implements stage.Fitter.
func (*Options) Fit(ctx context.Context, in *stage.Input) (stage.Model, error) {
	parent, sizes, err := countParents(in)
	if err != nil {
		return nil, err
	}
	limit := featurespace.SampleSize(in, sampleRows)
	m := &model{inputs: append(slices.Clone(in.Features), parent)}
	var splits []string
	for _, cluster := range slices.Sorted(maps.Keys(sizes)) {
		b := branch{Cluster: cluster, Parts: 1}
		if sizes[cluster] >= minRows {
			b, err = split(ctx, in, stage.Subset{Where: &parent, Equals: cluster, MaxRows: limit, Seed: in.Seed})
			if err != nil {
				return nil, fmt.Errorf("%s %v: %w", parent.Name, cluster, err)
			}
		}
		if b.Parts > 1 {
			splits = append(splits, fmt.Sprintf("%v into %d", cluster, b.Parts))
		}
		m.Branches = append(m.Branches, b)
	}

	if slices.Max(slices.Collect(maps.Values(sizes))) > int64(limit) {
		in.Notef("fitted on at most %d rows of each cluster (--sample changes it)", limit)
	}
	if splits == nil {
		in.Notef("no cluster holds separate groups, so each stays whole")
	} else {
		in.Notef("split %d of the %d clusters: %s", len(splits), len(sizes), strings.Join(splits, ", "))
	}
	return m, nil
}

// countParents returns the column of the finest clusters so far, and the number of rows that have each value.
func countParents(in *stage.Input) (stage.Field, map[float64]int64, error) {
	counted, err := crosstab.CountFinest(in, nil)
	if err != nil {
		return stage.Field{}, nil, err
	}
	parent := counted.Stored
	if !holdsClusters(parent) {
		return stage.Field{}, nil, fmt.Errorf("column %q must hold numbers; number the clusters, or put a clusterer such as kmedoids before this stage", parent.Name)
	}
	sizes := map[float64]int64{}
	for i, name := range counted.Clusters.List {
		cluster, err := strconv.ParseFloat(name, 64)
		if err != nil || stage.Missing(cluster) {
			return stage.Field{}, nil, fmt.Errorf("column %q holds %q, which cannot number a cluster; make it null", parent.Name, name)
		}
		sizes[cluster] += counted.Sizes[i]
	}
	return parent, sizes, nil
}

func holdsClusters(f stage.Field) bool { return f.Kind == stage.Integer || f.Kind == stage.Number }
