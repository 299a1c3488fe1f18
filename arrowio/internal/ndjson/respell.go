package ndjson

import "github.com/elmpipe/elmpipe/arrowio/internal/tape"

// appendJSON writes the value that starts with t as it stood in its line, but without spaces.
func (c *converter) appendJSON(dst []byte, of *slot, t tape.Token) []byte {
	switch tagOf(t) {
	case tagNull:
		return append(dst, "null"...)
	case tagFalse:
		return append(dst, "false"...)
	case tagTrue:
		return append(dst, "true"...)
	case tagNumber:
		return append(dst, c.takeText(t)...)
	case tagString:
		text := c.takeText(t)
		return appendQuoted(dst, text, c.takeSpelling())
	case tagList:
		return c.appendList(dst, of)
	case tagObject:
		return c.appendObject(dst, of)
	}
	return t.AppendSpelling(dst)
}

// appendQuoted takes a nil spelling for a text that had no escapes.
func appendQuoted(dst, text, spelling []byte) []byte {
	if spelling != nil {
		return append(dst, spelling...)
	}
	dst = append(dst, '"')
	dst = append(dst, text...)
	return append(dst, '"')
}

func (c *converter) appendList(dst []byte, of *slot) []byte {
	if of.item == nil {
		of.item = &slot{}
	}
	dst = append(dst, '[')
	start := len(dst)
	for t := c.take(); tagOf(t) != tagEnd; t = c.take() {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst = c.appendJSON(dst, of.item, t)
	}
	return append(dst, ']')
}

func (c *converter) appendObject(dst []byte, of *slot) []byte {
	dst = append(dst, '{')
	position := 0
	for t := c.take(); tagOf(t) != tagEnd; t = c.take() {
		if position > 0 {
			dst = append(dst, ',')
		}
		if isKey(t) {
			position, t = c.takeKey(t, of)
		}
		member := of.members[position]
		dst = append(dst, member.quotedKey...)
		dst = append(dst, ':')
		dst = c.appendJSON(dst, member, t)
		position++
	}
	return append(dst, '}')
}
