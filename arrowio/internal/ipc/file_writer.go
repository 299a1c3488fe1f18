package ipc

import (
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/internal/remedy"
)

// FileWriter writes an IPC file. That format has no replacement dictionaries, but lets a dictionary
// stand anywhere: so each one is unified as the batches pass, and written at the end.
type FileWriter struct {
	encoder
	encodedSchema table
	batchBlocks   []int64
	unifiers      []unifier
}

// NewFileWriter writes the schema at once. It never seeks, so w may be a pipe.
func NewFileWriter(w io.Writer, schema *arrow.Schema) (f *FileWriter, err error) {
	f = &FileWriter{encoder: encoder{isFile: true}}
	f.encodedSchema, err = f.start(w, FileHead, schema)
	f.unifiers = make([]unifier, len(f.ids.ofBatch))
	return f, err
}

// Write writes a batch.
func (f *FileWriter) Write(record arrow.Record) error {
	if err := f.flatten(record); err != nil {
		return err
	}
	for i, dictionary := range f.batch.Dictionaries {
		indices := &f.batch.Buffers[dictionary.Indices]
		var err error
		*indices, err = f.unifiers[i].translate(dictionary, *indices)
		if err != nil {
			return f.explain(i, err)
		}
	}
	block := f.writeBatch(record.NumRows())
	f.batchBlocks = append(f.batchBlocks, block[:]...)
	return f.out.err
}

// Close writes the dictionaries and the footer.
func (f *FileWriter) Close() error {
	if f.out.ended {
		return errEnded
	}
	for i := range f.unifiers {
		if len(f.batchBlocks) == 0 {
			break
		}
		values, err := f.unifiers[i].result()
		if err != nil {
			err = f.explain(i, err)
			f.Abort(err)
			return err
		}
		f.writeDictionary(f.ids.ofBatch[i], values)
	}
	footer := f.footer()
	return f.finish(append(le.AppendUint32(footer, uint32(len(footer))), fileMagic...))
}

func (f *FileWriter) footer() []byte {
	b := f.builder
	b.Reset()
	schema := addTable(b, f.encodedSchema)
	dictionaries := addWords(b, f.dictionaryBlocks, blockWords)
	batches := addWords(b, f.batchBlocks, blockWords)
	b.StartObject(maxSlots)
	b.PrependUOffsetTSlot(footerSchema, schema, 0)
	b.PrependUOffsetTSlot(footerDictionaries, dictionaries, 0)
	b.PrependUOffsetTSlot(footerBatches, batches, 0)
	b.PrependInt16Slot(footerVersion, version5, 0)
	b.Finish(b.EndObject())
	return b.FinishedBytes()
}

func (f *FileWriter) explain(dictionary int, problem error) error {
	return remedy.Error(fmt.Errorf("an Arrow file has one dictionary a column, but those of column %q %w; write a stream with --to arrow",
		f.ids.column[f.ids.ofBatch[dictionary]], problem))
}
