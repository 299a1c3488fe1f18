// Package filter fits chains of stages to Arrow record batches, and applies saved chains to new
// rows. It is the engine behind the elmpipe commands, and gives the same results.
//
// [Fit] runs a list of [Step] values over any array.RecordReader, such as one from [arrowio.NewReader]. A
// step's SaveModel receives the fitted chain as JSON. [Load] reads that back, and [Model.Apply] labels
// later rows with it, batch by batch. [Model.Bind] does the same for records that the caller hands over. Nothing is printed: set [Config.Log] to see notes and warnings.
//
// Errors that arose in a stage are wrapped in a [StepError]. A [stage.UsageError] means that the options
// are at fault, and a [stage.GateError] that the output is whole but fell short of a bar.
//
// Structs here may gain members: build them with field names.
package filter

import (
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/elmpipe/elmpipe/internal/remedy"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// Config holds the settings of a whole run. Its zero value is ready to use.
type Config struct {
	// Threads is the most goroutines that compute; 0 means one for each core.
	Threads int
	// TmpDir is where Fit spools a large input; "" means the system's temporary folder.
	TmpDir string
	// Stages, usually stages.All(), are the stages that may have worked on the input before. With them
	// the engine can tell their columns if the metadata is lost, and make a dropped features column again.
	Stages []stage.Stage
	// DropsModels says that the caller will not keep the models in the metadata of Fit's result, as most formats do not.
	// Unless a step has SaveModel, Fit then spares the time of recording what a check for drift would need.
	DropsModels bool
	// Log, if set, receives each message, from any goroutine.
	Log func(stage string, level Level, message string)
	// Progress, if set, is told how many rows a pass has done, or how many steps of a stage's own task,
	// from any goroutine. total is 0 while it is unknown.
	Progress func(stage, task string, done, total int64)
}

// Level says how much a message matters.
type Level int

// The levels of a message.
const (
	Note    Level = iota // what a stage chose or did
	Caution              // a result is doubtful
	Warning              // something is wrong with the input
)

// threadsPerCore caps Threads. More threads would gain no speed, and each has buffers of its own.
const threadsPerCore = 4

func (c Config) threads() int {
	if c.Threads > 0 {
		return min(c.Threads, threadsPerCore*runtime.GOMAXPROCS(0))
	}
	return runtime.GOMAXPROCS(0)
}

// reporter implements stage.Log. It passes one stage's messages and progress to the Config's functions.
type reporter struct {
	Config
	stage string
}

func (r reporter) Notef(format string, args ...any)    { r.logf(Note, format, args...) }
func (r reporter) Cautionf(format string, args ...any) { r.logf(Caution, format, args...) }
func (r reporter) Warnf(format string, args ...any)    { r.logf(Warning, format, args...) }

func (r reporter) logf(level Level, format string, args ...any) {
	if r.Log != nil {
		r.Log(r.stage, level, remedy.Text(fmt.Sprintf(format, args...)))
	}
}

func (r reporter) progress(task string, done, total int64) {
	if r.Progress != nil {
		r.Progress(r.stage, task, done, total)
	}
}

// taskAndPassProgress returns stage.Input's Progress, and that of the engine's own passes over the rows. The
// second is silent during a task of the stage's, which may make many passes at once.
func (r reporter) taskAndPassProgress() (func(task string, done, total int64), func(done, total int64)) {
	var inTask atomic.Bool
	onTask := func(task string, done, total int64) {
		inTask.Store(done < total)
		r.progress(task, done, total)
	}
	onPass := func(done, total int64) {
		if !inTask.Load() {
			r.progress("fitting", done, total)
		}
	}
	return onTask, onPass
}
