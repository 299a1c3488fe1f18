package parquet

import (
	"errors"
	"io"
	"math"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/thrift/lib/go/thrift"
	"github.com/klauspost/compress/s2"

	"github.com/elmpipe/elmpipe/internal/pool"
	"github.com/elmpipe/elmpipe/internal/remedy"
)

// storedPages are compressed pages with their headers, which wait for the end of their row group.
type storedPages struct {
	pages           [][]byte // from the pool
	size, plainSize int
}

func (s *storedPages) addDictionary(c *compressor, body []byte, count int) error {
	details := thriftStruct{
		intField(dictionaryCount, int32(count)),
		intField(dictionaryEncoding, int32(parquet.Encodings.Plain)),
	}
	return s.add(c, kindDictionary, thriftField{pageDictionary, thrift.STRUCT, details.encode()}, body)
}

func (s *storedPages) addData(c *compressor, body []byte, entries int, encoding parquet.Encoding) error {
	details := thriftStruct{
		intField(v1Entries, int32(entries)),
		intField(v1Encoding, int32(encoding)),
		intField(v1DefinitionEncoding, int32(parquet.Encodings.RLE)),
		intField(v1RepetitionEncoding, int32(parquet.Encodings.RLE)),
	}
	return s.add(c, kindV1, thriftField{pageV1, thrift.STRUCT, details.encode()}, body)
}

func (s *storedPages) add(c *compressor, kind int32, details thriftField, body []byte) error {
	most := s2.MaxEncodedLen(len(body))
	if most < 0 || most > math.MaxInt32 {
		return errors.New(remedy.Text("a row or the categories exceed the 2 GiB of a page; write Arrow with --to arrow"))
	}
	room := pool.Buffer(most)
	defer room.Release()
	compressed := c.compress(room.Bytes(), body)
	header := thriftStruct{
		intField(pageKind, kind),
		intField(pagePlainSize, int32(len(body))),
		intField(pageSize, int32(len(compressed))),
		details,
	}.encode()
	stored := pool.Shared.Allocate(len(header) + len(compressed))
	copy(stored, header)
	copy(stored[len(header):], compressed)
	s.pages = append(s.pages, stored)
	s.size += len(stored)
	s.plainSize += len(header) + len(body)
	return nil
}

// compressor chooses between the two Snappy encoders, for one sort of page of one leaf. The thorough one takes up to
// three times as long, and often gains nothing, but it finds the short repeats in timestamps and codes that the quick one skips.
type compressor struct {
	isThorough bool
	// untilTrial counts down the bytes before both are tried again.
	untilTrial int
	isTried    bool
}

func (c *compressor) compress(room, body []byte) []byte {
	const (
		leastGain       = 0.15
		firstTrialBytes = 16 << 10
	)
	if c.untilTrial <= 0 {
		// Only a whole page shows all that the quick encoder skips. But the leaves of a wide table have few pages,
		// so the first trial takes just the end of one, past its levels.
		trial := body
		if !c.isTried {
			trial = body[max(len(body)-firstTrialBytes, 0):]
			c.isTried = true
		}
		quick := len(s2.EncodeSnappy(room, trial))
		thorough := len(s2.EncodeSnappyBetter(room, trial))
		c.isThorough = float64(thorough) < (1-leastGain)*float64(quick)
		c.untilTrial = trialSpacing * len(trial)
	}
	c.untilTrial -= len(body)
	if c.isThorough {
		return s2.EncodeSnappyBetter(room, body)
	}
	return s2.EncodeSnappy(room, body)
}

// drain writes the pages and frees them.
func (s *storedPages) drain(out io.Writer) error {
	for _, page := range s.pages {
		if _, err := out.Write(page); err != nil {
			return err
		}
		pool.Shared.Free(page)
	}
	s.pages = nil
	return nil
}
