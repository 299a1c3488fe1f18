package stage_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const roleAbove = "above_mean"

// Options configure a stage that flags the rows whose first feature is above its mean.
type Options struct {
	Margin float64
}

func (*Options) About() stage.About {
	return stage.About{
		Name:    "above",
		Summary: "flag the rows whose first feature is above its mean",
		Details: "Appends above_mean. It buffers the whole input.",
		Example: "elmpipe above --columns spend --margin 10 < customers.csv",
	}
}

func (o *Options) Params() []stage.Param {
	return []stage.Param{{Name: "margin", Value: &o.Margin, Min: 0, Max: 1e9, Help: "add this `AMOUNT` to the mean (default: 0)"}}
}

// Declare keeps later stages from taking the new column for a feature, even if the metadata is lost.
func (*Options) Declare() stage.Declaration {
	return stage.Declaration{Roles: []stage.Role{{Name: roleAbove}}}
}

func (o *Options) Fit(_ context.Context, in *stage.Input) (stage.Model, error) {
	var sum, count float64
	err := in.Scan(in.Features, func() stage.Visitor {
		return func(b stage.Block) (merge func()) {
			var blockSum, blockCount float64
			for row := range b.Rows {
				if v := firstValue(b, in.Features, row); !stage.Missing(v) {
					blockSum += v
					blockCount++
				}
			}
			return func() {
				sum += blockSum
				count += blockCount
			}
		}
	})
	if err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, errors.New("every row has a missing value")
	}
	return &model{Threshold: sum/count + o.Margin, inputs: in.Features}, nil
}

// firstValue returns a row's first feature, or NaN if any of its features is missing. A feature may be a
// vector, which has several values in each row.
func firstValue(b stage.Block, fields []stage.Field, row int) float64 {
	for j, f := range fields {
		for i := range f.Values() {
			if stage.Missing(b.Columns[j].At(row*f.Values() + i)) {
				return math.NaN()
			}
		}
	}
	return b.Columns[0].At(row * fields[0].Values())
}

func (*Options) Load(saved []byte, inputs []stage.Field) (stage.Model, error) {
	isNotNumeric := func(f stage.Field) bool { return !f.Kind.Numeric() }
	if len(inputs) == 0 || slices.ContainsFunc(inputs, isNotNumeric) {
		return nil, errors.New("its inputs are not numbers")
	}
	m := &model{inputs: inputs}
	return m, json.Unmarshal(saved, m)
}

// model is saved by its exported fields. The engine saves the inputs itself.
type model struct {
	Threshold float64 `json:"threshold"`
	inputs    []stage.Field
}

func (m *model) Inputs() []stage.Field { return m.inputs }
func (*model) Outputs() []stage.Field  { return []stage.Field{{Role: roleAbove, Kind: stage.Boolean}} }

func (m *model) NewMapper() stage.Mapper {
	return func(in, out stage.Block) error {
		flags := out.Columns[0].Float64
		for row := range flags {
			switch v := firstValue(in, m.inputs, row); {
			case stage.Missing(v):
				flags[row] = math.NaN()
			case v > m.Threshold:
				flags[row] = 1
			default:
				flags[row] = 0
			}
		}
		return nil
	}
}

// A whole stage, run by the engine.
func Example() {
	rows, err := arrowio.NewReader(strings.NewReader("spend\n10.5\n20.5\nNA\n90.5\n"), arrowio.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer rows.Release()
	flagged, err := filter.Fit(context.Background(), rows, filter.Config{}, filter.Step{Stage: &Options{Margin: 10}})
	if err != nil {
		log.Fatal(err)
	}
	defer flagged.Release()
	for flagged.Next() {
		fmt.Println(flagged.Record().ColumnName(1), flagged.Record().Column(1))
	}
	if err := flagged.Err(); err != nil {
		log.Fatal(err)
	}
	// Output: above_mean [false false (null) true]
}

func ExampleParam_Check() {
	k := 0
	p := stage.Param{Name: "k", Value: &k, Min: 1, Max: 100}
	fmt.Println(p.Check(false))
	fmt.Println(p.Check(true))
	// Output:
	// <nil>
	// Options.K 0 is outside its limits: give a value from 1 to 100
}
