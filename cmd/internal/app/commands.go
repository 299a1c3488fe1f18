package app

import (
	"context"
	"slices"

	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// command is a stage or a tool, with fresh settings for one use.
type command struct {
	stage.About
	// operand names the one positional argument, if the command has one.
	operand  string
	settings stepSettings
	// ownFlags adds the flags that only this command has. flags holds those and the shared ones.
	ownFlags func(*flagSet)
	flags    *flagSet
	// refused holds the shared flags that cannot apply, and what about the command is the reason.
	// Those that no option of the command can bring into use stay out of the help.
	refused map[string]string
	// stageArguments are the per-stage flags that were given.
	stageArguments []argument
	// plan adds the command's work to the job, once its flags are read.
	plan func(j *job, operand string) error
	// act takes the place of plan in a command that reads no rows. Such a command has only its own flags,
	// counts its operands itself, and cannot be a stage of a pipeline.
	act func(j *job, operands []string) error
}

// refuseIdleFlags refuses the shared flags that a stage's options, now that they are set, leave without a use.
func (c *command) refuseIdleFlags() {
	s := c.settings.Stage
	if _, refused := c.refused["prefix"]; s != nil && !refused && stage.Declared(s).Writes != stage.WritesColumns {
		c.refuse("appends no column with these options", "prefix")
	}
}

func (c *command) refuse(reason string, flags ...string) {
	if c.refused == nil {
		c.refused = map[string]string{}
	}
	for _, name := range flags {
		c.refused[name] = reason
	}
}

// commands returns every command, with fresh settings and with flags that are bound to the job.
func (j *job) commands() []*command {
	all := stages.All()
	if j.extras.NewReport != nil {
		all = append(all, j.extras.NewReport())
	}
	var commands []*command
	for _, s := range all {
		commands = append(commands, stageCommand(s))
	}
	commands = append(commands, applyCommand(), nameCommand(), sqlCommand(), convertCommand(), runCommand())
	for _, c := range commands {
		c.flags = newFlagSet(j, c)
	}
	return commands
}

func (j *job) hasCommand(name string) bool {
	return slices.ContainsFunc(j.commands(), func(c *command) bool { return c.Name == name })
}

func stageCommand(s stage.Stage) *command {
	c := &command{About: s.About()}
	c.settings.Stage = s
	declared := stage.Declared(s)
	if _, summarizes := s.(stage.Summarizer); summarizes {
		c.refuse("appends no column and reads the latest clustering", "prefix")
	}
	if declared.Writes == stage.WritesDocument {
		c.refuse("writes an HTML page", "to")
	}
	c.ownFlags = func(flags *flagSet) {
		for _, p := range s.Params() {
			flags.addParam(groupOwn, p)
		}
		if declared.Previous {
			flags.add(groupOwn, "like", "number the clusters as the older `MODEL` does", setText(&c.settings.like))
		}
	}
	c.plan = func(j *job, _ string) error { return j.addStep(c.settings) }
	return c
}

func applyCommand() *command {
	var report stage.Sink
	options := filter.ApplyOptions{Report: &report}
	c := &command{
		About: stage.About{
			Name:    "apply",
			Summary: "label new rows with a saved model",
			Details: "Appends the columns of every stage in MODEL, segment if its clusters have names, and drift, which flags the rows " +
				"unlike the fitted data. Columns match by name. It does not buffer: each batch is written as soon as it is read " +
				"(text, Parquet and Arrow files on a pipe are spooled first).",
			Example: "elmpipe apply segments.json --max-drift 0.1 -i today.parquet -o labelled.parquet",
		},
		operand: "MODEL",
	}
	c.refuse("fits nothing and labels every row", "columns", "exclude", "row-weight", "save-model", "seed", "sample")
	c.ownFlags = func(flags *flagSet) {
		flags.add(groupOwn, "as-of", "count ages back from this `DATE`: YYYY-MM-DD or today (required if the model has normalize --age)", setText(&options.AsOf))
		const help = "exit with code 3 if more than this `SHARE` of the rows, from 0 to 1, is unlike the fitted data, " +
			"or has moved within a column or between the clusters"
		flags.add(groupOwn, "max-drift", help, func(text string) error {
			options.MaxDrift = new(float64)
			if err := setNumber(options.MaxDrift)(text); err != nil {
				return err
			}
			return stage.Param{Name: "max-drift", Value: options.MaxDrift, Max: 1}.Check(true)
		})
		flags.add(groupOwn, "drift-by", "judge the rows of each value of `COLUMN` apart, such as each day's", setText(&options.DriftBy))
		flags.addParam(groupOwn, stage.Param{Name: "drift-window", Value: &options.DriftWindow, Min: 1, Max: 1e9,
			Help: "judge every `ROWS` rows as they pass, and end the output after the first that fail --max-drift"})
		flags.addParam(groupOwn, stage.Param{Name: "report", Value: &report,
			Help: "write how far each column and the clusters' shares have drifted to `FILE`, in the format of its extension"})
	}
	c.plan = func(j *job, path string) error {
		model, err := j.loadModel(path)
		if err != nil {
			return err
		}
		if j.atInput() {
			j.inputModel = model
			j.read.Unused = model.Unused
		}
		j.gated = j.gated || options.MaxDrift != nil
		if options.DriftWindow > 0 && report != nil {
			report = j.keptCurrent(report, j.sideFiles[len(j.sideFiles)-1])
		}
		options.Label = c.settings.Label
		options.Prefix = c.settings.Prefix
		options.DropVectors = c.settings.DropVectors
		return j.addTransform(func(ctx context.Context, in array.RecordReader) (array.RecordReader, error) {
			return model.Apply(ctx, in, j.config(), options)
		})
	}
	return c
}

func convertCommand() *command {
	c := &command{
		About: stage.About{
			Name:    "convert",
			Summary: "change the format, and nothing else",
			Details: "It does not buffer an Arrow stream; text, Parquet and Arrow files on a pipe are spooled first.",
			Example: "elmpipe convert -i labelled.arrows -o labelled.parquet",
		},
		ownFlags: func(*flagSet) {},
	}
	c.refuse("only changes the format", "columns", "exclude", "label", "row-weight", "prefix", "save-model", "seed", "sample")
	c.plan = func(j *job, _ string) error {
		if c.settings.DropVectors {
			return j.addTransform(filter.DropVectors)
		}
		return j.checkOpen()
	}
	return c
}
