// Package rules restates clusters as a few conditions on the user's own columns, in words and in SQL.
//
// The conditions are the leaves of a small decision tree, which numerics/tree fits to a sample. So every
// possible row meets exactly one. One more pass then counts all the rows of each leaf.
package rules

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/crosstab"
	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/tree"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// MaxRules is the most rules that can be asked for.
const MaxRules = tree.MaxClasses

const (
	// By default there are at most so many rules for each cluster, or else fewestAllowed.
	rulesPerCluster = 3
	fewestAllowed   = 12
	// By default a rule must put right this share of all the rows, or of an average cluster's if that is less.
	worthOfAll     = 0.005
	worthOfCluster = 0.04
	// fittingAgreement is the least agreement of rules that can stand for the clusters.
	fittingAgreement = 0.8
)

// Set is the rules of one clustering. Its counts leave out the rows that have no cluster.
type Set struct {
	// Clusters are in the order of their names.
	Clusters []Cluster
	// KeyKind is the kind of the clusters' keys.
	KeyKind stage.Kind
	Rows    int64
	// Agreement is the share of the rows whose rule gives their own cluster.
	Agreement float64
	// Misfit is empty if the rules can stand for the clusters. Otherwise it is a sentence, without its
	// capital and full stop, that says that they cannot.
	Misfit string
}

// Cluster is one cluster and its rules, of which it may have none.
type Cluster struct {
	crosstab.Cluster
	// Rules has first the rule that holds most of the cluster.
	Rules []Rule
	// Coverage is that of its rules taken together.
	Coverage float64
}

// Rule is one leaf of the tree.
type Rule struct {
	// Conditions has a phrase for each column, such as "spend is 500 or more". Words joins them. Both are
	// safe to print on a terminal.
	Conditions []string
	Words      string
	// SQL is a condition in standard SQL.
	SQL string
	// Rows counts the rows that meet the rule.
	Rows int64
	// Precision is the share of those that are in its cluster, and Coverage the share of the cluster that is among them.
	Precision, Coverage float64

	needsGuard bool
}

// Find fits at most maxRules rules to the counted clusters or, if that is 0, the fewest that lose little.
// The stage must declare Originals.
func Find(ctx context.Context, in *stage.Input, counted *crosstab.Counts, maxRules int) (*Set, error) {
	clusters, keyKind := counted.Named(in)
	set := &Set{Rows: counted.Rows, KeyKind: keyKind}
	for _, c := range clusters {
		set.Clusters = append(set.Clusters, Cluster{Cluster: c})
	}
	slices.SortFunc(set.Clusters, func(a, b Cluster) int { return profile.CompareNames(a.Name, b.Name) })

	sample, err := drawSample(in, counted, chooseFields(in, counted))
	if err != nil {
		return nil, err
	}
	root, err := tree.Fit(ctx, sample.problem(in, maxRules))
	if err != nil {
		return nil, err
	}
	leaves := listLeaves(root, sample.columns)
	if err := countRows(in, counted, sample, root, leaves); err != nil {
		return nil, err
	}
	set.addRules(leaves, sample.clusters)
	set.Misfit = set.misfit(len(sample.columns), maxRules)
	return set, nil
}

// problem states the fit.
func (s *sample) problem(in *stage.Input, maxRules int) tree.Problem {
	k := len(s.clusters)
	p := tree.Problem{Columns: s.values, Classes: s.classes, K: k, MaxLeaves: maxRules, Seed: in.Seed, Threads: in.Threads}
	if maxRules == 0 {
		p.MaxLeaves = min(max(fewestAllowed, rulesPerCluster*k), MaxRules)
		p.LeafCost = min(worthOfAll, worthOfCluster/float64(k))
	}
	return p
}

// addRules gives each leaf to its cluster. clusters holds the place in the crosstab of each of the tree's classes.
func (s *Set) addRules(leaves []*leaf, clusters []int) {
	slices.SortStableFunc(leaves, func(a, b *leaf) int { return cmp.Compare(b.hits, a.hits) })
	var allHits int64
	for i := range s.Clusters {
		c := &s.Clusters[i]
		var hits int64
		for _, l := range leaves {
			if clusters[l.node.Class] == c.Index {
				c.Rules = append(c.Rules, l.rule(c.Rows))
				hits += l.hits
			}
		}
		c.Coverage = share(hits, c.Rows)
		allHits += hits
	}
	s.Agreement = share(allHits, s.Rows)
}

func share(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

// Count is the number of rules.
func (s *Set) Count() (count int64) {
	for _, c := range s.Clusters {
		count += int64(len(c.Rules))
	}
	return count
}

// misfit returns Set.Misfit. One large cluster makes agreement cheap, so the rules must also mend half the
// errors of putting every row in that cluster.
func (s *Set) misfit(columns, maxRules int) string {
	largest := slices.MaxFunc(s.Clusters, func(a, b Cluster) int { return cmp.Compare(a.Rows, b.Rows) })
	baseline := share(largest.Rows, s.Rows)
	if s.Agreement >= max(fittingAgreement, (1+baseline)/2) {
		return ""
	}
	if columns == 0 {
		return "no small tree fits these clusters: rules need a column of numbers, dates or categories, and cannot use vectors"
	}
	limit := "small tree"
	if maxRules > 0 {
		limit = "tree of up to " + profile.Count(int64(maxRules), "rule")
	}
	// Rounded up, the agreement could seem to reach the bar that it missed.
	agreement := math.Floor(100*s.Agreement+1e-9) / 100
	return fmt.Sprintf("no %s fits these clusters: the best one found gives %s of the rows their own cluster, and the largest cluster alone has %s",
		limit, profile.Percent(agreement), profile.Percent(baseline))
}
