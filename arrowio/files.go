package arrowio

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/arrowio/internal/lake"
	"github.com/elmpipe/elmpipe/internal/records"
	"github.com/elmpipe/elmpipe/internal/remedy"
)

// stdinName stands for the standard input among the names of files.
const stdinName = "-"

// Files are the files of one table, in order. [FindFiles] returns them.
type Files struct {
	list []lake.File
	// skipped is as in lake.Listing.
	skipped []string
}

// FindFiles lists the files that the names stand for. Each is a file, a folder, a shell-style pattern, or
// "-" for the standard input. A folder's or a pattern's files come in the order of their paths, without
// hidden files, checksums, backups, second links to a file, and markers such as _SUCCESS. It refuses the
// files of a table that has a log, such as Delta Lake's.
func FindFiles(names ...string) (*Files, error) {
	f := &Files{}
	for _, name := range names {
		if name == stdinName {
			f.list = append(f.list, lake.File{Path: name})
			continue
		}
		found, err := lake.Find(name)
		if err != nil {
			return nil, err
		}
		f.list = append(f.list, found.Files...)
		f.skipped = append(f.skipped, found.Skipped...)
	}
	if len(f.list) == 0 {
		return nil, errors.New("no input is named")
	}
	if f.isLone() {
		f.list[0].Partition = nil
	}
	return f, nil
}

// isLone reports whether there is just one file, given by its own name. It is read exactly as a stream is.
func (f *Files) isLone() bool { return len(f.list) == 1 && !f.list[0].Listed }

// Paths returns the path of each file.
func (f *Files) Paths() []string {
	paths := make([]string, len(f.list))
	for i, file := range f.list {
		paths[i] = file.Path
	}
	return paths
}

// WouldGain reports whether one of the names given to FindFiles, a folder or a pattern, would stand for a file
// that is written at path too.
func (f *Files) WouldGain(name, path string) bool { return lake.WouldGain(name, f.list, path) }

// PartitionColumns returns the sorted names of the columns that Hive folders, such as month=nov, stand for.
func (f *Files) PartitionColumns() []string {
	return slices.Sorted(maps.Keys(lake.Types(f.list, nil)))
}

// NewReader reads the files as one table. Columns are matched by name, and types that differ are widened
// where no value changes. A column is null in the files that lack it, and package filter refuses to read it.
// It looks into every file before it returns, but holds only one regular file open at a
// time. Errors name their file. In all else it is like the function [NewReader].
func (f *Files) NewReader(o ReadOptions) (array.RecordReader, error) {
	o.fillIn()
	if f.skipped != nil {
		o.Note(fmt.Sprintf("skipped %d backup(s), second link(s) or name(s) with a leading underscore, such as %q; -i reads one that it names",
			len(f.skipped), f.skipped[0]))
	}
	if !f.isLone() {
		rows, err := newUnion(f.list, o)
		return rows, remedy.Error(err)
	}
	path := f.list[0].Path
	file, err := openFile(path)
	if err != nil {
		return nil, inFile(path, err)
	}
	rows, err := NewReader(file, o)
	if err != nil {
		closeFile(file)
		return nil, inFile(path, err)
	}
	batches := records.Batches(rows)
	next := func() (arrow.Record, error) {
		batch, err := batches()
		if batch == nil {
			closeFile(file) // Windows could not replace it otherwise
		}
		return batch, inFile(path, err)
	}
	return records.NewReader(rows.Schema(), next, func() {
		rows.Release()
		closeFile(file)
	}), nil
}

func openFile(path string) (*os.File, error) {
	if path == stdinName {
		return os.Stdin, nil
	}
	file, err := os.Open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read it: %w", pathErr.Err)
	}
	return file, err
}

func closeFile(file *os.File) {
	if file != os.Stdin {
		_ = file.Close() // it was only read
	}
}

// inFile puts the file's name before an error, which may be nil.
func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%q: %w", path, err)
}

// mostOptions returns the format, of those given, to which the most ReadOptions apply.
func mostOptions(formats []Format) Format {
	rank := map[Format]int{CSV: 2, NDJSON: 1}
	return slices.MaxFunc(formats, func(a, b Format) int { return cmp.Compare(rank[a], rank[b]) })
}
