package columns

import (
	"bytes"
	"iter"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// The codes of so many entries of a dictionary, or integers from 0, are remembered. That takes a table of that size for each span.
const (
	mostRemembered = 1 << 10
	smallIntegers  = 1 << 7
)

// appendText appends the codes of some rows to column j, and the names that are new.
func (r *Reader) appendText(j int, arr arrow.Array, rows iter.Seq[int]) {
	if r.codes[j] == nil {
		r.codes[j] = map[string]int32{}
	}
	c := &r.owned[j]
	codeAt := newCoder(arr, c, r.codes[j])
	for row := range rows {
		c.Codes = append(c.Codes, codeAt(row))
	}
}

// newCoder returns a function that gives a row's code, or -1 for null. It adds a new name to the column and to codes.
func newCoder(arr arrow.Array, c *stage.Column, codes map[string]int32) func(row int) int32 {
	text := arrowio.CellText(arr)
	floating := kindOf(arr.DataType()) == stage.Number
	var cell []byte
	spellAndFind := func(row int) int32 {
		if holder, _ := locate(arr, row); holder == nil || floating && stage.Missing(numberAt(arr, row)) {
			return -1
		}
		cell = text(cell[:0], row)
		if floating {
			cell = plainNumber(cell)
		}
		if code, ok := codes[string(cell)]; ok {
			return code
		}
		// A model is JSON, so its names could not match bytes that are not UTF-8.
		name := strings.ToValidUTF8(string(cell), "\uFFFD")
		if _, ok := codes[name]; !ok {
			codes[name] = int32(len(c.Names))
			c.Names = append(c.Names, name)
		}
		return codes[name]
	}

	// The usual forms of a category need not be spelled out again for each row.
	switch a := arr.(type) {
	case *array.String:
		return func(row int) int32 {
			if a.IsValid(row) {
				if code, ok := codes[a.Value(row)]; ok {
					return code
				}
			}
			return spellAndFind(row)
		}
	case *array.Int64:
		return remember(a, smallIntegers, a.Value, spellAndFind)
	case *array.Int32:
		return remember(a, smallIntegers, func(row int) int64 { return int64(a.Value(row)) }, spellAndFind)
	case *array.Dictionary:
		entryAt := func(row int) int64 { return int64(a.GetValueIndex(row)) }
		return remember(a, min(a.Dictionary().Len(), mostRemembered), entryAt, spellAndFind)
	}
	return spellAndFind
}

// remember calls find once for each key from 0 to count-1, and for each row that has another key.
func remember(arr arrow.Array, count int, keyAt func(row int) int64, find func(row int) int32) func(row int) int32 {
	known := make([]bool, count)
	codes := make([]int32, count)
	return func(row int) int32 {
		if arr.IsNull(row) {
			return -1
		}
		key := keyAt(row)
		if key < 0 || key >= int64(count) {
			return find(row)
		}
		if !known[key] {
			codes[key] = find(row)
			known[key] = true
		}
		return codes[key]
	}
}

// plainNumber spells equal numbers alike, whether they come as a float or as a decimal such as 1.50.
func plainNumber(text []byte) []byte {
	if bytes.ContainsRune(text, '.') && !bytes.ContainsAny(text, "eE") {
		text = bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
	}
	if string(text) == "-0" {
		return append(text[:0], '0')
	}
	return text
}
