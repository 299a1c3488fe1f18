package ndjson

import "github.com/elmpipe/elmpipe/arrowio/internal/tape"

// tag says what a token stands for, unless that is a short number. The token's lower bits are a size: the length of its
// text, which follows that of the token before.
//
// A member of an object has a token for its key only if the key is not due. The one that is due follows the
// previous member's, in the order in which the chunk first had them.
type tag tape.Token

const (
	tagNull tag = iota
	tagFalse
	tagTrue
	tagNumber
	tagString
	tagList
	tagObject
	tagEnd      // of a list or an object
	tagKey      // has no text: its size is the key's position
	tagNewKey   // takes the next position
	tagSpelling // follows a key or a nested string that had escapes, and is its text as it stood, in quotes

	sizeBits = 27
)

func (t tag) with(size int) tape.Token { return tape.Token(t)<<sizeBits | tape.Token(size) }

// tagOf returns none of the tags for a short number.
func tagOf(t tape.Token) tag { return tag(t >> sizeBits) }

func sizeOf(t tape.Token) int { return int(t & (1<<sizeBits - 1)) }
