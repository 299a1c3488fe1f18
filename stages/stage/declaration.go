package stage

// Declarer is a Stage that tells the engine what it needs and what it gives. A stage without this
// method gets the defaults that [Declared] describes.
type Declarer interface {
	// Declare may depend on the options. It is called any number of times, and before any row is read.
	Declare() Declaration
}

// Declaration is all that the engine and the commands know of a stage's work. The zero value describes
// a Fitter that reads the latest vector and appends columns.
type Declaration struct {
	// Features says which vector becomes Input.Features when the user names no columns.
	Features FeatureChoice
	// Originals asks for Input.Originals. The user's choice of columns then picks those, and not the features.
	Originals bool
	// Previous says that the stage can number its clusters as Input.Previous does. It then takes --like.
	Previous bool
	// FitsSubsets asks for Input.FitSubset.
	FitsSubsets bool
	// Sources asks for Input.Sources.
	Sources bool
	// Unembedded asks for Input.Unembedded.
	Unembedded bool

	// Writes says what comes out.
	Writes OutputKind
	// Gates says that the options set a bar, so the Summary may have a Gate. A command then finishes
	// its work even if nobody reads its output.
	Gates bool
	// Roles describes the appended columns for which this package has no Role constant.
	Roles []Role
}

// FeatureChoice is a way to choose among the vectors that earlier stages appended. Where there is none,
// every way takes the user's numeric columns.
type FeatureChoice int

// The ways to choose features.
const (
	// LatestVector takes the vector that was appended last, such as an embedding.
	LatestVector FeatureChoice = iota
	// ScaledFeatures prefers the column with RoleFeatures, which the engine makes again if it was dropped.
	// It suits a stage that measures clusters, since an embedding would flatter its own. Without that column, a
	// Summarizer gets the user's columns that the clusterer read, if it read no others.
	ScaledFeatures
	// NoFeatures is for a stage that does not look at Input.Features. The user is not told of them.
	NoFeatures
)

// OutputKind is what a stage sends downstream.
type OutputKind int

// The kinds of output.
const (
	// WritesColumns is the input, with the model's columns appended.
	WritesColumns OutputKind = iota
	// WritesInput is the input as it came. The stage only passes on findings, or fills a Sink.
	WritesInput
	// WritesTable is Summary.Table, in place of the input.
	WritesTable
	// WritesDocument is Summary.Document, in place of the input.
	WritesDocument
)

// Declared returns a stage's Declaration. If the stage is no Declarer, a Fitter reads the latest vector
// and appends columns, and a Summarizer reads the scaled features and writes a table.
func Declared(s Stage) Declaration {
	switch s := s.(type) {
	case Declarer:
		return s.Declare()
	case Summarizer:
		return Declaration{Features: ScaledFeatures, Writes: WritesTable}
	}
	return Declaration{}
}
