package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// transform is one link between the job's input and its output.
type transform func(context.Context, array.RecordReader) (array.RecordReader, error)

// plan stores the flags that cli has parsed for a command, and adds the command's work to the job.
func (j *job) plan(c *command, operands []string, at place) error {
	if c.act != nil {
		return j.planAction(c, operands, at)
	}
	if c.operand == "" && len(operands) > 0 {
		return stage.Usagef("unexpected argument %q; name the input with -i, or redirect it with <", operands[0])
	}
	if c.operand != "" && len(operands) != 1 {
		return stage.Usagef("give one %s, not %d arguments, as in: %s", c.operand, len(operands), c.Example)
	}

	// The command's own options come first, since they decide which of the shared flags apply.
	var own, shared []argument
	for _, arg := range c.flags.uses {
		if c.flags.named(arg.name).group == groupOwn {
			own = append(own, arg)
		} else {
			shared = append(shared, arg)
		}
	}
	if err := j.admit(c, own, at); err != nil {
		return err
	}
	c.refuseIdleFlags()
	inherited := j.inheritance.share(c, shared, at)
	if err := j.admit(c, slices.Concat(inherited, shared), at); err != nil {
		return err
	}
	return c.plan(j, cmp.Or(operands...))
}

// planAction makes a command that reads no rows the job's whole work.
func (j *job) planAction(c *command, operands []string, at place) error {
	if c.Name != j.name {
		return stage.Usagef("it reads no rows, so it cannot be a stage of a pipeline; run it by itself, as in: %s", c.Example)
	}
	j.action = func() error { return c.act(j, operands) }
	return j.admit(c, c.flags.uses, at)
}

func (j *job) addStep(s stepSettings) (err error) {
	if err := j.checkOpen(); err != nil {
		return err
	}
	if j.atInput() {
		s.CSV = j.read.CSV
		s.NullValues = j.read.CSV.Nulls
		j.read.Unused = func(input *arrow.Schema) []string { return s.Unused(input, stages.All()) }
		_, j.fitsInput = s.Stage.(stage.Fitter)
	}
	if s.like != "" {
		s.Like, err = j.loadModel(s.like)
		if err != nil {
			return err
		}
	}
	var models []io.Writer
	for _, path := range s.saveModels {
		models = append(models, j.addSideFile(path))
	}
	if models != nil {
		s.SaveModel = io.MultiWriter(models...)
	}
	j.steps = append(j.steps, s.Step)
	declared := stage.Declared(s.Stage)
	j.document = declared.Writes == stage.WritesDocument
	j.summarizes = j.summarizes || j.document || declared.Writes == stage.WritesTable
	j.gated = j.gated || declared.Gates
	return nil
}

func (j *job) addTransform(t transform) error {
	j.closeSteps()
	j.transforms = append(j.transforms, t)
	return j.checkOpen()
}

// atInput reports whether what is planned next reads the input itself.
func (j *job) atInput() bool { return j.steps == nil && j.transforms == nil }

// checkOpen returns an error if nothing more can follow what has been planned.
func (j *job) checkOpen() error {
	if j.document {
		return stage.UsageError("the stage before this one writes a page in place of the rows, so it must be the last stage")
	}
	return nil
}

// closeSteps turns the pending steps into one transform. A first stage marks the null values itself, so that
// its model remembers them. If no stage reads the input, marking them becomes a transform of its own.
func (j *job) closeSteps() {
	if values := j.read.CSV.Nulls; j.atInput() && len(values) > 0 {
		j.transforms = append(j.transforms, func(ctx context.Context, in array.RecordReader) (array.RecordReader, error) {
			return filter.MarkNulls(ctx, in, values)
		})
	}
	if steps := j.steps; steps != nil {
		j.steps = nil
		place := len(j.transforms)
		j.transforms = append(j.transforms, func(ctx context.Context, in array.RecordReader) (array.RecordReader, error) {
			steps[0].CSV.Earlier = j.conventions // known only now that the input is read
			config := j.config()
			isLast := place == len(j.transforms)-1 // a later fit may save these models with its own
			config.DropsModels = isLast && !j.models().KeptIn(j.out.format)
			return filter.Fit(ctx, in, config, steps...)
		})
	}
}

func (j *job) loadModel(path string) (*filter.Model, error) {
	j.modelPaths = append(j.modelPaths, path)
	model, err := readModel(path)
	if err != nil {
		return nil, fmt.Errorf("cannot load the model %q: %w", path, withoutPath(err))
	}
	return model, nil
}

func readModel(path string) (*filter.Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it is only read
	return filter.Load(file, stages.All())
}
