// Package chain is the saved form of fitted stages: a stream's metadata, and a model file.
package chain

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/filter/internal/drift"
	"github.com/elmpipe/elmpipe/filter/internal/pick"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Chain is the stages fitted so far, in order.
type Chain struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Label   string `json:"label,omitempty"`
	// RowWeight names the column that says how many rows each row stands for.
	RowWeight string `json:"row_weight,omitempty"`
	// NullValues stand for a missing value in the user's columns, in any format.
	NullValues []string `json:"null_values,omitempty"`
	// Drift names the columns of flags that applying models appended to a stream.
	Drift []string `json:"drift,omitempty"`
	// Segments names the columns of clusters' names that applying models appended to a stream.
	Segments []string `json:"segments,omitempty"`
	// Outline is where a stream's saved form has the steps that are outlines. In memory they lead Steps.
	Outline []Step `json:"outline,omitempty"`
	Steps   []Step `json:"steps"`
}

// Step is one fitted stage.
type Step struct {
	Stage string `json:"stage"`
	// Options, Seed, Sample and Rows record how the model came about, for refits and for drift.
	Options map[string]any `json:"options"`
	Seed    uint64         `json:"seed"`
	Sample  int            `json:"sample,omitempty"`
	Rows    int64          `json:"rows"`

	CSV CSV `json:"csv,omitzero"`

	Inputs   []stage.Field   `json:"inputs"`
	Outputs  []stage.Field   `json:"outputs"`
	Findings Findings        `json:"findings,omitempty"`
	Model    json.RawMessage `json:"model"`
	// Baseline is what later rows are compared with. Version 1 has none.
	Baseline *drift.Baseline `json:"baseline,omitempty"`
	// Names are those that the user gave the step's clusters, by their numbers.
	Names map[int]string `json:"names,omitempty"`

	// IsOutline says that the step has lost its model. HadHints says that it has lost hints too, and HadK
	// a finding about its features, such as k.
	IsOutline bool `json:"-"`
	HadHints  bool `json:"had_hints,omitempty"`
	HadK      bool `json:"had_k,omitempty"`
}

// CSV is how to read later CSV so that its values mean what the fitted ones did.
type CSV struct {
	Decimal   string   `json:"decimal,omitempty"`
	DateOrder string   `json:"date_order,omitempty"`
	FirstYear int      `json:"first_year,omitempty"`
	Nulls     []string `json:"null_values,omitempty"`
	// Shown holds what the fitted files showed by themselves.
	Shown []arrowio.CSVConvention `json:"shown,omitempty"`
	// Text names the inputs that were text, whose few values in a small batch may look like numbers or nulls.
	Text []string `json:"text,omitempty"`
}

// NewStep records a model that s has fitted, with prefix before the names of its outputs. It leaves out the model
// itself, which SetModel adds.
func NewStep(s stage.Stage, model stage.Model, prefix string) Step {
	step := Step{Stage: s.About().Name, Options: map[string]any{}}
	for _, p := range s.Params() {
		if value := reflect.ValueOf(p.Value).Elem(); !value.IsZero() && value.Kind() != reflect.Func {
			step.Options[p.Name] = value.Interface()
		}
	}
	for _, f := range model.Inputs() {
		f.Hint = nil
		step.Inputs = append(step.Inputs, f)
	}
	for _, f := range model.Outputs() {
		f.Name = prefix + f.Role
		step.Outputs = append(step.Outputs, f)
	}
	if finder, ok := model.(stage.Finder); ok {
		step.Findings = Findings(finder.Findings())
	}
	return step
}

// SetModel stores the model's saved form.
func (s *Step) SetModel(model stage.Model) (err error) {
	s.Model, err = json.Marshal(model)
	if err != nil {
		return fmt.Errorf("the fitted model cannot be saved; look for extreme values in the input: %w", err)
	}
	return nil
}

