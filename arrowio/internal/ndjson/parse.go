package ndjson

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/elmpipe/elmpipe/arrowio/internal/limit"
	"github.com/elmpipe/elmpipe/arrowio/internal/swar"
	"github.com/elmpipe/elmpipe/arrowio/internal/tape"
	"github.com/elmpipe/elmpipe/arrowio/internal/typing"
)

// parser is the first pass over one chunk. In one walk over each line it checks the syntax, records the shapes of the
// values, and writes their tokens. A library's parser takes longer to build its tree than this takes for all three.
//
// Beyond JSON, it takes what programs write: NaN and Infinity, a number such as +1 or .5, and in a string any
// control character or unknown escape. Its methods take the place where a value starts, and return the place after it, or broken.
type parser struct {
	nulls []string
	row   shape
	out   *tape.Chunk

	// line has a word of capacity beyond its end. Its number counts from the chunk's start, as all these do.
	line       []byte
	lineNumber int
	objects    int64
	// err is the first fault of the line.
	err error
	// These are the first line with half of a UTF-16 pair, and the last with a new key.
	halfPairLine, newKeyLine int
}

// broken is a place beyond any line, where no further syntax is found.
const broken = 1 << 30

// parseChunk stops at a line that has a fault. It alters the text, which has a word of capacity beyond its end.
func parseChunk(text []byte, nulls []string) *parser {
	p := &parser{nulls: nulls, out: tape.NewChunk()}
	// A string is stored at most twice, and is copied a word at a time.
	p.out.Texts = slices.Grow(p.out.Texts, 2*len(text)+swar.Bytes)
	mendLineEnds(text)
	isUTF8 := utf8.Valid(text)
	for len(text) > 0 && p.err == nil {
		var line []byte
		line, text, _ = bytes.Cut(text, []byte{'\n'})
		p.lineNumber++
		p.line = bytes.TrimSpace(line)
		if !isUTF8 && !utf8.Valid(p.line) {
			p.err = errors.New("it has bytes that are not UTF-8, as JSON must be; convert the file with iconv")
		} else if len(p.line) > 0 {
			p.parseLine()
		}
	}
	p.line = nil
	return p
}

func (p *parser) parseLine() {
	p.out.Rows++
	switch {
	case p.line[0] == '{' && p.object(0, &p.row, 0) == len(p.line), errors.Is(p.err, errNesting):
	case bytes.HasPrefix(p.line, []byte(abortMark)):
		p.err = errors.New("the command that wrote this NDJSON failed, so it is incomplete; see that command's message")
	default:
		p.err = fmt.Errorf("%s is not one whole JSON object: the file is cut short, has other text among its objects, "+
			"or does not have one a line, which `jq -c .` mends", typing.Quote(p.line))
	}
}

var errNesting = limit.Nesting.Check(limit.Nesting.Max + 1)

// next passes any spaces, and returns the byte after them and its place. The byte is 0 past the end of the line.
func (p *parser) next(at int) (byte, int) {
	for ; at < len(p.line); at++ {
		if b := p.line[at]; b != ' ' && b != '\t' {
			return b, at
		}
	}
	return 0, broken
}

func (p *parser) emit(t tag, size int) { p.out.Tokens = append(p.out.Tokens, t.with(size)) }

// value reads any value. A column's own values have depth 1.
func (p *parser) value(at int, to *shape, depth int64) int {
	to.values++
	first, at := p.next(at)
	var k kind
	var end int
	switch {
	case first == 'n' && p.has(at, "null"):
		p.emit(tagNull, 0)
		return at + len("null")
	case depth > limit.Nesting.Max:
		p.err = errNesting
		return broken
	case first == '"':
		k, end = p.stringValue(at, to, depth)
	case first == '{':
		k = object
		end = p.object(at, to, depth)
	case first == '[':
		k = list
		end = p.list(at, to, depth)
	case first == 't' && p.has(at, "true"):
		k = boolean
		end = at + len("true")
		p.emit(tagTrue, 0)
	case first == 'f' && p.has(at, "false"):
		k = boolean
		end = at + len("false")
		p.emit(tagFalse, 0)
	case at == broken:
		return broken
	default:
		k, end = p.number(at, to)
	}
	if to.seen&k != k && end != broken {
		to.addSample(sample{place{line: p.lineNumber}, k, string(p.line[at:min(end, at+utf8.UTFMax*sampleLength)])})
	}
	return end
}

func (p *parser) has(at int, text string) bool {
	return at+len(text) <= len(p.line) && string(p.line[at:at+len(text)]) == text
}

func (p *parser) list(at int, to *shape, depth int64) int {
	if to.item == nil {
		to.item = &shape{}
	}
	p.emit(tagList, 0)
	mark, end := p.next(at + 1)
	for more := mark != ']'; more; more = mark == ',' {
		mark, end = p.next(p.value(at+1, to.item, depth+1))
		at = end
	}
	if mark != ']' {
		return broken
	}
	p.emit(tagEnd, 0)
	return end + 1
}

func (p *parser) object(at int, to *shape, depth int64) int {
	p.objects++
	number := p.objects
	p.emit(tagObject, 0)
	mark, at := p.next(at + 1)
	for position := 0; mark != '}' || position > 0; position++ {
		// Most objects have their keys in the same order, so the one that is due is tried first.
		if position < len(to.members) && p.has(at, to.members[position].quotedKey) {
			at += len(to.members[position].quotedKey)
		} else {
			position, at = p.key(at, to)
		}
		mark, at = p.next(at)
		if mark != ':' {
			return broken
		}
		member := to.members[position]
		if member.lastObject == number {
			p.err = cmp.Or(p.err, errors.New("an object has the key "+typing.Quote(to.keys[position])+" twice; remove one"))
		}
		member.lastObject = number
		mark, at = p.next(p.value(at+1, member, depth+1))
		if mark != ',' {
			break
		}
		_, at = p.next(at + 1)
	}
	if mark != '}' {
		return broken
	}
	p.emit(tagEnd, 0)
	return at + 1
}

// key reads a key that was not due, and returns its position among the shape's, to which it adds a new one.
func (p *parser) key(at int, of *shape) (position, end int) {
	if !p.has(at, `"`) {
		return 0, broken
	}
	name, end := p.unquote(at)
	if end == broken {
		return 0, broken
	}
	if position, known := of.positions[string(name)]; known {
		p.emit(tagKey, position)
		return position, end
	}
	p.keep(tagNewKey, name, p.line[at:end])
	p.newKeyLine = p.lineNumber
	of.addMember(string(name)).quotedKey = string(p.line[at:end])
	return len(of.members) - 1, end
}
