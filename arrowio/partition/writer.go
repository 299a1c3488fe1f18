package partition

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/arrowio/internal/foreign"
	"github.com/elmpipe/elmpipe/arrowio/internal/outline"
	"github.com/elmpipe/elmpipe/arrowio/internal/regroup"
	"github.com/elmpipe/elmpipe/internal/records"
)

// Store keeps the new files until they may replace the old ones. Several goroutines use it at once.
type Store interface {
	// Create starts the one file of a partition, which is given by its path below the folder.
	Create(partition string) (io.WriteCloser, error)
	// Confuses reports whether the file system takes two names for one.
	Confuses(a, b string) bool
}

// Options configure NewWriter.
type Options struct {
	Store Store
	// Parquet is parquet.NewWriterWith.
	Parquet func(io.Writer, *arrow.Schema, arrowio.WriteOptions) (arrowio.Writer, error)
	// Models says whether each file carries the stages' fitted models.
	Models arrowio.Models
	// TmpDir is where the rows wait. Empty means the system's temporary folder.
	TmpDir string
	// Warn is told of values that some readers cannot take.
	Warn func(string)
}

type writer struct {
	folder  *Folder
	options Options
	levels  []*level
	// source describes the batches, and stored the files, which have the columns at the positions kept.
	source, stored *arrow.Schema
	kept           []int
	sorter         *regroup.Sorter
}

// NewWriter returns a writer that spools the rows. Its Close writes a file for each partition to the store.
func (f *Folder) NewWriter(schema *arrow.Schema, o Options) (arrowio.Writer, error) {
	w := &writer{folder: f, options: o, source: schema}
	for _, name := range f.columns {
		k, err := newKey(schema, name, f.spellings[name])
		if err != nil {
			return nil, err
		}
		w.levels = append(w.levels, &level{key: k, numbers: map[node]int32{}})
	}
	var fields []arrow.Field
	for i, field := range schema.Fields() {
		if !slices.Contains(f.columns, field.Name) {
			w.kept = append(w.kept, i)
			fields = append(fields, regroup.Field(field))
		}
	}
	if fields == nil {
		return nil, ColumnError{errors.New("no column would be left for the files")}
	}
	w.stored = arrow.NewSchema(fields, new(foreign.Partitioned(schema.Metadata(), f.columns)))
	if !o.Models.KeptIn(arrowio.Parquet) { // once, and not for each file
		w.stored = outline.Of(w.stored)
	}
	// A type that Parquet lacks is refused before any row is read.
	if _, err := w.newFile(io.Discard); err != nil {
		return nil, err
	}
	w.sorter = regroup.NewSorter(fields, o.TmpDir, regroup.RunBytes)
	return w, nil
}

func (w *writer) newFile(out io.Writer) (arrowio.Writer, error) {
	return w.options.Parquet(out, w.stored, arrowio.WriteOptions{Models: arrowio.KeepModels})
}

func (w *writer) Write(batch arrow.Record) (err error) {
	if err := records.CheckTypes(w.source, batch); err != nil {
		return err
	}
	var partitions []int32
	for _, l := range w.levels {
		partitions, err = l.descend(batch, partitions)
		if err != nil {
			return err
		}
	}
	columns := make([]arrow.Array, len(w.kept))
	for i, position := range w.kept {
		columns[i] = batch.Column(position)
	}
	return w.sorter.Add(columns, partitions)
}

func (w *writer) Close() error {
	defer w.sorter.Close()
	w.warnOfValues()
	if err := w.folder.list(); err != nil { // it may have changed during a long run
		return err
	}
	paths, err := w.paths()
	if err != nil {
		return err
	}
	return w.sorter.Drain(func(partition int, rows regroup.Rows) error {
		out, err := w.options.Store.Create(paths[partition])
		if err != nil {
			return err
		}
		return errors.Join(w.writeFile(out, rows), out.Close())
	})
}

func (w *writer) writeFile(out io.Writer, rows regroup.Rows) error {
	file, err := w.newFile(out)
	if err != nil {
		return err
	}
	for columns, err := range rows {
		if err != nil {
			return err
		}
		batch := array.NewRecord(w.stored, columns, -1)
		err = file.Write(batch)
		batch.Release()
		if err != nil {
			return err
		}
	}
	return file.Close()
}

func (w *writer) warnOfValues() {
	for _, l := range w.levels {
		if _, hasEmpty := l.byText[""]; hasEmpty {
			w.options.Warn(fmt.Sprintf("column %q has empty text, whose folder Spark cannot read; give that text a value if Spark is to read these rows", l.field.Name))
		}
	}
}

func (w *writer) Abort(error) { w.sorter.Close() }