// RestoreOptions returns a new stage of the same type as like, with the options that the step recorded.
func (s Step) RestoreOptions(like stage.Stage) (stage.Stage, error) {
	kind := reflect.TypeOf(like)
	if kind.Kind() != reflect.Pointer {
		return like, nil // its Params cannot point into it
	}
	restored := reflect.New(kind.Elem()).Interface().(stage.Stage)
	for _, p := range restored.Params() {
		value, recorded := s.Options[p.Name]
		if !recorded {
			continue
		}
		// A step that was read from JSON has lost the value's Go type, which decoding into the option restores.
		text, err := json.Marshal(value)
		if err == nil {
			err = json.Unmarshal(text, p.Value)
		}
		if err != nil {
			return nil, fmt.Errorf("the metadata is damaged: option %s of stage %s: %w", p.Name, s.Stage, err)
		}
	}
	return restored, nil
}

// Prefix returns what the user put before the roles of the step's outputs.
func (s Step) Prefix() string {
	if len(s.Outputs) == 0 {
		return ""
	}
	return strings.TrimSuffix(s.Outputs[0].Name, s.Outputs[0].Role)
}

// AddNullValues adds those that the chain lacks.
func (c *Chain) AddNullValues(values []string) {
	for _, value := range values {
		if !slices.Contains(c.NullValues, value) {
			c.NullValues = append(c.NullValues, value)
		}
	}
}

// Prune drops the steps that no longer lead to any of the columns present, as after a user has
// selected columns with a tool that keeps metadata.
func (c *Chain) Prune(present []stage.Field) {
	needed := nameSet(present)
	isNeeded := func(f stage.Field) bool { return needed[f.Name] }
	for i, step := range slices.Backward(c.Steps) {
		relevant := step.Outputs
		if len(relevant) == 0 { // the step only found something out about its inputs
			relevant = step.Inputs
		}
		if !slices.ContainsFunc(relevant, isNeeded) {
			c.Steps = slices.Delete(c.Steps, i, i+1)
			continue
		}
		for _, f := range step.Inputs {
			needed[f.Name] = true
		}
	}
}

// LastWith returns the place of the last step that appended a column of the role, or -1.
func (c *Chain) LastWith(role string) int {
	for i, step := range slices.Backward(c.Steps) {
		if _, appends := pick.Latest(step.Outputs, role); appends {
			return i
		}
	}
	return -1
}

// Maker returns the last step that appended one of the columns, or an empty step if none did.
func (c *Chain) Maker(columns ...string) Step {
	for _, step := range slices.Backward(c.Steps) {
		if slices.ContainsFunc(step.Outputs, func(f stage.Field) bool { return slices.Contains(columns, f.Name) }) {
			return step
		}
	}
	return Step{}
}

// ClusteredOn names the user's columns that were read to make a column of clusters, or to divide those further. It
// returns none if the clusters were made from what a stage appended.
func (c *Chain) ClusteredOn(column string) (names []string) {
	read := c.Maker(column).Inputs
	if len(read) == 0 || slices.ContainsFunc(read, func(f stage.Field) bool { return f.Role != "" }) {
		return nil
	}
	for _, step := range c.Steps {
		if slices.Contains(pick.Names(step.Inputs), column) {
			read = slices.Concat(read, step.Inputs)
		}
	}
	return pick.Names(pick.Distinct(slices.DeleteFunc(slices.Clone(read), func(f stage.Field) bool { return f.Role != "" })))
}

// FirstReader returns the first stage that read the column.
func (c *Chain) FirstReader(column string) (stageName string, found bool) {
	for _, step := range c.Steps {
		if slices.ContainsFunc(step.Inputs, func(f stage.Field) bool { return f.Name == column }) {
			return step.Stage, true
		}
	}
	return "", false
}

// Orphan returns a column that some step reads and that a stage outside the chain appended. If there is
// one, metadata was lost upstream, and the chain cannot be applied to new rows.
func (c *Chain) Orphan() (stage.Field, bool) {
	made := map[string]bool{}
	for _, step := range c.Steps {
		for _, f := range step.Inputs {
			if f.Role != "" && !made[f.Name] {
				return f, true
			}
		}
		for _, f := range step.Outputs {
			made[f.Name] = true
		}
	}
	return stage.Field{}, false
}
