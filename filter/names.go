package filter

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/elmpipe/elmpipe/filter/internal/chain"
	"github.com/elmpipe/elmpipe/filter/internal/drift"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Segments are the clusters of one stage of a model, with their names.
type Segments struct {
	// ClusterColumn holds the clusters' numbers, and Column their names.
	ClusterColumn, Column string
	// Clusters are the numbers that the stage can give, in rising order.
	Clusters []int
	// Names has the clusters that have been named. If it is empty, Apply does not append Column.
	Names map[int]string
}

// text is what Column holds for a cluster: its name, or else its number.
func (s Segments) text(cluster int) string {
	if name, named := s.Names[cluster]; named {
		return name
	}
	return strconv.Itoa(cluster)
}

// spell returns the text of each row's cluster, or null for a row that has none.
func (s Segments) spell(clusters *array.Int32) arrow.Array {
	names := array.NewStringBuilder(memory.DefaultAllocator)
	defer names.Release()
	names.Reserve(clusters.Len())
	for i, cluster := range clusters.Int32Values() {
		if clusters.IsNull(i) {
			names.AppendNull()
		} else {
			names.Append(s.text(int(cluster)))
		}
	}
	return names.NewArray()
}

// Segments describes each stage of the model that appends clusters, in order. Most models have one.
func (m *Model) Segments() []Segments {
	var all []Segments
	for i, step := range m.chain.Steps {
		if clusters, ok := step.Clusters(); ok {
			all = append(all, Segments{
				ClusterColumn: clusters.Name,
				Column:        step.Prefix() + chain.RoleSegment,
				Clusters:      clusterNumbers(m.models[i]),
				Names:         maps.Clone(step.Names),
			})
		}
	}
	return all
}

// writtenSegments leaves out a stage whose clusters a later stage's replace.
func (m *Model) writtenSegments() (written []Segments) {
	for _, s := range m.Segments() {
		written = slices.DeleteFunc(written, func(earlier Segments) bool { return earlier.Column == s.Column })
		written = append(written, s)
	}
	return written
}

func clusterNumbers(model stage.Model) []int {
	numbered, ok := model.(stage.Numbered)
	if !ok {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(numbered.ClusterNumbers())))
}

// Named returns a copy of the model in which these clusters, of its last clustering stage, have these names.
// An empty name removes one. Other clusters keep theirs, and several may share one.
func (m *Model) Named(names map[int]string) (*Model, error) {
	at := m.chain.LastWith(stage.RoleCluster)
	if at < 0 {
		return nil, errors.New("the model has no clusters to name; save it at a clusterer such as kmedoids")
	}
	known := clusterNumbers(m.models[at])
	merged := map[int]string{}
	maps.Copy(merged, m.chain.Steps[at].Names)
	for _, cluster := range slices.Sorted(maps.Keys(names)) {
		name := names[cluster]
		if !slices.Contains(known, cluster) {
			return nil, stage.Usagef("the model has no cluster %d; it has %s", cluster, listNumbers(known))
		}
		if name == "" {
			delete(merged, cluster)
			continue
		}
		if err := chain.CheckName(name); err != nil {
			return nil, stage.UsageError(err.Error())
		}
		merged[cluster] = name
	}
	steps := slices.Clone(m.chain.Steps)
	steps[at].Names = merged
	return m.withSteps(steps), nil
}

// listNumbers takes distinct numbers in rising order.
func listNumbers(numbers []int) string {
	if last := len(numbers) - 1; last > 0 && numbers[last] == last {
		return fmt.Sprintf("0 to %d", last)
	}
	return fmt.Sprint(numbers)
}

// carryNames returns the old model's names for the clusters of a model that was numbered like it. An equal
// number is not enough: a cluster that has vanished may have left its number to one that shares no row with it.
func carryNames(old *Model, model stage.Model, in *stage.Input) (map[int]string, error) {
	oldNames := old.chain.Steps[old.chain.LastWith(stage.RoleCluster)].Names
	if len(oldNames) == 0 {
		return nil, nil
	}
	sizes, kept, err := countKept(model, in)
	if err != nil {
		return nil, err
	}
	names := map[int]string{}
	for _, cluster := range slices.Sorted(maps.Keys(oldNames)) {
		name := oldNames[cluster]
		if kept[cluster] == 0 {
			in.Cautionf("--like: no cluster takes over the name %q", name)
			continue
		}
		names[cluster] = name
		if 2*kept[cluster] < sizes[cluster] {
			in.Cautionf("--like: cluster %d keeps the name %q, but the old model gives that name to only %d of its %d rows",
				cluster, name, kept[cluster], sizes[cluster])
		}
	}
	return names, nil
}

// countKept counts the rows of each of the model's clusters, and those of them that had the same number before.
func countKept(model stage.Model, in *stage.Input) (sizes, kept map[int]int64, err error) {
	sizes = map[int]int64{}
	kept = map[int]int64{}
	inputs := len(model.Inputs())
	var mapErr error
	err = in.Scan(append(slices.Clone(model.Inputs()), *in.Previous), func() stage.Visitor {
		mapRows := model.NewMapper()
		return func(b stage.Block) func() {
			before := b.Columns[inputs].Float64
			b.Columns = b.Columns[:inputs]
			now, err := drift.Clusters(model, mapRows, b)
			return func() {
				mapErr = cmp.Or(mapErr, err)
				for i, cluster := range now {
					if !stage.Missing(cluster) {
						sizes[int(cluster)]++
					}
					if cluster == before[i] {
						kept[int(cluster)]++
					}
				}
			}
		}
	})
	return sizes, kept, cmp.Or(err, mapErr)
}
