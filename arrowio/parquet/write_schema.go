package parquet

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/elmpipe/elmpipe/arrowio/internal/foreign"
	"github.com/elmpipe/elmpipe/internal/remedy"
)

const noFieldID = -1

// fieldID returns the id in a field's metadata, if it has a valid one.
func fieldID(field arrow.Field) int32 {
	text, _ := field.Metadata.GetValue(fieldIDKey)
	id, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return noFieldID
	}
	return int32(id)
}

// column is an Arrow field on its way to Parquet.
type column struct {
	field    arrow.Field    // with the type that is stored
	given    arrow.DataType // the type that it came with
	lists    int16          // how many lists lie around it
	children []*column
	hadNulls bool
	items    []entry // scratch of a list

	// These are a leaf's.
	put   putFunc
	chunk *chunkWriter // of the current row group
}

// filePlan is how a schema is stored.
type filePlan struct {
	columns     []*column
	root        *schema.GroupNode
	annotations map[schema.Node]thriftStruct // see annotationKey
	leaves      []*column
}

func planColumns(source *arrow.Schema) (*filePlan, error) {
	if source.NumFields() == 0 {
		return nil, unwritable("there are no columns")
	}
	p := &filePlan{annotations: map[schema.Node]thriftStruct{}}
	var nodes schema.FieldList
	for _, field := range source.Fields() {
		c, node, err := p.plan(field, field.Name, 0)
		if err != nil {
			return nil, unwritable(remedy.Text("column %q holds %v; drop or cast it, or write Arrow with --to arrow"), field.Name, err)
		}
		p.columns = append(p.columns, c)
		nodes = append(nodes, node)
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, nodes, noFieldID)
	p.root = root
	return p, err
}

// plainType strips the encodings that Parquet does not keep: all but dictionaries of text.
func plainType(dt arrow.DataType) arrow.DataType {
	switch dt := dt.(type) {
	case arrow.ExtensionType:
		return plainType(dt.StorageType())
	case *arrow.RunEndEncodedType:
		return plainType(dt.Encoded())
	case *arrow.DictionaryType:
		if !isBytes(dt.ValueType) {
			return plainType(dt.ValueType)
		}
	}
	return dt
}

func (p *filePlan) plan(field arrow.Field, name string, lists int16) (c *column, node schema.Node, err error) {
	given := field.Type
	field.Type = plainType(field.Type)
	field.Nullable = field.Nullable || field.Type.ID() == arrow.NULL
	c = &column{field: field, given: given, lists: lists}
	repetition := parquet.Repetitions.Required
	if field.Nullable {
		repetition = parquet.Repetitions.Optional
	}
	switch dt := field.Type.(type) {
	case *arrow.StructType:
		node, err = p.planGroup(c, name, repetition, dt.Fields())
	case arrow.ListLikeType:
		node, err = p.planList(c, name, repetition, dt)
	default:
		var leaf leafPlan
		leaf, err = planLeaf(field)
		if err == nil {
			c.put = leaf.put
			p.leaves = append(p.leaves, c)
			node, err = schema.NewPrimitiveNodeLogical(name, repetition, leaf.logical, leaf.physical, leaf.width, fieldID(field))
		}
	}
	if err != nil {
		return nil, nil, err
	}
	if original := annotationFor(field, node); original != nil {
		p.annotations[node] = original
	}
	return c, node, nil
}

func (p *filePlan) planGroup(c *column, name string, repetition parquet.Repetition, fields []arrow.Field) (schema.Node, error) {
	if len(fields) == 0 {
		return nil, errors.New("a struct without fields, which Parquet lacks")
	}
	var nodes schema.FieldList
	for _, field := range fields {
		child, node, err := p.plan(field, field.Name, c.lists)
		if err != nil {
			return nil, err
		}
		c.children = append(c.children, child)
		nodes = append(nodes, node)
	}
	return schema.NewGroupNode(name, repetition, nodes, fieldID(c.field))
}

