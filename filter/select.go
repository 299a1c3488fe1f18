package filter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/filter/internal/query"
	"github.com/elmpipe/elmpipe/internal/remedy"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// SelectOptions shape the statement of Select. The zero value is ready to use.
type SelectOptions struct {
	// Dialect is "duckdb", the default, or "postgres".
	Dialect string
	// Prefix goes before the name of each appended column.
	Prefix string
	// AsOf is the date from which ages count back, as YYYY-MM-DD or "today". Without it, that is the
	// database's date when the statement runs.
	AsOf string
}

// Select returns one SELECT that gives the columns of a table, then "cluster", and then "segment" if the
// clusters have names. The table's name may have several parts, as in schema.table.
func (m *Model) Select(table string, options SelectOptions) (string, error) {
	q, err := query.New(cmp.Or(options.Dialect, query.Dialects()[0]))
	if err != nil {
		return "", err
	}
	q.AsOf, err = m.resolveAsOf(options.AsOf)
	if err != nil {
		return "", err
	}
	s := m.sequence()
	q.NullValues = m.chain.NullValues
	q.WasText = m.CSV(arrowio.CSVOptions{}).Text
	for j, f := range s.Inputs() {
		q.Categories[f.Name] = append(q.Categories[f.Name], s.Categories(j)...)
	}
	expressions, err := s.Express(q)
	if err != nil {
		return "", remedy.Error(err)
	}
	appended := map[string][]string{} // a later column replaces an earlier one of its name
	for place, f := range s.Outputs() {
		appended[f.Name] = expressions[place]
	}
	outputs, err := m.selectOutputs(q, appended, options.Prefix)
	if err != nil {
		return "", remedy.Error(err)
	}
	statement, err := q.Select(table, outputs)
	return statement, remedy.Error(err)
}

// selectOutputs returns the clusters of each clustering stage, and their names if they have any.
func (m *Model) selectOutputs(q *query.Query, appended map[string][]string, prefix string) ([]query.Output, error) {
	all := m.writtenSegments()
	if len(all) == 0 {
		return nil, errors.New("the model has no clusters to select; save it at a clusterer such as kmedoids")
	}
	var outputs []query.Output
	for _, s := range all {
		stated := appended[s.ClusterColumn]
		if stated == nil {
			return nil, fmt.Errorf("the column %q cannot be stated as SQL; label the rows with apply", s.ClusterColumn)
		}
		cluster := q.Let(stated[0])
		outputs = append(outputs, query.Output{Name: prefix + s.ClusterColumn, Cluster: cluster, Expression: cluster})
		if len(s.Names) > 0 {
			outputs = append(outputs, query.Output{Name: prefix + s.Column, Cluster: cluster, Expression: s.sql(q, cluster)})
		}
	}
	for _, output := range outputs {
		if m.knowsColumn(output.Name) {
			return nil, stage.Usagef("the fitted table had a column %q already; give --prefix", output.Name)
		}
	}
	return outputs, nil
}

// knowsColumn reports whether the fit used a column of the user's by that name, in any case.
func (m *Model) knowsColumn(name string) bool {
	for _, step := range m.chain.Steps {
		if slices.ContainsFunc(step.Inputs, func(f stage.Field) bool { return f.Role == "" && strings.EqualFold(f.Name, name) }) {
			return true
		}
	}
	return strings.EqualFold(name, m.chain.Label) || strings.EqualFold(name, m.chain.RowWeight)
}

// sql is the method text, in SQL.
func (s Segments) sql(q stage.Query, cluster string) string {
	words := []string{"CASE", cluster}
	for _, number := range s.Clusters {
		words = append(words, "WHEN", strconv.Itoa(number), "THEN", q.Text(s.text(number)))
	}
	return strings.Join(words, " ") + " END"
}
