package partition

import (
	"fmt"
	"math/big"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/arrowio/internal/cell"
	"github.com/elmpipe/elmpipe/arrowio/internal/lake"
	"github.com/elmpipe/elmpipe/arrowio/internal/stamp"
	"github.com/elmpipe/elmpipe/arrowio/internal/typing"
	"github.com/elmpipe/elmpipe/internal/opaque"
)

// The limits that docs/reference/partitions.md states.
const (
	maxPartitions = 100_000
	maxNameBytes  = 255
)

// key is a partition column. It numbers its values in the order in which they appear.
type key struct {
	field    arrow.Field
	position int
	// spelling is the name as the folders have it.
	spelling string
	// valueType is the column's type, without its encoding.
	valueType arrow.DataType
	values    []lake.Pair
	// byIdentity finds a value's number. The other two spare most rows the work of spelling their value, or its identity.
	byIdentity map[lake.Pair]int32
	byText     map[string]int32
	byBits     map[uint64]int32
}

func newKey(schema *arrow.Schema, name, spelling string) (*key, error) {
	positions := schema.FieldIndices(name)
	if len(positions) != 1 {
		return nil, ColumnError{fmt.Errorf("the rows have %d columns named %q", len(positions), name)}
	}
	k := &key{
		field: schema.Field(positions[0]), position: positions[0], spelling: spelling,
		byIdentity: map[lake.Pair]int32{}, byText: map[string]int32{}, byBits: map[uint64]int32{},
	}
	k.valueType = valueType(k.field.Type)
	_, isNested := k.valueType.(arrow.NestedType)
	text, hasBytes := k.valueType.(arrow.BinaryDataType)
	isBytes := hasBytes && !text.IsUtf8() || k.valueType.ID() == arrow.FIXED_SIZE_BINARY && !opaque.IsUUID(opaque.TypeOf(k.field))
	if isNested || isBytes {
		return nil, ColumnError{fmt.Errorf("column %q is %s, which no folder's name can hold; cast it to text", name, k.field.Type)}
	}
	return k, nil
}

func valueType(dataType arrow.DataType) arrow.DataType {
	switch dt := dataType.(type) {
	case *arrow.DictionaryType:
		return valueType(dt.ValueType)
	case *arrow.RunEndEncodedType:
		return valueType(dt.Encoded())
	}
	return dataType
}

// number returns the number of each row's value.
func (k *key) number(column arrow.Array) (numbers []int32, err error) {
	revealed := opaque.Reveal(k.field, column)
	defer revealed.Release()
	isNull := cell.Nulls(revealed)
	format := cell.Formatter(revealed)
	bitsOf := k.bitsOf(column)
	numbers = make([]int32, column.Len())
	var text []byte
	for row := range numbers {
		var isKnown bool
		switch {
		case isNull(row):
			numbers[row], err = k.add(lake.Pair{Key: k.field.Name, IsNull: true})
		case bitsOf != nil:
			numbers[row], isKnown = k.byBits[bitsOf(row)]
			if !isKnown {
				numbers[row], err = k.numberText(format(text[:0], row))
				k.byBits[bitsOf(row)] = numbers[row]
			}
		default:
			text = format(text[:0], row)
			numbers[row], err = k.numberText(text)
		}
		if err != nil {
			return nil, err
		}
	}
	return numbers, nil
}

// bitsOf returns a function that tells the rows' values apart, or nil if only their text does.
func (k *key) bitsOf(column arrow.Array) func(row int) uint64 {
	if categories, ok := column.(*array.Dictionary); ok {
		clear(k.byBits) // the last batch may have had another dictionary
		return func(row int) uint64 { return uint64(categories.GetValueIndex(row)) }
	}
	fixed, isFixed := column.DataType().(arrow.FixedWidthDataType)
	switch {
	case !isFixed || column.Len() == column.NullN():
	case fixed.BitWidth() == 32:
		values := arrow.GetValues[uint32](column.Data(), 1)
		return func(row int) uint64 { return uint64(values[row]) }
	case fixed.BitWidth() == 64:
		values := arrow.GetValues[uint64](column.Data(), 1)
		return func(row int) uint64 { return values[row] }
	}
	return nil
}

