// Package app is the command line: flags, help, signals and exit codes around the engine.
//
// A run has two halves. First urfave/cli parses each command (cli.go), and the command adds its work to
// the one job (plan.go). Then the job opens its outputs, reads the input, and writes the result (job.go).
// A stage's command, flags and help all come from its About, Params and Declaration (commands.go).
package app

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/cmd/internal/console"
	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/internal/remedy"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	exitFailure = 1
	exitUsage   = 2
	exitGate    = 3
	// exitSignal plus a signal's number is what a shell reports for a process that the signal killed.
	exitSignal = 128
)

const toolbox = "elmpipe"

// Extras are the parts that only the elmpipe binary links, so that the stage binaries stay small.
type Extras struct {
	NewReport    func() stage.Stage
	ReadParquet  func(r io.ReaderAt, size int64) (array.RecordReader, error)
	WriteParquet func(w io.Writer, schema *arrow.Schema, o arrowio.WriteOptions) (arrowio.Writer, error)
}

// StageMain is the main function of one stage's own binary.
func StageMain(name string) {
	j := newJob(Extras{}, name)
	j.standalone = true
	j.exit(j.runCommandLine(append([]string{name}, os.Args[1:]...)))
}

// Main is the main function of elmpipe.
func Main(extras Extras) {
	j := newJob(extras, toolbox)
	if len(os.Args) == 2 && os.Args[1] == predictName {
		j.exit(j.predict())
	}
	j.exit(j.runCommandLine(os.Args[1:]))
}

func newJob(extras Extras, name string) *job {
	remedy.KeepFlags()
	j := &job{extras: extras, name: name, console: console.New(os.Stderr)}
	limitGarbage()
	signal.Ignore(syscall.SIGPIPE) // a closed pipe then comes back as a write error
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	go j.dieOn(signals)
	return j
}

// dieOn waits for a signal, cleans up, and then lets the signal kill the process, so that a calling script stops too.
func (j *job) dieOn(signals <-chan os.Signal) {
	s := <-signals
	j.exiting.Lock()
	j.files.Discard()
	j.console.EndProgress()
	signal.Reset(s)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(exitSignal + int(s.(syscall.Signal)))
}

// exit ends the process with the code for err. The lock keeps it from racing with a signal's clean-up.
func (j *job) exit(err error) {
	j.exiting.Lock()
	j.files.Discard()
	j.console.EndProgress()
	if err == nil {
		os.Exit(0)
	}
	step := j.sayError(err)
	if !isGate(err) {
		j.spoilOutput(step)
	}
	os.Exit(exitCode(err))
}

func exitCode(failure error) int {
	if isGate(failure) {
		return exitGate
	}
	if _, usage := errors.AsType[stage.UsageError](failure); usage {
		return exitUsage
	}
	return exitFailure
}

// sayError writes a line for the error, or for each failed gate, and returns the last with its stage.
func (j *job) sayError(err error) (step *filter.StepError) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && isGate(err) {
		for _, part := range joined.Unwrap() {
			step = j.sayError(part)
		}
		return step
	}
	step, named := errors.AsType[*filter.StepError](err)
	if !named {
		step = &filter.StepError{Stage: j.name, Err: err}
	}
	j.console.Say(step.Stage, step.Err.Error())
	return step
}

func isGate(err error) bool {
	_, gate := errors.AsType[stage.GateError](err)
	return gate
}
