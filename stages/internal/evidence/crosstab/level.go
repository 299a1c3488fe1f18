package crosstab

import (
	"encoding/json"
	"errors"

	"github.com/elmpipe/elmpipe/stages/internal/findings"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// RoleSubcluster is the role of a column that divides the clusters further.
const RoleSubcluster = "subcluster"

// Subclusters returns the output and the findings of a model that divides the latest clusters.
func Subclusters() (stage.Field, stage.Findings) {
	found := stage.Findings{}
	findings.Subdivided.Set(found, true)
	return stage.Field{Role: RoleSubcluster, Kind: stage.Integer, Hint: json.RawMessage("true")}, found
}

// finest returns the column of the latest subclusters, or else that of the clusters.
func finest(in *stage.Input) (stage.Field, error) {
	subcluster, found := in.Find(RoleSubcluster)
	// The finding lapses when a later stage appends clusters of its own. It is also lost with the metadata,
	// but then the hint is lost too, and the column is taken at its name.
	isCurrent, err := findings.Subdivided.Get(in.Findings)
	if err != nil {
		return stage.Field{}, err
	}
	isOutdated := subcluster.Hint != nil && !isCurrent
	if found && subcluster.Role == RoleSubcluster && !isOutdated {
		in.Notef("the clusters are those of column %q, the finest level", subcluster.Name)
		return subcluster, nil
	}
	if cluster, found := in.Find(stage.RoleCluster); found {
		return cluster, nil
	}
	return stage.Field{}, errors.New(`the input has no "cluster" column; put a clusterer such as kmedoids before this stage`)
}
