package ndjson

import (
	"encoding/binary"
	"slices"
	"strconv"
	"time"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/elmpipe/elmpipe/arrowio/internal/stamp"
	"github.com/elmpipe/elmpipe/arrowio/internal/swar"
)

var nonFiniteSpellings = []string{"NaN", "Infinity", "-Infinity"}

// stringValue returns no kind for a mark of a missing value.
func (p *parser) stringValue(at int, to *shape, depth int64) (k kind, end int) {
	text, end := p.unquote(at)
	switch {
	case end == broken:
		return 0, broken
	case depth > 1:
		p.keep(tagString, text, p.line[at:end])
	case slices.Contains(p.nulls, view(text)):
		p.emit(tagNull, 0)
		return 0, end
	default:
		p.keep(tagString, text, nil)
	}
	if to.seen&word != 0 { // so the column is text, whatever this holds
		return word, end
	}
	if t, ok := parseTime(view(text)); ok {
		to.dates |= t.Traits
		return date, end
	}
	if slices.Contains(nonFiniteSpellings, view(text)) {
		to.room.Add("NaN")
		return nonFinite, end
	}
	return word, end
}

// view shares the memory of text.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// parseTime takes only ISO 8601, with seconds if there is a time, since JSON is written by programs.
func parseTime(text string) (t stamp.Stamp, ok bool) {
	const secondsEnd = len("2024-01-31T12:00:00")
	isISO := len(text) == len(time.DateOnly) || len(text) >= secondsEnd && text[16] == ':'
	for i := secondsEnd; isISO && i < len(text); i++ { // no AM, PM, GMT or UTC
		isISO = text[i] != ' ' && text[i]|0x20 != 'm' && text[i]|0x20 != 't'
	}
	return t, isISO && text[4] == '-' && text[7] == '-' && t.Parse(text) && stamp.IsDay(t.Year, t.Month, t.Day)
}

// keep adds what unquote has just returned to the chunk. If it had escapes, it also keeps the quoted form, which may be nil.
func (p *parser) keep(t tag, text, quoted []byte) {
	p.out.Texts = p.out.Texts[:len(p.out.Texts)+len(text)]
	p.emit(t, len(text))
	if len(quoted) > len(text)+len(`""`) {
		p.out.Texts = append(p.out.Texts, quoted...)
		p.emit(tagSpelling, len(quoted))
	}
}

// unquote reads a string into the spare capacity of the chunk's texts.
func (p *parser) unquote(at int) (text []byte, end int) {
	line := p.line
	text = p.out.Texts[len(p.out.Texts):]
	for at++; at < len(line); {
		word := binary.LittleEndian.Uint64(line[at : at+swar.Bytes])
		binary.LittleEndian.PutUint64(text[len(text):len(text)+swar.Bytes], word)
		marks := swar.Find(word, '"') | swar.Find(word, '\\')
		if marks == 0 {
			text = text[:len(text)+swar.Bytes]
			at += swar.Bytes
			continue
		}
		plain := swar.First(marks)
		text = text[:len(text)+plain]
		at += plain
		switch {
		case at+1 >= len(line): // even a closing quote must have more after it
			return nil, broken
		case line[at] == '"':
			return text, at + 1
		case unescaped[line[at+1]] != 0:
			text = append(text, unescaped[line[at+1]])
			at += len(`\n`)
		default:
			text, at = p.appendEscape(text, at)
		}
	}
	return nil, broken
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

const replacementEscape = `\ufffd`

// appendEscape reads an escape such as \u00e9, and keeps the backslash of an unknown one. Half a UTF-16 pair, as cutting
// a string inside an emoji leaves, becomes U+FFFD in the line too, since UTF-8 cannot hold it.
func (p *parser) appendEscape(text []byte, at int) (_ []byte, end int) {
	first, ok := escapedUnit(p.line[at:])
	if !ok {
		return append(text, '\\'), at + 1
	}
	end = at + len(replacementEscape)
	if !utf16.IsSurrogate(first) {
		return utf8.AppendRune(text, first), end
	}
	second, _ := escapedUnit(p.line[end:])
	if whole := utf16.DecodeRune(first, second); whole != utf8.RuneError {
		return utf8.AppendRune(text, whole), end + len(replacementEscape)
	}
	copy(p.line[at:], replacementEscape)
	if p.halfPairLine == 0 {
		p.halfPairLine = p.lineNumber
	}
	return utf8.AppendRune(text, utf8.RuneError), end
}

// escapedUnit returns the UTF-16 code unit of the escape that text starts with.
func escapedUnit(text []byte) (_ rune, ok bool) {
	if len(text) < len(replacementEscape) || string(text[:2]) != `\u` {
		return 0, false
	}
	unit, err := strconv.ParseUint(view(text[2:len(replacementEscape)]), 16, 16)
	return rune(unit), err == nil
}
