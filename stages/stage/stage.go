// Package stage is the contract between the engine and the stages. A stage sees columns of plain
// numbers and text, and knows nothing of Arrow, files or flags.
//
// A stage is a struct of options that implements [Stage], and one of two more interfaces. A [Fitter] learns
// a [Model] from its [Input], and the engine appends the model's columns to every row. A [Summarizer]
// returns a table or a page in place of the rows. The package's example is a whole Fitter.
//
// Everything else is optional. A [Declarer] says what it needs beyond the defaults. A model can pass
// findings to later stages ([Finder]), flag unusual rows ([Watched]), match categories across column types
// ([Categorizer]), and state itself as SQL ([SQLModel]).
//
// A stage may fit others on some of its rows, with Input.FitSubset. In a pipeline, a stage finds an earlier one's
// column by its role, reads the Hint on that column's [Field], and receives [Findings].
//
// Structs and interfaces here may gain members: build structs with field names, and leave Data and
// Log for the engine to implement.
package stage

import "context"

// Stage is a set of options. Every stage is also a Fitter or a Summarizer.
type Stage interface {
	// About returns the stage's name and help text.
	About() About
	// Params describes each option, and points to its field. A zero value means the default.
	Params() []Param
}

// About names a stage and explains it to users.
type About struct {
	Name    string // of its command, and in saved models
	Summary string // one line
	Details string // what it appends and what it buffers
	Example string // a shell command
}

// Fitter is a stage that learns a model and appends the model's columns.
type Fitter interface {
	Stage
	// Fit learns a model. Given the same rows and Seed it must return the same one, whatever the Threads.
	// It returns a UsageError if the options are at fault.
	Fit(ctx context.Context, in *Input) (Model, error)
	// Load rebuilds a model from its JSON and its Inputs, which the engine saves beside it. The JSON may be
	// damaged, so Load returns an error unless the model can map rows without a panic.
	Load(saved []byte, inputs []Field) (Model, error)
}

// Model maps rows to new columns. It is immutable, and encoding/json saves it.
type Model interface {
	// Inputs are the columns that the Mapper reads, usually Input.Features. Later rows are matched by name.
	Inputs() []Field
	// Outputs are the columns that the Mapper fills. Each needs a Role and a Kind: Number, Integer, Boolean
	// or Vector. The engine names it by the user's prefix and its Role. There may be none.
	Outputs() []Field
	// NewMapper returns a Mapper for one goroutine.
	NewMapper() Mapper
}

// NullExplainer is a Model that can say why it gives some rows no result.
type NullExplainer interface {
	// WhyNull completes the sentence "3 of 100 rows get null, since". It may name a remedy, or be empty.
	WhyNull() string
}

// Categorizer is a Model that knows values of its Text inputs by their spelling. If such a column later
// has another type than in the fit, the engine spells its values as the categories are, or refuses it.
type Categorizer interface {
	// Categories returns the known values of one of the Inputs, or nil.
	Categories(input int) []string
}

// Mapper computes a model's columns for one block. in has a Column for each of the model's Inputs, and out
// one for each of its Outputs, which the engine has sized: Float32 for a Vector and Float64 for the rest.
//
// It must set every value of out, and a row's result must depend on that row alone. NaN stands for null.
// For a Vector, NaN in the first value makes the whole row null.
type Mapper func(in, out Block) error

// Summarizer is a stage that writes something about its input, in place of it. It reads only the
// columns that Input names, and those that stages appended other than vectors.
type Summarizer interface {
	Stage
	// Summarize returns what the stage's Declaration says that it writes.
	Summarize(ctx context.Context, in *Input) (*Summary, error)
}

// Summary is a Summarizer's result. With neither Table nor Document, the input passes on, which is
// only for a stage that has given its result to a Sink.
type Summary struct {
	Table *Table
	// Prose, if set, stands in for Table on a terminal. It is printed as it is, so the stage must escape
	// any text in it that came from the input.
	Prose string
	// Document is an HTML page.
	Document []byte
	// Gate, if set, is a GateError. The engine returns it after it has delivered the whole output.
	Gate error
}

// Table is a small result. A cell is nil, or by its field's kind a float64, int64, bool or string.
type Table struct {
	Fields []Field
	Rows   [][]any
}

// Sink takes a side table, such as a curve. The commands turn it into a flag that names a file.
type Sink func(*Table) error

// TextSink takes a side text, such as some SQL. The commands turn it into a flag that names a file.
type TextSink func(text string) error
