package ndjson

import "fmt"

// An object whose keys are data, such as {"sku17": 2}, serves as a map. As a struct it would take a cell in every
// row for every key of any row, so it is kept as JSON text instead.

const (
	// An object is a map if it has more than structKeys keys in all, and fills less than one in mapSparsity of their cells.
	structKeys  = 128
	mapSparsity = 16
	// A row's own keys must become columns. Beyond cheapCells, they must fill one in rowSparsity of their cells.
	cheapCells  = 1 << 24
	rowSparsity = 1000
)

// size is what a shape's members take as structs: their keys at any depth, and their values and cells.
type size struct{ keys, values, cells int64 }

func (s *size) add(other size) {
	s.keys += other.keys
	s.values += other.values
	s.cells += other.cells
}

// foldMembers folds the maps among the members of an object that stands in that many places.
func (s *shape) foldMembers(places int64) (total size) {
	for _, member := range s.members {
		total.add(size{keys: 1, values: member.values, cells: places})
		total.add(member.fold(places))
	}
	return total
}

// fold forgets the keys of the maps at or below a shape, from the innermost out, and returns the size of the rest.
func (s *shape) fold(places int64) size {
	if s.item != nil {
		return s.item.fold(s.item.values)
	}
	total := s.foldMembers(places)
	isSparse := total.keys > structKeys && total.cells > mapSparsity*total.values
	if !isSparse && total.keys <= maxKeys {
		return total
	}
	*s = shape{samples: s.samples, seen: s.seen, values: s.values, isMap: true}
	return size{}
}

// foldMaps folds the maps of all the rows so far, and checks the keys that remain against the limits.
func (t *Table) foldMaps() error {
	const remedy = "put values that are used as keys in an object or a list of their own"
	total := t.row.foldMembers(t.rows)
	t.keys = total.keys
	switch {
	case total.keys > maxKeys:
		return fmt.Errorf("the keys pass the limit of %d; %s", maxKeys, remedy)
	case total.cells > max(cheapCells, rowSparsity*total.values):
		return fmt.Errorf("the rows have %d keys, and fill less than the limit of 1 in %d of those columns' cells; %s", total.keys, rowSparsity, remedy)
	}
	return nil
}
