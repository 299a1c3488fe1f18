// Package remedy words a message for whoever will read it.
//
// Messages are written for a user of the commands: they name flags, and at times a command line. Wherever one leaves
// the library, as an error, a note or prose, it passes through [Text], which names the Go caller's fields instead.
package remedy

import (
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
)

// isCommand holds for the whole process, since one error may pass through several calls of the library.
var isCommand atomic.Bool

// KeepFlags leaves every message as it is written. A command calls it first.
func KeepFlags() { isCommand.Store(true) }

// fields has the flags that are no field of a stage's Options by the same name.
var fields = map[string]string{
	"-i": "FindFiles",

	"--columns": "Step.Columns", "--exclude": "Step.Exclude", "--row-weight": "Step.RowWeight", "--sample": "Step.Sample", "--like": "Step.Like",

	"--max-drift": "ApplyOptions.MaxDrift", "--drift-by": "ApplyOptions.DriftBy", "--drift-window": "ApplyOptions.DriftWindow",
	"--dialect": "SelectOptions.Dialect", "--table": "the table",

	"--delimiter": "CSVOptions.Delimiter", "--encoding": "CSVOptions.Encoding", "--decimal": "CSVOptions.Decimal",
	"--date-order": "CSVOptions.DateOrder", "--first-year": "CSVOptions.FirstYear", "--header": "CSVOptions.Header",
	"--no-quotes": "CSVOptions.NoQuotes", "--text": "CSVOptions.Text",

	"--to": "WriteOptions.Format", "--keep-model": "arrowio.KeepModels",

	// Several structs have these.
	"--label": "Label", "--prefix": "Prefix", "--as-of": "AsOf", "--tmp-dir": "TmpDir", "--null-values": "Step.NullValues or CSVOptions.Nulls",
}

// phrases has the remedies that are more than a flag, each as a pattern and its replacement. The first that matches counts.
var phrases = [][2]string{
	{"which only the elmpipe command reads: put `elmpipe` .*", "so set ReadOptions.Parquet to parquet.NewReader"},
	{"start the pipeline with `for f in [^`]*`", "read the files one by one"},
	{"start the pipeline with `(\\w+) [^`]*`", "read what $1 makes of it"},
	{", or run `[^`]*`", ""},
	{"pass it through `elmpipe convert`", "leave CSVOptions.Earlier out"},
	{"join the streams that `elmpipe convert` makes of them", "read the files one by one"},
	{"`elmpipe apply`", "Model.Apply"},
	{"give elmpipe sql a --prefix", "set SelectOptions.Prefix"},
	{"rows with apply or sql", "rows with Model.Apply or Model.Select"},
	{"rows with apply", "rows with Model.Apply"},
	{"pipe Arrow straight", "pass the records, with their schema's metadata, straight"},
	{"add --to csv", "read the Result's records"},
	{"run elmpipe (describe|rules)", "use the stage $1"},
}

// pieces matches a user's text, which messages put in double quotes, or else a phrase or a flag. It is
// compiled late, so that no command pays for it.
var pieces = sync.OnceValue(func() *regexp.Regexp {
	patterns := []string{`"(?:[^"\\]|\\.)*"`}
	for _, phrase := range phrases {
		patterns = append(patterns, phrase[0])
	}
	return regexp.MustCompile(strings.Join(append(patterns, `\B(?:--[a-z]+(?:-[a-z]+)*|-[ik])\b`), "|"))
})

// Text returns the message for a Go caller, unless KeepFlags was called.
func Text(message string) string {
	if isCommand.Load() {
		return message
	}
	return pieces().ReplaceAllStringFunc(message, respell)
}

func respell(piece string) string {
	if piece[0] == '"' {
		return piece
	}
	if piece[0] == '-' {
		return field(piece)
	}
	for _, phrase := range phrases {
		if pattern := regexp.MustCompile(phrase[0]); pattern.MatchString(piece) {
			return pattern.ReplaceAllString(piece, phrase[1])
		}
	}
	return piece
}

// field spells --max-blank as Options.MaxBlank, unless that flag is listed.
func field(flag string) string {
	if name, isListed := fields[flag]; isListed {
		return name
	}
	name := "Options."
	for word := range strings.SplitSeq(strings.TrimLeft(flag, "-"), "-") {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

// Error is Text for an error, which may be nil. It wraps only one whose message it changes.
func Error(err error) error {
	if err == nil || Text(err.Error()) == err.Error() {
		return err
	}
	return respelled{err}
}

type respelled struct{ error }

func (r respelled) Error() string { return Text(r.error.Error()) }
func (r respelled) Unwrap() error { return r.error }