func (p *filePlan) planList(c *column, name string, repetition parquet.Repetition, dt arrow.ListLikeType) (_ schema.Node, err error) {
	var item *column
	var repeated schema.Node
	logical := schema.NewListLogicalType()
	if pairs, isMap := dt.(*arrow.MapType); isMap {
		logical = schema.MapLogicalType{}
		item = &column{field: dt.ElemField(), given: dt.Elem(), lists: c.lists + 1}
		item.field.Nullable = false
		repeated, err = p.planGroup(item, "key_value", parquet.Repetitions.Repeated, []arrow.Field{pairs.KeyField(), pairs.ItemField()})
	} else {
		var element schema.Node
		item, element, err = p.plan(dt.ElemField(), "element", c.lists+1)
		if err == nil {
			repeated, err = schema.NewGroupNode("list", parquet.Repetitions.Repeated, schema.FieldList{element}, noFieldID)
		}
	}
	if err != nil {
		return nil, err
	}
	c.children = []*column{item}
	return schema.NewGroupNodeLogical(name, repetition, schema.FieldList{repeated}, logical, fieldID(c.field))
}

// storedFields describes what was written, for readers that restore Arrow's types.
func storedFields(columns []*column) []arrow.Field {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = c.field
		fields[i].Type = c.storedType(storedFields(c.children))
		if c.isDemoted(fields[i].Type) {
			fields[i].Metadata = foreign.Without(foreign.Without(c.field.Metadata, extensionKey), extensionDataKey)
		}
	}
	return fields
}

// isDemoted reports whether the column is read back as another type than it came with. It then loses its
// extension type, since a reader that finds one on the wrong storage refuses the whole file.
func (c *column) isDemoted(stored arrow.DataType) bool {
	return !arrow.TypeEqual(stored, c.given) || c.changesUnit()
}

// changesUnit reports whether the column holds times in a unit that Parquet lacks, which the stored type does not show.
func (c *column) changesUnit() bool {
	switch dt := c.field.Type.(type) {
	case *arrow.Date64Type:
		return true
	case *arrow.Time32Type:
		return dt.Unit == arrow.Second
	case *arrow.TimestampType:
		return dt.Unit == arrow.Second
	}
	return slices.ContainsFunc(c.children, (*column).changesUnit)
}

func (c *column) storedType(children []arrow.Field) arrow.DataType {
	switch dt := c.field.Type.(type) {
	case *arrow.StructType:
		return arrow.StructOf(children...)
	case *arrow.MapType:
		pair := children[0].Type.(*arrow.StructType)
		stored := arrow.MapOfWithMetadata(pair.Field(0).Type, pair.Field(0).Metadata, pair.Field(1).Type, pair.Field(1).Metadata)
		stored.SetItemNullable(pair.Field(1).Nullable)
		stored.KeysSorted = dt.KeysSorted
		return stored
	case *arrow.FixedSizeListType:
		if c.hadNulls { // pyarrow cannot read a fixed-size list with a null row, but can a plain one
			return arrow.ListOfField(children[0])
		}
		return arrow.FixedSizeListOfField(dt.Len(), children[0])
	case *arrow.LargeListType, *arrow.LargeListViewType:
		return arrow.LargeListOfField(children[0])
	case arrow.ListLikeType:
		return arrow.ListOfField(children[0])
	}
	return c.field.Type
}

// leafPlan is how one Arrow type is stored.
type leafPlan struct {
	physical parquet.Type
	logical  schema.LogicalType
	width    int     // of a fixed-length byte array
	put      putFunc // nil for the type that has no values
}

var none = schema.NoLogicalType{}

var plainLeaves = map[arrow.Type]leafPlan{
	arrow.NULL:     {parquet.Types.Int32, schema.NullLogicalType{}, 0, nil},
	arrow.BOOL:     {parquet.Types.Boolean, none, 0, putBooleans},
	arrow.INT8:     {parquet.Types.Int32, schema.NewIntLogicalType(8, true), 0, putWidened[int8]},
	arrow.INT16:    {parquet.Types.Int32, schema.NewIntLogicalType(16, true), 0, putWidened[int16]},
	arrow.INT32:    {parquet.Types.Int32, none, 0, putFixed},
	arrow.INT64:    {parquet.Types.Int64, none, 0, putFixed},
	arrow.UINT8:    {parquet.Types.Int32, schema.NewIntLogicalType(8, false), 0, putWidened[uint8]},
	arrow.UINT16:   {parquet.Types.Int32, schema.NewIntLogicalType(16, false), 0, putWidened[uint16]},
	arrow.UINT32:   {parquet.Types.Int32, schema.NewIntLogicalType(32, false), 0, putFixed},
	arrow.UINT64:   {parquet.Types.Int64, schema.NewIntLogicalType(64, false), 0, putFixed},
	arrow.FLOAT16:  {parquet.Types.FixedLenByteArray, schema.Float16LogicalType{}, 2, putFixed},
	arrow.FLOAT32:  {parquet.Types.Float, none, 0, putFixed},
	arrow.FLOAT64:  {parquet.Types.Double, none, 0, putFixed},
	arrow.DATE32:   {parquet.Types.Int32, schema.DateLogicalType{}, 0, putFixed},
	arrow.DATE64:   {parquet.Types.Int32, schema.DateLogicalType{}, 0, putDays},
	arrow.DURATION: {parquet.Types.Int64, none, 0, putFixed},
}

