// Package normalize is the stage that turns a table's columns into one vector of comparable features.
//
// A number v becomes weight × (v - center) / spread, and a constant column becomes 0. Categories are
// one-hot encoded, a cyclic value becomes a point on a circle, and a latitude and longitude become a
// point on a sphere. The model appends the result as "features", a vector of float32.
//
// Means, deviations, ranges, categories and wild values come from passes over all rows, and medians and
// quartiles from a sample of up to 200,000. Time is linear in the rows, and memory does not grow with them.
package normalize

import (
	"context"
	"fmt"

	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	zscore = "zscore"
	minmax = "minmax"
	robust = "robust"

	fillNulls   = "median"
	skipNulls   = "skip"
	refuseNulls = "error"

	limitWild = "limit"
	keepWild  = "keep"
)

// Options configure normalize. The zero value is the default: z-scores of the numeric columns, with
// missing values filled by the median.
//
// Wherever an option names a column, the name may be a shell-style pattern. The columns named by Log,
// Categorical, Dates, Age, Cyclic and Geo are added to the features. A column may be in only one of those,
// except that an age may be logged.
type Options struct {
	// Method says how numbers are scaled:
	//
	//   - "zscore" (the default): (v - mean) / standard deviation.
	//   - "minmax": (v - minimum) / range.
	//   - "robust": (v - median) / interquartile range, or the standard deviation if that range is 0.
	Method string
	// Nulls says what to do with a value that is null, NaN or infinite:
	//
	//   - "median" (the default): fill in the median, or the commonest category.
	//   - "skip": fit without the row, and give it null features.
	//   - "error": fail, in the fit and whenever the model is applied.
	Nulls string
	// Fill says what a missing value means in a column, which then is not missing any more. The value is
	// a number, true or false, a date as YYYY-MM-DD, an age in days, a duration such as "90m", or a category.
	Fill map[string]string
	// BlankCategory names categorical columns in which a missing value gets a feature of its own.
	BlankCategory []string
	// MaxBlank, unless 0, is the largest share of the columns that a row may lack. A row that lacks more is
	// left out of the fit, and gets null features. Columns in Fill are never lacking.
	MaxBlank float64
	// Wild says what to do with values that lie beyond a gap of several times the range of the rest:
	//
	//   - "limit" (the default): scale the column by the rest, and draw lone values and codes in.
	//   - "keep": treat them as any others.
	Wild string
	// Auto chooses Categorical, Log, BlankCategory, MaxBlank, SharedScale and Weights by what the columns
	// hold, wherever no other option does. A note says what it chose.
	Auto bool
	// Log names numeric columns that become asinh(v / unit) before they are scaled. That is a logarithm for
	// large values, and a straight line through 0. The unit is fitted, so the column's own does not matter.
	Log []string
	// Categorical names columns of any type to encode one-hot. Each of the 32 commonest values gets a
	// feature, and the rest share one more. These features are not scaled. Texts that differ only in case,
	// outer spaces or Unicode form are one value.
	Categorical []string
	// Dates names date or timestamp columns, which are scaled as numbers.
	Dates []string
	// Age names date or timestamp columns, which are scaled as the days before AsOf.
	Age []string
	// AsOf is a date as YYYY-MM-DD, or "today". Age requires it, and so does applying the model.
	AsOf string
	// Cyclic gives the period, from 1e-6 to 1e15, of each column whose values lie on a circle, such as
	// 24 for an hour. The column becomes the cosine and the sine of 2π·v / period.
	Cyclic map[string]float64
	// Geo names a latitude and then its longitude, in degrees, for each place. A place becomes three
	// features. A latitude beyond ±90, or a longitude beyond ±360, is an error.
	Geo []string
	// SharedScale names lists whose positions are all divided by one spread, as suits a text vector.
	SharedScale []string
	// Weights multiply the named columns' features after scaling, by 0 to 1e6. The default is 1. The
	// columns must be among the features already. A place takes one weight, by either of its names.
	Weights map[string]float64
	// Report, if set, gets a table that says how each column was treated.
	Report stage.Sink
}

