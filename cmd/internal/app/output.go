package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"syscall"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/cmd/internal/console"
	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// output is the job's main output.
type output struct {
	io.WriteCloser
	// direct is the stream that a reader sees at once, or nil for a file that appears when whole.
	direct *os.File
	format arrowio.Format
	// newWriter starts the rows, and rows is its result.
	newWriter func(*arrow.Schema) (arrowio.Writer, error)
	rows      arrowio.Writer
}

func (j *job) openOutputs() error {
	if err := j.checkPaths(); err != nil {
		return err
	}
	open := j.openFile
	if j.partitionBy != nil {
		open = j.openPartitions
	}
	out, err := open()
	if err != nil {
		return err
	}
	j.out = out
	if err := j.checkOutputFormat(out.format); err != nil {
		return err
	}
	if out.direct != nil {
		widenPipe(out.direct)
	}
	return j.openSideFiles()
}

// openFile starts a main output that is a file or stdout.
func (j *job) openFile() (_ *output, err error) {
	out := &output{direct: os.Stdout}
	var destination io.Writer = os.Stdout
	if !j.writesStdout() {
		if info, err := os.Stat(j.outputPath); err == nil && info.IsDir() || os.IsPathSeparator(j.outputPath[len(j.outputPath)-1]) {
			return nil, fmt.Errorf("cannot write %q: it is a folder; name a file, or give --partition-by", j.outputPath)
		}
		file, err := j.files.Create(j.outputPath)
		if err != nil {
			return nil, err
		}
		destination = file
		out.direct = file.Direct()
	}
	out.format, err = j.outputFormat(console.IsTerminal(out.direct))
	if err != nil {
		return nil, err
	}
	out.newWriter = func(schema *arrow.Schema) (arrowio.Writer, error) {
		return j.newWriter(out, schema, out.format, console.Width(out.direct))
	}
	out.WriteCloser, err = compressed(destination, j.outputPath, out.format)
	return out, err
}

func copyRecords(w arrowio.Writer, records array.RecordReader) error {
	for records.Next() {
		if err := w.Write(records.Record()); err != nil {
			return err
		}
	}
	return records.Err()
}

// writeTable writes a small table, and marks it as whole.
func (j *job) writeTable(w io.Writer, t *stage.Table, format arrowio.Format, width int) error {
	records := filter.NewTableReader(t)
	defer records.Release()
	writer, err := j.newWriter(w, records.Schema(), format, width)
	if err != nil {
		return err
	}
	if err := copyRecords(writer, records); err != nil {
		return err
	}
	return writer.Close()
}

// write sends the result out. It writes the main output's end marker last, after everything that could
// still fail, so that a failed run's output never looks whole.
func (j *job) write(ctx context.Context, records *pastGate) error {
	err := j.writeBody(records)
	readerLeft := isClosedPipe(err)
	if readerLeft && !j.gated && j.sideFiles == nil {
		return nil
	}
	if err != nil && !readerLeft {
		return err
	}
	for records.Next() { // a gate and the side files count even if nobody reads the rows
	}
	if err := cmp.Or(context.Cause(ctx), records.Err()); err != nil {
		return err
	}
	for _, side := range j.sideFiles {
		if err := side.deliver(); err != nil {
			return err
		}
	}
	j.console.EndProgress()
	j.noteDefused()
	if readerLeft {
		return nil
	}
	if j.partitionBy != nil && j.failedGates() != nil {
		j.withholdPartitions()
		return nil
	}
	if err := j.out.finish(); !isClosedPipe(err) {
		return err
	}
	return nil
}

// finish marks the output as whole.
func (o *output) finish() error {
	if o.rows != nil {
		if err := o.rows.Close(); err != nil {
			return err
		}
	}
	return o.Close()
}

// noteDefused says how much of the job's CSV and TSV is not exactly the text that it was given.
func (j *job) noteDefused() {
	var cells int64
	for _, writer := range j.defusers {
		cells += writer.Defused()
	}
	if cells == 0 {
		return
	}
	counted := fmt.Sprintf("%d cells", cells)
	if cells == 1 {
		counted = "1 cell"
	}
	j.log(j.name, filter.Note, "put an apostrophe before "+counted+" that a spreadsheet would take for a formula; --spreadsheet-safe=false writes text exactly")
}

func (j *job) writeBody(records *pastGate) error {
	out := j.out
	if fitted, ok := records.RecordReader.(*filter.Result); ok && (fitted.Document != nil || fitted.Prose != "" && out.format == arrowio.Table) {
		j.console.EndProgress()
		_, err := io.WriteString(out, cmp.Or(string(fitted.Document), fitted.Prose))
		return err
	}
	if console.IsTerminal(out.direct) && out.format != arrowio.Table {
		j.console.EndProgress() // the bar would land among the rows
	}
	rows, err := out.newWriter(records.Schema())
	if err != nil {
		return err
	}
	out.rows = rows
	return copyRecords(rows, records)
}

func isClosedPipe(err error) bool {
	const (
		windowsBrokenPipe  = syscall.Errno(109)
		windowsPipeClosing = syscall.Errno(232)
	)
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsPipeClosing))
}
