package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/elmpipe/elmpipe/internal/pool"
)

// dictionary numbers the distinct values of a chunk, in the order in which they first appear.
type dictionary interface {
	// index appends the number of each value in plain, which has the PLAIN encoding.
	index(indices []uint32, plain []byte) []uint32
	// page is the distinct values, in the PLAIN encoding.
	page() []byte
	count() int
	// memory is about how many bytes it holds.
	memory() int
}

// estimator is a dictionary that can tell how large it would grow, without growing. Those of numbers are.
type estimator interface {
	// estimate counts the values in plain, and about how many of them are distinct.
	estimate(plain []byte) (count, distinct int)
}

// newDictionary returns nil for Booleans, which no index is smaller than.
func newDictionary(column *schema.Column) dictionary {
	switch column.PhysicalType() {
	case parquet.Types.Boolean:
		return nil
	case parquet.Types.Int32, parquet.Types.Float:
		return &numberDictionary[uint32]{}
	case parquet.Types.Int64, parquet.Types.Double:
		return &numberDictionary[uint64]{}
	}
	if column.PhysicalType() == parquet.Types.FixedLenByteArray && column.TypeLength() == 2 { // float16
		return &numberDictionary[uint16]{}
	}
	return &bytesDictionary{column: column, seed: maphash.MakeSeed()}
}

// numberDictionary tells numbers apart by their bits, so that NaN and negative zero come back as they were.
// It is a hash table with linear probing, since a Go map would take most of the time of writing a file.
type numberDictionary[T uint16 | uint32 | uint64] struct {
	values []T
	// A slot holds an index into values plus one, or zero if it is free. Their number is a power of two.
	slots []uint32
}

const (
	leastSlots = 256
	// slotsPerValue keeps the table so sparse that most values are in the first slot tried. A sparser one misses the cache more.
	slotsPerValue = 2
	// fibonacci is 2^64 over the golden ratio, the multiplier of Fibonacci hashing.
	fibonacci = 0x9e3779b97f4a7c15
)

// firstSlot folds the high half in first, since round floats differ only there.
func firstSlot(value uint64, slots int) int {
	slot, _ := bits.Mul64((value^value>>32)*fibonacci, uint64(slots))
	return int(slot)
}

func (d *numberDictionary[T]) index(indices []uint32, plain []byte) []uint32 {
	if d.slots == nil {
		d.rehash(leastSlots)
	}
	values := arrow.GetData[T](plain)
	start := len(indices)
	indices = slices.Grow(indices, len(values))[:start+len(values)]
	found := indices[start:]
	// This loop only loads, so the processor waits for many slots at once. The next one settles what it got wrong.
	slots := d.slots
	for i, value := range values {
		found[i] = slots[firstSlot(uint64(value), len(slots))] - 1
	}
	for i, value := range values {
		if index := found[i]; uint(index) >= uint(len(d.values)) || d.values[index] != value {
			found[i] = d.findOrAdd(value)
		}
	}
	return indices
}

// estimate is linear counting: each value marks the slot that it hashes to, and the share of slots left free shows
// how many values differed.
func (d *numberDictionary[T]) estimate(plain []byte) (count, distinct int) {
	values := arrow.GetData[T](plain)
	marks := pool.Buffer(max(leastSlots, slotsPerValue*len(values)))
	defer marks.Release()
	slots := marks.Bytes()
	clear(slots)
	for _, value := range values {
		// The formula assumes chance collisions. firstSlot alone would keep evenly spaced values apart, so mix them first.
		mixed := uint64(value) * fibonacci
		slots[firstSlot(mixed, len(slots))] = 1
	}
	freeShare := float64(bytes.Count(slots, []byte{0})) / float64(len(slots))
	return len(values), int(-float64(len(slots)) * math.Log(freeShare))
}

