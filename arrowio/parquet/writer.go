package parquet

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"
	"golang.org/x/sync/errgroup"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/arrowio/internal/foreign"
	"github.com/elmpipe/elmpipe/arrowio/internal/ipc"
	"github.com/elmpipe/elmpipe/arrowio/internal/limit"
	"github.com/elmpipe/elmpipe/arrowio/internal/outline"
	"github.com/elmpipe/elmpipe/internal/flat"
	"github.com/elmpipe/elmpipe/internal/hive"
	"github.com/elmpipe/elmpipe/internal/records"
)

const (
	// A row group waits in memory until it is this large: see chunkWriter.weight.
	groupRows  = 1 << 20
	groupBytes = 32 << 20
	// The columns are encoded side by side, in rounds of about this size. A row group ends only between rounds.
	roundBytes = 4 << 20
	// A column goes through a round in steps of about this size. A page ends only between steps.
	stepRows  = 4096
	stepBytes = pageBytes / 4
)

var errEnded = errors.New("the Parquet output has already ended")

// NewWriter returns a writer of a Snappy-compressed Parquet file with column statistics. It never seeks, so w may be a pipe.
// Rows reach w a row group at a time, from another goroutine, until Close or Abort returns. Abort leaves the file without a footer, which no reader accepts.
// The file keeps the roles of the stages' columns, but not their models.
func NewWriter(w io.Writer, source *arrow.Schema) (arrowio.Writer, error) {
	return NewWriterWith(w, source, arrowio.WriteOptions{})
}

// NewWriterWith is NewWriter with options, of which only Models applies to Parquet.
func NewWriterWith(w io.Writer, source *arrow.Schema, o arrowio.WriteOptions) (_ arrowio.Writer, err error) {
	defer catch(&err, unwritable)
	source = hive.Unmarked(source)
	plan, err := planColumns(source)
	if err != nil {
		return nil, err
	}
	described := source
	if !o.Models.KeptIn(arrowio.Parquet) {
		described = outline.Of(source)
	}
	f := &writer{
		out:      bufio.NewWriterSize(w, pageBytes/4),
		offset:   int64(len(magic)),
		schema:   source,
		metadata: foreign.Reconcile(described).Metadata(),
		filePlan: plan,
		stored:   schema.NewSchema(plan.root),
	}
	if _, err := f.storedSchema(); err != nil {
		return nil, err
	}
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithCreatedBy("elmpipe"))
	f.footer = metadata.NewFileMetadataBuilder(f.stored, properties, nil)
	f.startGroup()
	_, f.err = io.WriteString(w, magic)
	return f, f.err
}

type writer struct {
	out    *bufio.Writer
	offset int64 // of the next byte in the file
	// After a fault the columns are out of step, so nothing more may be written.
	err error

	schema   *arrow.Schema
	metadata arrow.Metadata
	*filePlan
	stored *schema.Schema
	footer *metadata.FileMetaDataBuilder

	groups int // that have been written
	rows   int // in the current group
	// writing owns out while it writes the last row group, so that the next can be encoded meanwhile.
	writing errgroup.Group
}

func (f *writer) Write(record arrow.Record) error {
	if f.err == nil {
		f.err = f.write(record)
	}
	return f.err
}

func (f *writer) write(record arrow.Record) (err error) {
	defer catch(&err, unwritable)
	if err := records.CheckTypes(f.schema, record); err != nil {
		return err
	}
	steps := make([]int, len(f.columns))
	rowBytes := 0
	for i, column := range record.Columns() {
		size := rowSize(column)
		steps[i] = max(1, min(stepRows, stepBytes/size))
		rowBytes += size
	}
	rows := int(record.NumRows())
	for start := 0; start < rows; {
		n := min(max(1, roundBytes/rowBytes), rows-start, groupRows-f.rows)
		failed, err := eachColumn(len(f.columns), n*rowBytes, func(i int) error {
			return f.columns[i].writeSteps(record.Column(i), start, start+n, steps[i])
		})
		if err != nil {
			return unwritable("in column %q, %v", f.columns[failed].field.Name, err)
		}
		start += n
		f.rows += n
		if f.rows == groupRows || f.groupWeight() >= groupBytes {
			if err := f.endGroup(); err != nil {
				return err
			}
		}
	}
	return nil
}

