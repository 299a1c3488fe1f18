package parquet

import (
	"math/bits"
	"sort"
	"sync"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"
)

const (
	// A page ends after the step that brings it to this many bytes of plain values, or to this many entries.
	pageBytes   = 128 << 10
	pageEntries = 1 << 18
	// dictionaryBytes is the size at which a dictionary is closed, as in other writers. The chunk's later pages are plain.
	dictionaryBytes = 1 << 20
	// A trial of a dictionary or a compressor is repeated only after this many times its own bytes. In a wide table each
	// chunk is one page, so a trial for each would take most of the time.
	trialSpacing = 32
)

// experience is what a leaf's earlier chunks have shown.
type experience struct {
	forDictionary, forIndices, forValues compressor
	// untilDictionary counts down the bytes before a dictionary is tried again, after one did not pay.
	untilDictionary int
}

// chunkWriter encodes one leaf of one row group. It uses only the PLAIN and dictionary encodings: Spark reads the
// DELTA family only from version 3.3 on, and BYTE_STREAM_SPLIT not by default.
type chunkWriter struct {
	column *schema.Column
	experience

	// These are the page that is being filled. Its Booleans take a byte each.
	definitions, repetitions pageLevels
	plain                    []byte
	entries                  int

	bounds bounds
	// dictionary is nil once it is closed.
	dictionary dictionary
	// hasCategories says that the dictionary started with an Arrow column's categories, which took seedMemory.
	hasCategories bool
	seedMemory    int

	dictionaryPage, dataPages storedPages
	encodings                 map[parquet.Encoding]int32 // counts the data pages
	totalEntries, nulls       int64
	indexedText               int // the bytes of the byte arrays that were stored as indices
	categories                int // the number of values in the dictionary page
}

// newChunkWriter follows the leaf's chunk before, which may be nil. It writes no bounds for a leaf that isAnnotated,
// since its annotation may define another order.
func newChunkWriter(column *schema.Column, isAnnotated bool, before *chunkWriter) *chunkWriter {
	w := &chunkWriter{
		column:      column,
		definitions: pageLevels{highest: column.MaxDefinitionLevel()},
		repetitions: pageLevels{highest: column.MaxRepetitionLevel()},
		bounds:      newBounds(column),
		encodings:   map[parquet.Encoding]int32{},
	}
	if before != nil {
		w.experience = before.experience
		if cap(before.plain) <= 2*before.plainSize() { // or columns that are full by turns would each keep their most
			w.plain = before.plain
		}
	}
	if w.untilDictionary <= 0 {
		w.dictionary = newDictionary(column)
	}
	if isAnnotated {
		w.bounds = noBounds{}
	}
	return w
}

// seed starts the dictionary with all the categories, in their order: that is where readers take an ordered
// category's order from. Such a dictionary stays open.
func (w *chunkWriter) seed(plain []byte) {
	w.dictionary.index(nil, plain)
	w.hasCategories = true
	w.seedMemory = w.dictionary.memory()
}

// weight is what the chunk adds to the size of its row group: the memory that it holds, and the text that readers
// will copy out of its dictionary, whose size no footer tells them. Every row group has the same categories,
// so ending one would not help with those.
func (w *chunkWriter) weight() int {
	const levelBytes = 2
	weight := len(w.plain) + levelBytes*(len(w.definitions.others)+len(w.repetitions.others))
	weight += w.dictionaryPage.size + w.dataPages.size + w.indexedText
	if w.dictionary != nil {
		weight += w.dictionary.memory() - w.seedMemory
	}
	return weight
}

// endStep is called between rows, since a page must not end within one.
func (w *chunkWriter) endStep() error {
	if len(w.plain) < pageBytes && w.entries < pageEntries {
		return nil
	}
	return w.endPage(false)
}

// endChunk encodes all that is left.
func (w *chunkWriter) endChunk() error {
	if w.entries > 0 {
		if err := w.endPage(true); err != nil {
			return err
		}
	}
	return w.closeDictionary()
}

// pageScratch is shared among the columns, so that a wide table does not need it for each.
type pageScratch struct {
	body    []byte
	indices []uint32
}

var pageScratches = sync.Pool{New: func() any { return new(pageScratch) }}

func (w *chunkWriter) endPage(isLast bool) error {
	scratch := pageScratches.Get().(*pageScratch)
	defer pageScratches.Put(scratch)
	isIndexed, err := w.index(scratch, isLast)
	if err != nil {
		return err
	}
	body := w.repetitions.flush(scratch.body[:0])
	body = w.definitions.flush(body)
	encoding := parquet.Encodings.Plain
	compressor := &w.forValues
	switch {
	case isIndexed:
		encoding = parquet.Encodings.RLEDict
		compressor = &w.forIndices
		width := indexWidth(w.dictionary.count())
		body = append(body, byte(width))
		body = appendRuns(body, scratch.indices, width)
	case w.column.PhysicalType() == parquet.Types.Boolean:
		body = appendPacked(body, w.plain, 1)
	default:
		body = append(body, w.plain...)
	}
	scratch.body = body
	w.encodings[encoding]++
	w.totalEntries += int64(w.entries)
	err = w.dataPages.addData(compressor, body, w.entries, encoding)
	w.plain = w.plain[:0]
	w.entries = 0
	return err
}

