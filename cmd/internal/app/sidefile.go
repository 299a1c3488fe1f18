package app

import (
	"bytes"
	"fmt"
	"io"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/cmd/internal/outfile"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// sideFile is an output beside the main one, held in memory until that one is whole.
type sideFile struct {
	bytes.Buffer
	path string
	// format is empty for a model.
	format arrowio.Format
	out    io.WriteCloser
	// isDirect says that it is a pipe or a device, and replaces no file.
	isDirect bool
}

func (j *job) addSideFile(path string) *sideFile {
	side := &sideFile{path: path}
	j.sideFiles = append(j.sideFiles, side)
	return side
}

// openSideFiles starts the side files, none of which may replace or garble the main output.
func (j *job) openSideFiles() error {
	for _, side := range j.sideFiles {
		file, err := j.files.Create(side.path)
		if err != nil {
			return err
		}
		side.isDirect = file.Direct() != nil
		// Text can follow text on one stream.
		follows := side.isDirect && isText(j.out.format)
		if j.out.direct != nil && file.Shares(j.out.direct) && !follows {
			return fmt.Errorf("two outputs go to %q; give each its own file", side.path)
		}
		side.out, err = compressed(file, side.path, side.format)
		if err != nil {
			return err
		}
	}
	return nil
}

// deliver writes all that is held.
func (s *sideFile) deliver() error {
	if _, err := s.WriteTo(s.out); err != nil {
		return err
	}
	return s.out.Close()
}

// sinkTo has a stage's side table written to path.
func (j *job) sinkTo(sink *stage.Sink, path string) error {
	if path == "" {
		return errEmpty
	}
	format, err := j.formatOfPath(path, sideFileFormat)
	side := j.addSideFile(path)
	side.format = format
	*sink = func(t *stage.Table) error { return j.writeTable(side, t, format, 0) }
	return err
}

// keptCurrent wraps the sink of a side file that is given one table after another, while a stream runs. Each replaces
// the last, and is put in place at once, so that a signal which ends the stream leaves the latest.
func (j *job) keptCurrent(sink stage.Sink, side *sideFile) stage.Sink {
	return func(t *stage.Table) error {
		side.Reset()
		if err := sink(t); err != nil || side.isDirect {
			return err
		}
		j.exiting.Lock() // so that a signal leaves no draft behind
		defer j.exiting.Unlock()
		var files outfile.Set
		defer files.Discard()
		file, err := files.Create(side.path)
		if err != nil {
			return err
		}
		current := &sideFile{Buffer: *bytes.NewBuffer(side.Bytes())}
		current.out, err = compressed(file, side.path, side.format)
		if err != nil {
			return err
		}
		if err := current.deliver(); err != nil {
			return err
		}
		return files.Commit()
	}
}

// sinkTextTo has a stage's side text written to path.
func (j *job) sinkTextTo(sink *stage.TextSink, path string) error {
	if path == "" {
		return errEmpty
	}
	side := j.addSideFile(path)
	side.format = document
	*sink = func(text string) error {
		_, err := side.WriteString(text)
		return err
	}
	return nil
}
