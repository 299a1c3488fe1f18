package csv

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/elmpipe/elmpipe/arrowio/internal/swar"
	"github.com/elmpipe/elmpipe/arrowio/internal/typing"
	"github.com/elmpipe/elmpipe/internal/pool"
)

// In what cutRows returns, a quoted field stands between these two bytes, which no UTF-8 has. Its text is unescaped.
const (
	openMark  = 0xfe
	closeMark = 0xff
)

var errTooWide = fmt.Errorf("the row passes the limit of %d CSV columns; put long vectors in one column, as \"[1,2,3]\"", maxColumns)

// chunk is a run of whole lines. Chunks that are cut between rows can be parsed side by side.
type chunk struct {
	text      []byte
	line      int // of the first byte
	delimiter string
	// literal says that quotes are ordinary characters.
	literal bool
}

// cutRows copies up to a batch of whole rows from the start of c into memory from the pool, and says how many
// bytes they took. With an error, it returns the rows above the bad one.
//
// It must follow the quotes to know where rows end, so it settles all that concerns them: a quote inside an unquoted
// field (5" pipe) is text, spaces around a quoted field are dropped, and anything else after a closing quote is an error.
func cutRows(c chunk) (rows chunk, used int, err error) {
	// Quoted text is read and written a word at a time, so both need that much room beyond their ends.
	c.text = slices.Grow(c.text, swar.Bytes)
	cut := cutter{chunk: c, out: pool.Shared.Allocate(len(c.text) + swar.Bytes)[:0]}
	rows = chunk{line: c.line, delimiter: c.delimiter}
	for n := 0; n < maxBatchRows && used < len(c.text); n++ {
		end, err := cut.row(used)
		if err != nil {
			return rows, used, fmt.Errorf("line %d: %w", c.line+bytes.Count(c.text[:used], newline), err)
		}
		if end < 0 {
			break
		}
		rows.text = cut.out
		used = end
	}
	return rows, used, nil
}

type cutter struct {
	chunk
	out []byte
	// nextQuote is the place of the first quote that has not been passed, or the text's end. It may lag behind.
	nextQuote int
}

// row copies the row at start and returns its end, or -1 if it goes on past the text.
func (c *cutter) row(start int) (int, error) {
	at := start // the first byte that has not been copied
	lineEnd := start
	fields := 1
	for from := start; ; {
		if at >= lineEnd {
			lineEnd = at + bytes.IndexByte(c.text[at:], '\n') + 1
		}
		open := min(c.findQuote(from), lineEnd)
		if lineEnd-start > maxColumns {
			fields += bytes.Count(c.text[from:open], []byte(c.delimiter))
			if fields > maxColumns {
				return 0, errTooWide
			}
		}
		if open == lineEnd {
			c.out = append(c.out, c.text[at:lineEnd]...)
			return lineEnd, nil
		}
		before := open
		for before > at && c.isPadding(before-1) {
			before--
		}
		if before > at && !c.isDelimiter(before-len(c.delimiter)) {
			from = open + 1
			continue
		}
		c.out = append(c.out, c.text[at:before]...)
		end := c.quotedField(open)
		if end < 0 {
			return -1, nil
		}
		at = end
		for c.isPadding(at) {
			at++
		}
		if !c.isDelimiter(at) && c.text[at] != '\n' && !bytes.HasPrefix(c.text[at:], []byte("\r\n")) {
			return 0, fmt.Errorf("text follows the closing quote of %s; double each quote inside a quoted field, "+
				"give --no-quotes if quotes are ordinary characters, or set --delimiter or --header", typing.Quote(c.text[open+1:end-1]))
		}
		from = at
	}
}

// findQuote returns the place of the next quote, or the text's end. One search serves all the rows up to there.
func (c *cutter) findQuote(from int) int {
	if c.nextQuote <= from {
		c.nextQuote = len(c.text)
		if length := bytes.IndexByte(c.text[from:], '"'); length >= 0 && !c.literal {
			c.nextQuote = from + length
		}
	}
	return c.nextQuote
}

func (c *cutter) isPadding(at int) bool { return c.text[at] == ' ' && c.delimiter != " " }

func (c *cutter) isDelimiter(at int) bool {
	return at >= 0 && c.text[at] == c.delimiter[0] && (len(c.delimiter) == 1 || bytes.HasPrefix(c.text[at:], []byte(c.delimiter)))
}

// quotedField copies the field that opens at a quote, and returns the place after its closing quote, or -1.
// A doubled quote becomes one, and CRLF becomes LF.
func (c *cutter) quotedField(open int) int {
	text := c.text
	out := c.out
	out = append(out, openMark)
	for at := open + 1; at < len(text); {
		word := binary.LittleEndian.Uint64(text[at : at+swar.Bytes])
		binary.LittleEndian.PutUint64(out[len(out):len(out)+swar.Bytes], word)
		marks := swar.Find(word, '"') | swar.Find(word, '\r')
		if marks == 0 && at+swar.Bytes < len(text) {
			out = out[:len(out)+swar.Bytes]
			at += swar.Bytes
			continue
		}
		plain := swar.First(marks)
		out = out[:len(out)+plain]
		at += plain
		switch {
		case at+1 >= len(text): // the text ends with a line break
			return -1
		case text[at] == '"' && text[at+1] != '"':
			out = append(out, closeMark)
			c.out = out
			return at + 1
		case text[at] == '"' || text[at+1] == '\n':
			at++
		}
		out = append(out, text[at])
		at++
	}
	return -1
}
