package app

import (
	"os"
	"strings"

	"github.com/elmpipe/elmpipe/cmd/internal/pipeline"
	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	runName   = "run"
	maxStages = 64
)

func runCommand() *command {
	c := &command{
		About: stage.About{
			Name:    runName,
			Summary: "run a pipeline in one process",
			Details: "Gives the result of the shell pipe, faster, and buffers the input once for all stages. Each stage takes its own flags. " +
				"Of run's flags, --columns, --exclude, --label and --row-weight go to the first stage, --drop-vectors and --save-model to the last, and the rest to all that can take them.",
			Example: "elmpipe run 'normalize --auto | elm-embed | kmedoids -k 4' -i customers.parquet -o segments.parquet",
		},
		operand:  "PIPELINE",
		ownFlags: func(*flagSet) {},
	}
	c.plan = func(j *job, text string) error {
		segments, err := pipeline.Split(text, os.PathSeparator)
		if err != nil {
			return stage.UsageError(err.Error())
		}
		if len(segments) > maxStages {
			return stage.Usagef("the pipeline has %d stages, above the limit of %d", len(segments), maxStages)
		}
		j.inheritance.offered = c.stageArguments
		for i, words := range segments {
			if err := j.planSegment(words, place{first: i == 0, last: i == len(segments)-1}); err != nil {
				return err
			}
		}
		if err := j.inheritance.checkTaken(); err != nil {
			return err
		}
		for _, override := range j.inheritance.overrides {
			j.log(runName, filter.Note, override)
		}
		return nil
	}
	return c
}

// place is where in a pipeline a command stands. A command on its own is both first and last.
type place struct{ first, last bool }

func (j *job) planSegment(words []string, at place) error {
	if words[0] == toolbox && len(words) > 1 {
		words = words[1:]
	}
	if words[0] == runName {
		return stage.UsageError("run cannot be a stage of its own pipeline")
	}
	if strings.HasPrefix(words[0], "-") {
		return stage.Usagef("a stage of the pipeline starts with %q; name its command before its flags", words[0])
	}
	_, err := j.parse(words, at)
	if err != nil && j.hasCommand(words[0]) {
		return &filter.StepError{Stage: words[0], Err: err}
	}
	return err
}
