package report

import (
	"cmp"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/evidence/profile"
)

// worth is how the featured clusters share one total.
type worth struct {
	profile.Value
	Stakes []stake
	// Lead is the cluster whose share of the total most exceeds its share of the rows. It is nil if the
	// total has no shares, or there is one cluster.
	Lead *stake
}

// stake is one cluster's part of a total.
type stake struct {
	Cluster *cluster
	profile.Part
	// Bar and RowsBar are its shares of the total and of the rows, on a scale on which the longest bar is 1.
	Bar, RowsBar float64
}

func (p *page) worth(value profile.Value) worth {
	w := worth{Value: value}
	longest := 0.0
	for _, c := range p.Featured {
		part := value.Parts[c.Index]
		w.Stakes = append(w.Stakes, stake{Cluster: c, Part: part})
		longest = max(longest, c.Share, part.Share)
	}
	if !w.Stakes[0].HasShare() {
		return w
	}
	for i, s := range w.Stakes {
		w.Stakes[i].Bar = max(0, s.Share) / longest
		w.Stakes[i].RowsBar = s.Cluster.Share / longest
	}
	if p.K > 1 {
		w.Lead = new(slices.MaxFunc(w.Stakes, func(a, b stake) int { return cmp.Compare(a.Share-a.Cluster.Share, b.Share-b.Cluster.Share) }))
	}
	return w
}
