package choosek

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/separation"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// closeCall is, for each rule, the lead over the runner-up below which the choice means little.
var closeCall = map[string]float64{Auto: 1, Lowest: 6, Elbow: 0.01}

// ranking lists the places of the curve's points, best first.
func (c *Choice) ranking() []int {
	ranking := make([]int, len(c.Curve))
	for i := range ranking {
		ranking[i] = i
	}
	slices.SortStableFunc(ranking, func(a, b int) int { return cmp.Compare(c.Curve[a].Score, c.Curve[b].Score) })
	if c.options.Rule == Auto && len(ranking) > 1 {
		ranking = slices.DeleteFunc(ranking, func(i int) bool { return c.Curve[i].K == 1 })
	}
	coarsest := slices.Min(c.tiedWith(ranking))
	others := slices.DeleteFunc(ranking, func(i int) bool { return i == coarsest })
	return slices.Insert(others, 0, coarsest)
}

// tiedWith returns the best of a ranking, and the places that are as good. Where no gap parts the rows, close scores
// differ mostly by chance, and the smallest of those ks is the one that refits repeat.
func (c *Choice) tiedWith(ranking []int) []int {
	best := c.Curve[ranking[0]]
	verdict := c.verdictOn(best.K)
	if verdict == separation.Unjudged || verdict == separation.Separate || c.bench.hint.Groups != 1 {
		return ranking[:1]
	}
	var tied []int
	for place, i := range ranking {
		// Overlapping groups do have a right k, and its neighbours score well only for being nearly right.
		isShoulder := slices.Contains(ranking[:place], i+1) && verdict == separation.Overlapping
		if c.Curve[i].Score <= best.Score+closeCall[Auto] && !isShoulder {
			tied = append(tied, i)
		}
	}
	return tied
}

// Ground is the sample on which the auto rule measured its trials. It is only for a choice by that rule.
func (c *Choice) Ground() *separation.Ground { return c.bench.Ground }

// AnnounceTrial tells the user the choice, with the verdict on its trial. It is for a stage that makes no clusters itself.
func (c *Choice) AnnounceTrial(log stage.Log) { c.Announce(log, c.verdictOn(c.K)) }

// Announce tells the user the choice, with the verdict on the clusters that were made of it.
func (c *Choice) Announce(log stage.Log, verdict separation.Verdict) {
	ranking := c.ranking()
	choice := fmt.Sprintf("chose k = %d, the only candidate", c.K)
	if len(ranking) > 1 {
		choice = fmt.Sprintf("chose k = %d (runner-up: %d)", c.K, c.Curve[ranking[1]].K)
	}
	if verdict == separation.Slices {
		flag := "-k"
		if c.options.HasRangeFlags { // such a stage has no -k of its own
			flag = "the clusterer -k"
		}
		if k := c.separateK(); k > 0 {
			log.Cautionf("%s, but most of these clusters are %s; for clusters with gaps between them, give %s %d", choice, verdict, flag, k)
			return
		}
		log.Cautionf("%s, but the rows show no clear clusters: these are %s, so give %s for as many as you can use", choice, verdict, flag)
		return
	}
	if verdict > separation.Slices {
		choice += fmt.Sprintf(": %s", verdict)
	}
	if doubt := c.Doubt(); doubt != "" {
		log.Cautionf("%s, but %s", choice, doubt)
	} else {
		log.Notef("%s", choice)
	}
}

// separateK returns the largest k below the chosen one whose trial found separate groups, or 0.
func (c *Choice) separateK() (k int) {
	for _, t := range c.trials {
		if t.K < c.K && t.Separation.Verdict() == separation.Separate {
			k = t.K
		}
	}
	return k
}

// Doubt says what is wrong with the choice of k, if anything, apart from the verdict on its clusters.
func (c *Choice) Doubt() string {
	ranking := c.ranking()
	if len(ranking) == 1 {
		return ""
	}
	first := c.Curve[0].K
	last := c.Curve[len(c.Curve)-1].K
	owner := "bic-k's "
	if c.options.HasRangeFlags {
		owner = ""
	}
	switch {
	case c.K == 1:
		return "the choice is weak: the rows show no clear clusters"
	case c.options.IsRangeFixed:
	case c.K == last && c.K < c.distinct:
		return "that is at the edge of the range; raise " + owner + "--max-k"
	case c.K == first && c.K > 2:
		return "that is at the edge of the range; lower " + owner + "--min-k"
	case c.bench != nil && c.bench.hint.Groups > last:
		return fmt.Sprintf("the rows fall into %d groups, beyond the edge of the range; raise %s--max-k", c.bench.hint.Groups, owner)
	case c.bench != nil && c.bench.hint.Groups == 1 && c.verdictOn(c.K) == separation.Unjudged:
		return "the choice is weak: the clusters are " + separation.Unjudged.String()
	case c.Curve[ranking[1]].Score-c.Curve[ranking[0]].Score < closeCall[c.options.Rule]:
		return "the choice is weak: the two score almost alike"
	}
	return ""
}
