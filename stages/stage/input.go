package stage

import "context"

// Input is everything that a stage may look at. It has at least one row.
type Input struct {
	Data
	Log

	// Features are the columns to work on: those that the user named, or else as Declaration.Features says.
	// A Fitter gets at least one, and a Summarizer may get none.
	Features []Field
	// Unembedded are the columns from which Features were made, if those are an embedding and the input still has
	// them. Otherwise, or unless the stage declares Unembedded, they are Features. Clusters are judged in these,
	// since an embedding flatters its own.
	Unembedded []Field
	// Originals are the user's own columns, for a stage that declares Originals.
	Originals []Field
	// OriginalsAreNamed says that the user named the Originals, and did not just exclude some.
	OriginalsAreNamed bool
	// Identifiers names the Originals that are evident identifiers.
	Identifiers map[string]bool
	// Partitions names the numeric columns that would be among Features, had they not come from partition
	// folders. See Param.AddsFeatures.
	Partitions []string
	// Label holds the known classes, read as Text, or is nil.
	Label *Field
	// Previous holds the cluster that an older model gives each row, or is nil.
	Previous *Field
	// Segments are the names that the user gave the clusters of Find(RoleCluster), by their numbers.
	Segments map[int]string
	// Sources returns the columns that were read to make the named one, as far as the input still has them.
	// There are none for a user's column, or if the stream's metadata is lost. It is nil unless the stage
	// declares Sources.
	Sources func(column string) []Field
	// History lists the stages upstream, in order, as far as the stream's metadata tells.
	History []Step
	// Findings are those of the stages upstream.
	Findings Findings
	// Match returns the columns that a name or a shell-style pattern in the stage's option stands for,
	// or a UsageError if there is none. A pattern passes over the label and the excluded columns.
	Match func(option, pattern string) ([]string, error)
	// FitSubset fits other stages on some of the rows, which it spools, and returns them as one model. It
	// is nil unless the stage declares FitsSubsets. Several goroutines may call it, and it logs nothing.
	//
	// The model's Inputs can be read from Data. Its Outputs are those of all the stages, in order. Row
	// numbers are the subset's own, so an output that depends on them, such as RoleMedoid, means nothing.
	FitSubset func(ctx context.Context, subset Subset) (Model, error)
	// ScanWeighted is Scan for a visitor that counts each row as [Block.Weight] says. Its time does not grow with
	// the row weights. Rows have the same numbers in each such scan, but not those that they have in Data.
	ScanWeighted func(fields []Field, newVisitor func() Visitor) error
	// RowWeight is nil unless the rows have weights. Unweighted then has each row once, for a stage that must have
	// their exact sums. Otherwise it is Data.
	RowWeight  *Field
	Unweighted Data
	// StandsFor is how many of the user's rows each of these stands for. It is 1, except in a sample for FitSubset.
	StandsFor float64
	// Unwatched says that no later rows will be checked for drift against the model, so it needs no record for [Watched].
	Unwatched bool
	// Progress shows the user how many steps of a long task are done. From the first call until done
	// reaches total, the engine does not show its own passes over the rows. Any goroutine may call it.
	Progress func(task string, done, total int64)

	// Seed must be the source of all the stage's randomness.
	Seed uint64
	// Threads is the most goroutines that the stage should compute on. It must not change the result.
	Threads int
	// SampleLimit is the most rows that a costly fit may look at, or 0 for the stage's default.
	SampleLimit int
}

// Step is a stage that ran upstream.
type Step struct {
	Stage           string
	Inputs, Outputs []Field
	// Findings are the stage's own, whatever their scope.
	Findings Findings
}

// Data is the whole input, which can be read any number of times.
//
// If the rows have weights, Data holds each row as many times as its weight says, and numbers those
// copies as its rows. A Mapper still gets each row once: see [Block.SourceRow].
type Data interface {
	// Rows is the number of rows.
	Rows() int64
	// Find returns the latest column with this role. If there is none, it returns the column of that name.
	Find(role string) (Field, bool)
	// Scan visits every row, on all threads, in blocks that do not depend on the thread count or
	// on the input's batches. It calls newVisitor once for each goroutine.
	Scan(fields []Field, newVisitor func() Visitor) error
	// Sample returns min(n, Rows) rows, spread evenly over the input by the seed, and their numbers
	// in rising order. The same n gives the same rows.
	Sample(fields []Field, n int) (Block, []int64, error)
}

// Visitor works on one block of a scan, while other goroutines work on other blocks. It may return a merge
// function, which adds its result to the whole. Merges run one at a time, in the order of the blocks, and
// before the same Visitor is called again. So they need no lock, and sums do not depend on the threads.
type Visitor func(Block) (merge func())

// Log carries messages to the user.
type Log interface {
	// Notef says what the stage chose or did.
	Notef(format string, args ...any)
	// Cautionf says that a result is doubtful.
	Cautionf(format string, args ...any)
	// Warnf says that something is wrong with the input. In strict mode it fails the run.
	Warnf(format string, args ...any)
}
