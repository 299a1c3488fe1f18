package arrowio

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/arrowio/internal/csv"
	"github.com/elmpipe/elmpipe/arrowio/internal/inflate"
	"github.com/elmpipe/elmpipe/arrowio/internal/ipc"
	"github.com/elmpipe/elmpipe/arrowio/internal/ndjson"
	"github.com/elmpipe/elmpipe/arrowio/internal/typing"
	"github.com/elmpipe/elmpipe/internal/records"
	"github.com/elmpipe/elmpipe/internal/remedy"
	"github.com/elmpipe/elmpipe/internal/spill"
)

// ReadOptions configures NewReader. The zero value is ready to use.
type ReadOptions struct {
	// TmpDir is where input that must be read twice is kept. Empty means the system's temporary folder.
	TmpDir string
	// CSV applies if the input turns out to be delimited text. Its Nulls and Text apply to NDJSON too.
	CSV CSVOptions
	// Note is told of choices made for the user, and Warn of doubts about the input. Either may be nil.
	Note, Warn func(string)
	// Shown, if set, is told the conventions that delimited text has shown, before the reader is returned. A model
	// that is fitted on the rows should get them as CSVOptions.Earlier.
	Shown func([]CSVConvention)
	// Unused, if set, names the columns that the caller will only pass on: see filter.Step.Unused. Values that cannot be
	// typed are then no error in those, and stay text. It may be called more than once, with types that are not final.
	Unused func(*arrow.Schema) []string
	// Appended, if set, names the columns that stages seem to have appended, where no metadata says so: see filter.Appended.
	// Of several files, either all or none may have those, so that an output is not read together with its input.
	Appended func(*arrow.Schema) []string
	// Accept, if set, is told the input's format before any row is read: Arrow, ArrowFile, Parquet,
	// NDJSON, or CSV for all delimited text. NewReader returns its error. Of files in several formats, it is
	// told the one to which most options apply.
	Accept func(Format) error
	// Parquet opens Parquet input: see package parquet. If it is nil, such input is refused.
	Parquet func(r io.ReaderAt, size int64) (array.RecordReader, error)
}

// NewReader tells r's format by its first bytes: an Arrow IPC stream or file, Parquet, NDJSON, or else
// delimited text, and any of them under gzip or zstd. A record is valid until the next call of Next, unless
// it is retained. When Next returns false, Err says whether the input was whole. Release frees any spool; it
// does not close r.
func NewReader(r io.Reader, o ReadOptions) (array.RecordReader, error) {
	o.fillIn()
	in, err := identify(r)
	if err != nil {
		return nil, remedy.Error(err)
	}
	if err := o.Accept(in.format); err != nil {
		return nil, err
	}
	rows, err := in.open(o)
	return rows, remedy.Error(err)
}

// fillIn replaces the functions that may be nil, and words the messages for the caller.
func (o *ReadOptions) fillIn() {
	o.Note = telling(o.Note)
	o.Warn = telling(o.Warn)
	if o.Shown == nil {
		o.Shown = func([]CSVConvention) {}
	}
	if o.Unused == nil {
		o.Unused = func(*arrow.Schema) []string { return nil }
	}
	if o.Appended == nil {
		o.Appended = func(*arrow.Schema) []string { return nil }
	}
	if o.Accept == nil {
		o.Accept = func(Format) error { return nil }
	}
}

func telling(listen func(string)) func(string) {
	if listen == nil {
		return func(string) {}
	}
	return func(message string) { listen(remedy.Text(message)) }
}

func (o *ReadOptions) listener() typing.Listener {
	return typing.Listener{Note: o.Note, Warn: o.Warn, Unused: o.Unused}
}

// input is a stream whose format is known, and from which nothing has been taken yet.
type input struct {
	*bufio.Reader
	format Format
	// inPlace is nil unless the bytes can be read in any order, and inflated unless they were compressed.
	inPlace  *io.SectionReader
	inflated *inflate.Reader
}

func identify(r io.Reader) (*input, error) {
	in := &input{inPlace: regularFile(r), Reader: bufio.NewReaderSize(r, readAhead)}
	head, err := peek(in.Reader, magicBytes)
	if err != nil {
		return nil, err
	}
	if codec := inflate.Codec(head); codec != "" {
		in.inflated, err = inflate.NewReader(in.Reader, codec)
		if err != nil {
			return nil, err
		}
		in.inPlace = nil
		in.Reader = bufio.NewReaderSize(in.inflated, readAhead)
	}
	in.format, err = sniff(in.Reader)
	if err != nil {
		return nil, err
	}
	return in, nil
}

func (in *input) open(o ReadOptions) (array.RecordReader, error) {
	open := ipc.NewFileReader
	switch in.format {
	case Arrow:
		return ipc.NewStreamReader(in.Reader, o.Warn)
	case CSV, NDJSON:
		rows, err := typing.ReadText(newTextTable(in.format, o, nil), in, o.listener())
		return rows, in.rootCause(err)
	case Parquet:
		open = o.Parquet
		if open == nil {
			return nil, errParquet
		}
	}
	if in.inPlace != nil {
		return open(in.inPlace, in.inPlace.Size())
	}
	return openSpilled(in, o.TmpDir, open)
}

// rootCause blames an error in text on its compression, if that is damaged.
func (in *input) rootCause(err error) error {
	if err == nil || in.inflated == nil {
		return err
	}
	return cmp.Or(in.inflated.Fault(), err)
}

// newTextTable returns a table whose files need not have the supplied columns, even if o.CSV.Text names them.
func newTextTable(format Format, o ReadOptions, supplied []string) typing.TextTable {
	if format == NDJSON {
		return ndjson.NewTable(csv.Options(o.CSV), supplied, o.TmpDir)
	}
	return csv.NewTable(csv.Options(o.CSV), supplied, o.TmpDir, o.Shown)
}

// readAhead is enough to make tiny batches cheap; larger bodies are read past the buffer.
const readAhead = 64 << 10

var errParquet = errors.New("the input is Parquet, which only the elmpipe command reads: put `elmpipe` before " +
	"this stage's name, or start the pipeline with `elmpipe convert -i FILE |`")

// regularFile returns the unread part of r if that can be read in any order, else nil.
func regularFile(r io.Reader) *io.SectionReader {
	file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
		Stat() (fs.FileInfo, error)
	})
	if !ok {
		return nil
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return io.NewSectionReader(file, start, info.Size()-start)
}

// openSpilled copies a stream to a spill buffer and opens that, for the formats whose index is at the end.
func openSpilled(in io.Reader, tmpDir string, open func(io.ReaderAt, int64) (array.RecordReader, error)) (array.RecordReader, error) {
	copied := spill.New(tmpDir)
	_, copyErr := io.Copy(copied, in)
	if err := cmp.Or(copyErr, copied.Flush()); err != nil {
		return nil, errors.Join(err, copied.Close())
	}
	inner, err := open(copied, copied.Size())
	if err != nil {
		return nil, errors.Join(err, copied.Close())
	}
	return records.NewReader(inner.Schema(), records.Batches(inner), func() {
		inner.Release()
		_ = copied.Close() // nothing that was only read can be lost
	}), nil
}