// storedUnits has seconds as milliseconds, since Parquet has nothing coarser.
var storedUnits = map[arrow.TimeUnit]schema.TimeUnitType{
	arrow.Second: schema.TimeUnitMillis, arrow.Millisecond: schema.TimeUnitMillis,
	arrow.Microsecond: schema.TimeUnitMicros, arrow.Nanosecond: schema.TimeUnitNanos,
}

func planLeaf(field arrow.Field) (leafPlan, error) {
	extension, _ := field.Metadata.GetValue(extensionKey)
	switch dt := field.Type.(type) {
	case *arrow.DictionaryType:
		return planLeaf(arrow.Field{Type: dt.ValueType})
	case arrow.BinaryDataType:
		if dt.IsUtf8() && extension == jsonExtension {
			return leafPlan{parquet.Types.ByteArray, schema.JSONLogicalType{}, 0, putBytes}, nil
		}
		if dt.IsUtf8() {
			return leafPlan{parquet.Types.ByteArray, schema.StringLogicalType{}, 0, putBytes}, nil
		}
		return leafPlan{parquet.Types.ByteArray, none, 0, putBytes}, nil
	case *arrow.FixedSizeBinaryType:
		if extension == uuidExtension && dt.ByteWidth == 16 {
			return leafPlan{parquet.Types.FixedLenByteArray, schema.UUIDLogicalType{}, 16, putFixed}, nil
		}
		if dt.ByteWidth > 0 {
			return leafPlan{parquet.Types.FixedLenByteArray, none, dt.ByteWidth, putFixed}, nil
		}
	case arrow.DecimalType:
		if dt.GetScale() >= 0 && dt.GetScale() <= dt.GetPrecision() {
			return planDecimal(dt), nil
		}
	case *arrow.Time32Type:
		return leafPlan{parquet.Types.Int32, schema.NewTimeLogicalType(false, schema.TimeUnitMillis), 0, putTimes[int32](dt.Unit)}, nil
	case *arrow.Time64Type:
		return leafPlan{parquet.Types.Int64, schema.NewTimeLogicalType(false, storedUnits[dt.Unit]), 0, putTimes[int64](dt.Unit)}, nil
	case *arrow.TimestampType:
		logical := schema.NewTimestampLogicalType(dt.TimeZone != "", storedUnits[dt.Unit])
		return leafPlan{parquet.Types.Int64, logical, 0, putTimes[int64](dt.Unit)}, nil
	default:
		if plan, ok := plainLeaves[dt.ID()]; ok {
			return plan, nil
		}
	}
	return leafPlan{}, fmt.Errorf("%q, which Parquet lacks", field.Type.String())
}

// The most digits that a decimal of 32 and of 64 bits holds.
const (
	digits32 = 9
	digits64 = 18
)

// planDecimal stores short decimals as integers, as Spark and DuckDB do. Within a VARIANT, the format demands it.
func planDecimal(dt arrow.DecimalType) leafPlan {
	logical := schema.NewDecimalLogicalType(dt.GetPrecision(), dt.GetScale())
	switch {
	case dt.GetPrecision() <= digits32:
		return leafPlan{parquet.Types.Int32, logical, 0, putDecimals(arrow.Int32SizeBytes, false)}
	case dt.GetPrecision() <= digits64:
		return leafPlan{parquet.Types.Int64, logical, 0, putDecimals(arrow.Int64SizeBytes, false)}
	}
	width := decimalWidth(dt.GetPrecision())
	return leafPlan{parquet.Types.FixedLenByteArray, logical, width, putDecimals(width, true)}
}

// decimalWidth is the fewest bytes that hold the digits and a sign.
func decimalWidth(precision int32) int {
	return int(math.Ceil((float64(precision)*math.Log2(10) + 1) / 8))
}