func (d *numberDictionary[T]) findOrAdd(value T) uint32 {
	slot := d.probe(value)
	if d.slots[slot] != 0 {
		return d.slots[slot] - 1
	}
	d.values = append(d.values, value)
	d.slots[slot] = uint32(len(d.values))
	if len(d.values)*slotsPerValue > len(d.slots) {
		d.rehash(2 * len(d.slots))
	}
	return uint32(len(d.values) - 1)
}

// probe returns the slot of a value, or else the free one where it belongs.
func (d *numberDictionary[T]) probe(value T) int {
	slot := firstSlot(uint64(value), len(d.slots))
	for d.slots[slot] != 0 && d.values[d.slots[slot]-1] != value {
		slot = (slot + 1) & (len(d.slots) - 1)
	}
	return slot
}

func (d *numberDictionary[T]) rehash(slots int) {
	d.slots = make([]uint32, slots)
	for i, value := range d.values {
		d.slots[d.probe(value)] = uint32(i + 1)
	}
}

func (d *numberDictionary[T]) page() []byte { return arrow.GetBytes(d.values) }
func (d *numberDictionary[T]) count() int   { return len(d.values) }
func (d *numberDictionary[T]) memory() int  { return len(d.page()) + len(arrow.GetBytes(d.slots)) }

// bytesDictionary is a hash table like numberDictionary.
type bytesDictionary struct {
	column *schema.Column
	seed   maphash.Seed
	plain  []byte
	values []span
	slots  []uint32
}

// span is where a value lies in a page.
type span struct{ start, end uint32 }

func (d *bytesDictionary) index(indices []uint32, plain []byte) []uint32 {
	if d.slots == nil {
		d.rehash(leastSlots)
	}
	for value := range byteValues(d.column, plain) {
		slot := d.probe(value)
		number := d.slots[slot]
		if number == 0 {
			number = d.add(value, slot)
		}
		indices = append(indices, number-1)
	}
	return indices
}

// add returns what it puts in the slot.
func (d *bytesDictionary) add(value []byte, slot int) uint32 {
	if d.column.PhysicalType() == parquet.Types.ByteArray {
		d.plain = binary.LittleEndian.AppendUint32(d.plain, uint32(len(value)))
	}
	start := len(d.plain)
	d.plain = append(d.plain, value...)
	d.values = append(d.values, span{uint32(start), uint32(len(d.plain))})
	d.slots[slot] = uint32(len(d.values))
	if len(d.values)*slotsPerValue > len(d.slots) {
		d.rehash(2 * len(d.slots))
	}
	return uint32(len(d.values))
}

func (d *bytesDictionary) probe(value []byte) int {
	mask := len(d.slots) - 1
	slot := int(maphash.Bytes(d.seed, value)) & mask
	for d.slots[slot] != 0 && string(d.value(d.slots[slot]-1)) != string(value) {
		slot = (slot + 1) & mask
	}
	return slot
}

func (d *bytesDictionary) value(index uint32) []byte {
	at := d.values[index]
	return d.plain[at.start:at.end]
}

func (d *bytesDictionary) rehash(slots int) {
	d.slots = make([]uint32, slots)
	for i := range uint32(len(d.values)) {
		d.slots[d.probe(d.value(i))] = i + 1
	}
}

func (d *bytesDictionary) page() []byte { return d.plain }
func (d *bytesDictionary) count() int   { return len(d.values) }

func (d *bytesDictionary) memory() int {
	const spanBytes = 8
	return len(d.plain) + spanBytes*len(d.values) + len(arrow.GetBytes(d.slots))
}

// byteValues yields the byte arrays in plain, which has the PLAIN encoding.
func byteValues(column *schema.Column, plain []byte) iter.Seq[[]byte] {
	isFixed := column.PhysicalType() == parquet.Types.FixedLenByteArray
	width := column.TypeLength()
	return func(yield func([]byte) bool) {
		for rest := plain; len(rest) > 0; {
			size := width
			if !isFixed {
				size = int(binary.LittleEndian.Uint32(take(&rest, 4)))
			}
			if !yield(take(&rest, size)) {
				return
			}
		}
	}
}
