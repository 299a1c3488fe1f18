package crosstab

import (
	"strconv"
	"strings"

	"github.com/elmpipe/elmpipe/stages/stage"
)

// maxNames is the most clusters, or classes, that a column may hold.
const maxNames = 1 << 16

// Names gives the text values of a column one numbering, in order of first appearance. It is needed
// because each block of the input numbers its own values afresh.
type Names struct {
	// List holds the values. A value's number is its index here.
	List    []string
	numbers map[string]int
}

// add numbers the names that are new, and returns the number of each name given. It reports false
// if that would make more than maxNames.
func (n *Names) add(names []string) (numbers []int, ok bool) {
	if n.numbers == nil {
		n.numbers = map[string]int{}
	}
	for _, name := range names {
		if _, known := n.numbers[name]; known {
			continue
		}
		if len(n.List) == maxNames {
			return nil, false
		}
		n.numbers[name] = len(n.List)
		n.List = append(n.List, name)
	}
	return n.Numbers(names), true
}

// Numbers returns the number of each of a block's names, all of which must be in List.
func (n *Names) Numbers(names []string) []int {
	numbers := make([]int, len(names))
	for code, name := range names {
		numbers[code] = n.numbers[name]
	}
	return numbers
}

// Cluster is one cluster, as every summary names it.
type Cluster struct {
	// Name and Segment are the user's text, as it came. Segment is empty unless the user named the cluster.
	Name, Segment string
	// Key is Name as a table's cell: an int64 if the clusters are numbered.
	Key any
	// Index is the cluster's place in the crosstab.
	Index int
	Rows  int64
}

// Named returns the clusters, and the kind of their keys. They are numbered if every name is an integer. A name
// such as "2.0" counts, since pandas turns an integer column with nulls into floats.
func (c *Counts) Named(in *stage.Input) (clusters []Cluster, keyKind stage.Kind) {
	isNumbered := c.Stored.Kind == stage.Integer || c.Stored.Kind == stage.Number
	var numbers []int64
	for i, name := range c.Clusters.List {
		number, err := strconv.ParseInt(strings.TrimSuffix(name, ".0"), 10, 64)
		isNumbered = isNumbered && err == nil
		numbers = append(numbers, number)
		clusters = append(clusters, Cluster{Name: name, Key: name, Index: i, Rows: c.Sizes[i]})
	}
	if !isNumbered {
		return clusters, stage.Text
	}
	for i, number := range numbers {
		clusters[i].Name = strconv.FormatInt(number, 10)
		clusters[i].Key = number
		if c.Stored.Role != RoleSubcluster { // the names are those of the level above, whose numbers are others
			clusters[i].Segment = in.Segments[int(number)]
		}
	}
	return clusters, stage.Integer
}