func (k *key) numberText(text []byte) (int32, error) {
	if number, isKnown := k.byText[string(text)]; isKnown {
		return number, nil
	}
	value := lake.Pair{Key: k.field.Name, Value: string(text)}
	if k.valueType.ID() == arrow.TIMESTAMP { // as Hive spells it
		value.Value = strings.Replace(value.Value, "T", " ", 1)
	}
	if !utf8.Valid(text) {
		return 0, fmt.Errorf("column %q has the value %s, which is not UTF-8", k.field.Name, typing.Quote(text))
	}
	if err := checkLength(value, k.folderName(value, lake.EscapeMarks)); err != nil {
		return 0, err
	}
	number, err := k.add(value)
	k.byText[string(text)] = number
	return number, err
}

func (k *key) folderName(value lake.Pair, degree lake.Escaping) string {
	return k.spelling + "=" + value.EscapeValue(degree)
}

func checkLength(value lake.Pair, name string) error {
	if len(name) > maxNameBytes {
		return fmt.Errorf("column %q has the value %s, whose folder's name would pass the limit of %d bytes; partition by a shorter column",
			value.Key, typing.Quote(value.Value), maxNameBytes)
	}
	return nil
}

var errTooMany = fmt.Errorf("the rows pass the limit of %d partitions; partition by columns with fewer values", maxPartitions)

func (k *key) add(value lake.Pair) (int32, error) {
	identity := k.identity(value)
	number, isKnown := k.byIdentity[identity]
	if isKnown {
		return number, nil
	}
	if len(k.values) == maxPartitions {
		return 0, errTooMany
	}
	number = int32(len(k.values))
	k.values = append(k.values, value)
	k.byIdentity[identity] = number
	return number, nil
}

// identity is the same for all spellings of a value, such as the numbers 7, 07 and 7.0, which other tools may have written.
func (k *key) identity(value lake.Pair) lake.Pair {
	switch id := k.valueType.ID(); {
	case value.IsNull:
		value.Value = ""
	case id == arrow.BOOL:
		value.Value = strings.ToLower(value.Value)
	case cell.IsNumber(k.valueType):
		if number, _, err := big.ParseFloat(value.Value, 10, decimalBits, big.ToNearestEven); err == nil {
			value.Value = number.Add(number, new(big.Float)).Text('p', 0) // the sum has no negative zero
		}
	case id == arrow.DATE32, id == arrow.DATE64, id == arrow.TIMESTAMP:
		var moment stamp.Stamp
		if moment.Parse(value.Value) {
			moment.Settle(false, 0)
			value.Value = moment.Time().UTC().String()
		}
	}
	return value
}

// decimalBits tell all the values of the widest decimal apart.
const decimalBits = 300

// level numbers the combinations of one key's values with those of the keys before it.
type level struct {
	*key
	nodes   []node
	numbers map[node]int32
}

// node is a folder: a value within a folder of the level before.
type node struct{ parent, value int32 }

// descend returns the folder of each row at this level. parents are those at the level before, or nil.
func (l *level) descend(batch arrow.Record, parents []int32) ([]int32, error) {
	folders, err := l.number(batch.Column(l.position))
	if err != nil {
		return nil, err
	}
	if parents == nil {
		for value := len(l.nodes); value < len(l.values); value++ {
			l.nodes = append(l.nodes, node{value: int32(value)})
		}
		return folders, nil
	}
	for row, value := range folders {
		n := node{parents[row], value}
		folder, isKnown := l.numbers[n]
		if !isKnown {
			folder = int32(len(l.nodes))
			l.nodes = append(l.nodes, n)
			l.numbers[n] = folder
		}
		if folder == maxPartitions {
			return nil, errTooMany
		}
		folders[row] = folder
	}
	return folders, nil
}