// About implements stage.Stage.
func (*Options) About() stage.About {
	return stage.About{
		Name:    "normalize",
		Summary: "scale a table's columns into one vector of features",
		Details: "Appends features, a list of floats. By default it takes every numeric column but the label and evident identifiers, " +
			"and says which. A flag that takes columns also takes patterns, such as 'spend_*'. It buffers the whole input.",
		Example: "normalize --auto < customers.csv | elm-embed | kmedoids -k 4 > labelled.arrows",
	}
}

// Params implements stage.Stage.
func (o *Options) Params() []stage.Param {
	return []stage.Param{
		{Name: "auto", Value: &o.Auto, AddsFeatures: true,
			Help: "treat categories, flags, very skewed amounts, blanks and lists by their kind, leave out partition columns, and say which flags do the same"},
		{Name: "method", Value: &o.Method, Choices: []string{zscore, minmax, robust},
			Help: "the `METHOD` of scaling (by mean and deviation, to 0..1, or by median and quartiles)"},
		{Name: "nulls", Value: &o.Nulls, Choices: []string{fillNulls, skipNulls, refuseNulls},
			Help: "the `POLICY` for a missing value (fill it, give its row null features, or stop)"},
		{Name: "fill", Value: &o.Fill, Help: "say what a blank means, as `COLUMN=VALUE,...`"},
		{Name: "blank-category", Value: &o.BlankCategory, Help: "take a blank in these categorical `COLUMNS` as an answer of its own"},
		{Name: "max-blank", Value: &o.MaxBlank, Min: 0.01, Max: 1,
			Help: "give a row null features if more than this `SHARE` of its columns is blank (default: 1)"},
		{Name: "wild", Value: &o.Wild, Choices: []string{limitWild, keepWild},
			Help: "the `POLICY` for values far beyond all others, such as 99999 (let them set no scale, or treat them as any other)"},
		{Name: "log", Value: &o.Log, AddsFeatures: true, Help: "take the logarithm of these skewed `COLUMNS` before scaling; they may hold zeros and both signs"},
		{Name: "categorical", Value: &o.Categorical, AddsFeatures: true,
			Help: fmt.Sprintf("one-hot encode these `COLUMNS`; values beyond the %d commonest are pooled", maxCategories)},
		{Name: "dates", Value: &o.Dates, AddsFeatures: true, Help: "use these date or timestamp `COLUMNS` as numbers"},
		{Name: "age", Value: &o.Age, AddsFeatures: true, Help: "use these date or timestamp `COLUMNS` as the days before --as-of"},
		{Name: "as-of", Value: &o.AsOf, Help: "count ages back from this `DATE`: YYYY-MM-DD or today"},
		{Name: "cyclic", Value: &o.Cyclic, AddsFeatures: true, Min: shortestPeriod, Max: longestPeriod,
			Help: "put values such as hours on a circle, as `COLUMN=PERIOD,...`"},
		{Name: "geo", Value: &o.Geo, AddsFeatures: true, Help: "put the degrees in the columns `LAT,LON` on the globe"},
		{Name: "shared-scale", Value: &o.SharedScale, Help: "give all positions of these list `COLUMNS` one scale, as suits a text vector"},
		{Name: "weights", Value: &o.Weights, Min: 0, Max: 1e6, Help: "multiply columns after scaling, as `COLUMN=WEIGHT,...`"},
		{Name: "report", Value: &o.Report, Help: "list every column used, and its treatment, in `FILE`, in the format of its extension"},
	}
}

// Fit implements stage.Fitter.
func (o *Options) Fit(ctx context.Context, in *stage.Input) (stage.Model, error) {
	m, err := o.plan(in)
	if err != nil {
		return nil, err
	}
	if err := m.fitLogUnits(in); err != nil {
		return nil, err
	}
	tallies, err := m.tally(in)
	if err != nil {
		return nil, err
	}
	if err := m.fit(ctx, in, tallies, o); err != nil {
		return nil, err
	}
	if o.Report != nil {
		err = o.Report(m.report())
	}
	return m, err
}