func indexWidth(count int) int { return bits.Len(uint(max(count, 2) - 1)) }

// index puts the page's values into the bounds and, if it reports true, their indices into scratch.
func (w *chunkWriter) index(scratch *pageScratch, isLast bool) (bool, error) {
	if w.dictionary != nil && !w.hasCategories && len(w.dictionary.page()) >= dictionaryBytes {
		if err := w.closeDictionary(); err != nil {
			return false, err
		}
	}
	if w.dictionary == nil {
		w.untilDictionary -= len(w.plain)
		w.bounds.add(w.plain)
		return false, nil
	}
	if isLast && w.dictionary.count() == 0 && w.hasTooFewRepeats() {
		w.bounds.add(w.plain)
		return false, w.giveUpDictionary()
	}
	known := len(w.dictionary.page())
	scratch.indices = w.dictionary.index(scratch.indices[:0], w.plain)
	if w.hasCategories { // some may be unused
		w.bounds.add(w.plain)
		return true, nil
	}
	w.bounds.add(w.dictionary.page()[known:])
	if known == 0 && !w.dictionaryPays(len(scratch.indices), isLast) {
		return false, w.giveUpDictionary()
	}
	if w.column.PhysicalType() == parquet.Types.ByteArray {
		w.indexedText += len(w.plain)
	}
	return true, nil
}

// hasTooFewRepeats foretells that a dictionary of a chunk's only page of numbers would not pay. Building one to find
// that out would take as long as compressing the page.
func (w *chunkWriter) hasTooFewRepeats() bool {
	numbers, isNumbers := w.dictionary.(estimator)
	if !isNumbers || len(w.plain) == 0 {
		return false
	}
	values, distinct := numbers.estimate(w.plain)
	valueBytes := len(w.plain) / values
	return !w.isSmallerIndexed(values, distinct, distinct*valueBytes)
}

// isSmallerIndexed asks for a large gain, since Snappy finds repeats in plain values too, but cannot shrink indices.
func (w *chunkWriter) isSmallerIndexed(values, distinct, distinctBytes int) bool {
	return distinctBytes+values*indexWidth(distinct)/8 < len(w.plain)*2/3
}

// dictionaryPays judges by the first page that has values.
func (w *chunkWriter) dictionaryPays(values int, isLast bool) bool {
	distinct := w.dictionary.count()
	if isLast {
		return w.isSmallerIndexed(values, distinct, len(w.dictionary.page()))
	}
	// Of n draws from m equally likely values, a share of about n/2m are repeats. So with fewer repeats than
	// this, the column has more values than a dictionary holds.
	return values-distinct >= values/(2*dictionaryBytes/pageBytes)
}

func (w *chunkWriter) giveUpDictionary() error {
	w.untilDictionary = trialSpacing * len(w.plain)
	w.dictionary = newDictionary(w.column) // an earlier page of nulls may need an empty one
	return w.closeDictionary()
}

func (w *chunkWriter) closeDictionary() error {
	closed := w.dictionary
	w.dictionary = nil
	if closed == nil || w.encodings[parquet.Encodings.RLEDict] == 0 {
		return nil
	}
	w.categories = closed.count()
	return w.dictionaryPage.addDictionary(&w.forDictionary, closed.page(), closed.count())
}

// describe fills in the footer's entry for a chunk that has ended, and will be written at the given offset.
func (w *chunkWriter) describe(entry *metadata.ColumnChunkMetaDataBuilder, offset int64) error {
	statistics := new(metadata.EncodedStatistics).SetNullCount(w.nulls)
	if least, greatest := w.bounds.encode(); least != nil {
		statistics.SetMin(least).SetMax(greatest)
	}
	entry.SetStats(*statistics)
	info := metadata.ChunkMetaInfo{
		NumValues:        w.totalEntries,
		IndexPageOffset:  -1,
		DataPageOffset:   offset + int64(w.dictionaryPage.size),
		CompressedSize:   int64(w.dictionaryPage.size + w.dataPages.size),
		UncompressedSize: int64(w.plainSize()),
	}
	counts := metadata.EncodingStats{DataEncodingStats: w.encodings}
	hasDictionary := w.dictionaryPage.size > 0
	if hasDictionary {
		info.DictPageOffset = offset
		counts.DictEncodingStats = map[parquet.Encoding]int32{parquet.Encodings.Plain: 1}
	}
	err := entry.Finish(info, hasDictionary, false, counts, nil)
	// The library lists the counts in a map's order, so the file would differ from run to run.
	listed := entry.Contents().MetaData.EncodingStats
	sort.SliceStable(listed, func(i, j int) bool { return listed[i].Encoding < listed[j].Encoding })
	return err
}

func (w *chunkWriter) plainSize() int { return w.dictionaryPage.plainSize + w.dataPages.plainSize }
