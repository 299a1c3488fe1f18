package app

import (
	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// The groups of flags, in the order of the help.
const (
	groupOwn     = "Options"
	groupColumns = "Columns"
	groupOutput  = "Output"
	groupRunning = "Running"
)

var groupInput = "Input (" + inputFormatsHelp() + ")"

var groups = []string{groupOwn, groupColumns, groupOutput, groupInput, groupRunning}

const (
	maxThreads = 1024
	maxSample  = 10_000_000
)

// stepSettings are the flags that each stage of a pipeline has for itself.
type stepSettings struct {
	filter.Step
	saveModels []string
	like       string
}

// newFlagSet returns all of a command's flags, bound to the job.
func newFlagSet(j *job, c *command) *flagSet {
	s := &flagSet{job: j}
	s.addPerStage(func() { c.ownFlags(s) })
	if c.act != nil {
		return s
	}
	s.addOutputFlags()
	s.addPerStage(func() { s.addStepFlags(&c.settings) })
	s.addInputFlags()
	s.addRunningFlags()
	for _, o := range s.options {
		_, o.hidden = c.refused[o.name]
	}
	return s
}

func (s *flagSet) addStepFlags(step *stepSettings) {
	s.addAdditive(groupColumns, "columns", "use these `COLUMNS` as the features, with commas between them", appendNames(&step.Columns))
	s.addAdditive(groupColumns, "exclude", "keep these `COLUMNS` out of the features", appendNames(&step.Exclude))
	s.add(groupColumns, "label", "the `COLUMN` of known classes: never a feature, and inherited by later stages", setText(&step.Label))
	s.add(groupColumns, "row-weight", "count each row as many times as this `COLUMN` says: never a feature, and inherited by later stages", setText(&step.RowWeight))
	s.add(groupColumns, "prefix", "put `TEXT` before the names of the appended columns", setParsed(&step.Prefix, verbatim, "any text"))
	s.addSwitch(groupColumns, "drop-vectors", "leave the features and elm columns out of the output", &step.DropVectors)
	s.addAdditive(groupOutput, "save-model", "save the whole chain, up to and including this stage, to `FILE`", appendText(&step.saveModels))
	s.add(groupRunning, "seed", "seed all randomness with `N` (default: 0)", setParsed(&step.Seed, parseSeed, "a whole number, 0 or more"))
	s.addParam(groupRunning, stage.Param{Name: "sample", Value: &step.Sample, Min: 1, Max: maxSample,
		Help: "let a costly fit look at no more than `N` rows; every row is still labelled"})
}

func (s *flagSet) addInputFlags() {
	j := s.job
	csv := &s.job.read.CSV
	s.addAdditive(groupInput, "input,i", "read `FILE`, or a folder or a quoted pattern; repeat it to read several as one table (default: stdin)",
		appendText(&j.inputNames))
	s.add(groupInput, "delimiter", "CSV: the `CHARACTER` between fields, or tab", setText(&csv.Delimiter))
	s.add(groupInput, "encoding", "CSV: the text encoding's `NAME`, such as windows-1252 (default: utf-8)", setText(&csv.Encoding))
	s.add(groupInput, "decimal", "CSV: the decimal `MARK`: point or comma", setText(&csv.Decimal))
	s.add(groupInput, "date-order", "CSV: the `ORDER` of a date such as 01/02/2024: dmy or mdy", setText(&csv.DateOrder))
	s.add(groupInput, "first-year", "CSV: the earliest `YEAR` that two digits stand for, such as 1930", setWhole(&csv.FirstYear))
	s.add(groupInput, "header", "CSV: the number of the `LINE` that holds the names, or none", setText(&csv.Header))
	s.addSwitch(groupInput, "no-quotes", "CSV: read a quote as an ordinary character", &csv.NoQuotes)
	s.addAdditive(groupInput, "null-values", "read these `VALUES` as missing, in any format; a number matches however it is spelled", appendNames(&csv.Nulls))
	s.addAdditive(groupInput, "text", "CSV, NDJSON and Hive folders: keep these `COLUMNS` as text", appendNames(&csv.Text))
}

func (s *flagSet) addOutputFlags() {
	j := s.job
	s.add(groupOutput, "output,o", "replace `FILE` atomically, in the format of its extension (default: stdout)", setText(&j.outputPath))
	to := s.add(groupOutput, "to", "write this `FORMAT`: "+outputFormatsHelp(), setText(&j.to))
	to.choices = formatNames()
	s.addAdditive(groupOutput, "partition-by", "write Hive folders of Parquet, by these `COLUMNS`, into the folder that -o names; only those partitions are replaced",
		appendNames(&j.partitionBy))
	s.addOverride(groupOutput, "keep-model", "keep the fitted models, which hold values of the rows, in the metadata (default: only in an Arrow stream)", &j.keepModel)
	s.addOverride(groupOutput, "spreadsheet-safe", "in CSV and TSV, put an apostrophe before all text that starts with =, +, - or @, "+
		"or with =false before none (default: before formulas)", &j.spreadsheetSafe)
}

func (s *flagSet) addRunningFlags() {
	j := s.job
	s.addParam(groupRunning, stage.Param{Name: "threads", Value: &j.threads, Min: 1, Max: maxThreads,
		Help: "compute on `N` threads, which never changes a result (default: all cores)"})
	s.addSwitch(groupRunning, "strict", "make warnings about the input errors", &j.strict)
	s.addSwitch(groupRunning, "quiet", "show no notes and no progress", &j.quiet)
	s.add(groupRunning, "tmp-dir", "spool large input in `FOLDER` (default: the system's)", setText(&j.read.TmpDir))
}