// rowSize is the mean number of bytes in a row, without the dictionaries. It is at least 1.
func rowSize(column arrow.Array) int {
	var arrays flat.Arrays
	arrays.Add(column.Data(), 0, column.Len())
	size := 0
	for _, buffer := range arrays.Buffers {
		size += len(buffer)
	}
	return max(1, size/max(1, column.Len()))
}

func (c *column) writeSteps(values arrow.Array, start, end, step int) error {
	for ; start < end; start += step {
		if err := c.writeRows(values, start, min(start+step, end)); err != nil {
			return err
		}
	}
	return nil
}

func (f *writer) groupWeight() int {
	weight := 0
	for _, leaf := range f.leaves {
		weight += leaf.chunk.weight()
	}
	return weight
}

func (f *writer) startGroup() {
	f.rows = 0
	for i, leaf := range f.leaves {
		column := f.stored.Column(i)
		leaf.chunk = newChunkWriter(column, f.annotations[column.SchemaNode()] != nil, leaf.chunk)
	}
}

func (f *writer) endGroup() error {
	if f.rows == 0 {
		return nil
	}
	failed, err := eachColumn(len(f.leaves), f.groupWeight(), func(i int) error { return f.leaves[i].chunk.endChunk() })
	if err != nil {
		return unwritable("in column %q, %v", f.stored.Column(failed).Path(), err)
	}
	if err := f.writing.Wait(); err != nil {
		return err
	}
	group := f.footer.AppendRowGroup()
	group.SetNumRows(f.rows)
	plainSize := 0
	var pages []storedPages
	for _, leaf := range f.leaves {
		leaf.watchCategories()
		plainSize += leaf.chunk.plainSize()
		entry := group.NextColumnChunk()
		if err := leaf.chunk.describe(entry, f.offset); err != nil {
			return err
		}
		f.offset += entry.TotalCompressedSize()
		pages = append(pages, leaf.chunk.dictionaryPage, leaf.chunk.dataPages)
	}
	if err := group.Finish(int64(plainSize), int16(f.groups)); err != nil {
		return err
	}
	f.groups++
	f.startGroup()
	f.writing.Go(func() error { return f.writePages(pages) })
	return nil
}

func (f *writer) writePages(chunks []storedPages) error {
	for i := range chunks {
		if err := chunks[i].drain(f.out); err != nil {
			return err
		}
	}
	return f.out.Flush()
}

// storedSchema is the value of arrowSchemaKey.
func (f *writer) storedSchema() (string, error) {
	encoded, err := ipc.EncodeStoredSchema(arrow.NewSchema(storedFields(f.columns), &f.metadata))
	if err != nil {
		return "", err
	}
	return base64.StdEncoding.EncodeToString(encoded), limit.ParquetMetadata.Check(int64(len(encoded)))
}

func (f *writer) Close() error {
	if f.err == nil {
		f.err = f.writeFooter()
	}
	defer f.Abort(nil)
	return f.err
}

func (f *writer) writeFooter() (err error) {
	defer catch(&err, unwritable)
	if err := f.endGroup(); err != nil {
		return err
	}
	if err := f.writing.Wait(); err != nil {
		return err
	}
	stored, err := f.storedSchema()
	err = errors.Join(err, f.footer.AppendKeyValueMetadata(arrowSchemaKey, stored))
	// Readers that know nothing of Arrow, such as DuckDB, find the metadata only as plain pairs.
	for i, key := range f.metadata.Keys() {
		if value := f.metadata.Values()[i]; key != arrowSchemaKey && utf8.ValidString(key) && utf8.ValidString(value) {
			err = errors.Join(err, f.footer.AppendKeyValueMetadata(key, value))
		}
	}
	if err != nil {
		return err
	}
	footer, err := f.footer.Finish()
	if err != nil {
		return err
	}
	encoded, err := footer.Serialize(context.Background())
	if err != nil {
		return err
	}
	// The library cannot write an annotation that it does not know, so its footer is amended.
	if _, err := f.out.Write(annotateFooter(encoded, f.root, f.annotations)); err != nil {
		return err
	}
	return f.out.Flush()
}

func (f *writer) Abort(error) { f.err = cmp.Or(f.err, f.writing.Wait(), errEnded) }
