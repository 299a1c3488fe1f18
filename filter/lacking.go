package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/filter/internal/columns"
	"github.com/elmpipe/elmpipe/filter/internal/pick"
	"github.com/elmpipe/elmpipe/internal/hive"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// A column that some of the input's files lack is null there. No stage may read it, since it would fill those nulls
// or skip their rows as if they were blanks.

// checkNotLacking refuses the columns that are read, if a file lacks one.
func checkNotLacking(fields []arrow.Field, read []string, advice string) error {
	for _, f := range fields {
		if file, isLacking := hive.Lacking(f); isLacking && slices.Contains(read, f.Name) {
			return fmt.Errorf("column %q is needed, but %q lacks it; %s, or leave that file out", f.Name, file, advice)
		}
	}
	return nil
}

// checkFiles refuses a step whose result would depend on a column that a file lacks. A profile just counts its nulls.
func (f *fitting) checkFiles(p *plan, features []stage.Field) error {
	fields := f.table.Columns.ArrowFields()
	if p.declared.Features != stage.NoFeatures {
		if err := checkNotLacking(fields, pick.Names(features), "keep it out of the features, as with --exclude"); err != nil {
			return err
		}
	}
	read := []string{p.request.RowWeight, p.Label}
	for _, h := range []*hidden{p.remade, p.previous} {
		if h != nil {
			read = append(read, pick.Names(h.mapper.Inputs())...)
		}
	}
	if !p.declared.Originals {
		read = append(read, p.request.Label)
	}
	return checkNotLacking(fields, read, "add it there")
}

// lacking names the columns that some file lacks.
func (f *fitting) lacking() (names []string) {
	for _, c := range f.table.Columns {
		if _, isLacking := hive.Lacking(c.Arrow); isLacking {
			names = append(names, c.Name)
		}
	}
	return names
}

// Appended names the columns of an input that stages seem to have appended, going by names and types alone. It suits
// arrowio.ReadOptions.Appended. known is Config.Stages.
func Appended(input *arrow.Schema, known []stage.Stage) (names []string) {
	fields := slices.DeleteFunc(columns.DescribeAll(input), func(f stage.Field) bool { return !f.Kind.Numeric() })
	index := pick.NewIndex(fields)
	roles := stage.Roles(known...)
	for _, f := range fields {
		for _, role := range roles {
			prefix, endsInRole := strings.CutSuffix(f.Name, role.Name)
			switch {
			case !endsInRole || role.Vector != (f.Kind == stage.Vector):
			case role.Beside == "" && prefix == "":
				names = append(names, f.Name)
			case role.Beside != "" && index.Has(prefix+role.Beside):
				names = append(names, f.Name, prefix+role.Beside)
			}
		}
	}
	return names
}
