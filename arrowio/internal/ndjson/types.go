package ndjson

import (
	"errors"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/elmpipe/elmpipe/arrowio/internal/cell"
	"github.com/elmpipe/elmpipe/arrowio/internal/typing"
)

// judge chooses the types, one column after the other.
type judge struct {
	column string
	doubts []typing.Doubt
}

func (j *judge) doubt(severity typing.Severity, message string) {
	j.doubts = append(j.doubts, typing.Doubt{Column: j.column, Severity: severity, Message: message})
}

// chooseColumn keeps the whole column as text if any part of it has no type.
func (j *judge) chooseColumn(name string, s *shape) arrow.Field {
	j.column = name
	field, fault := j.chooseField(name, s)
	if fault != nil {
		j.doubt(typing.Fault, fault.Error())
		field.Type = arrow.BinaryTypes.String
	}
	return field
}

func (j *judge) about(s sample, what string) string {
	return fmt.Sprintf("%v, column %q: %s %s", s.place, j.column, s.shown(), what)
}

// chooseField keeps as JSON text the objects that no struct suits: maps, and those that never have a key.
func (j *judge) chooseField(name string, s *shape) (arrow.Field, error) {
	if s.seen == object && len(s.members) == 0 && !s.keptAsText {
		if s.isMap {
			j.doubt(typing.Note, j.about(s.first(object), "and the objects below it have too many different keys for a struct, so they are kept as JSON text"))
		}
		return cell.JSONField(name), nil
	}
	dataType, err := j.chooseType(s)
	return arrow.Field{Name: name, Type: dataType, Nullable: true}, err
}

func (j *judge) chooseType(s *shape) (arrow.DataType, error) {
	only := func(kinds kind) bool { return s.seen&^kinds == 0 }
	switch {
	case s.keptAsText:
		return arrow.BinaryTypes.String, nil
	case only(numbers): // as in CSV, that includes a column without values
		return j.numberType(s), nil
	case only(date):
		dataType, problem := s.dates.Type()
		if problem != "" {
			j.doubt(typing.Note, j.about(s.first(date), "and the times below it "+problem+", so they are read as text"))
		}
		return dataType, nil
	case only(texts):
		return arrow.BinaryTypes.String, nil
	case only(boolean):
		return arrow.FixedWidthTypes.Boolean, nil
	case only(list):
		item, err := j.chooseField("item", s.item)
		if err != nil {
			return nil, err
		}
		return arrow.ListOfField(item), nil
	case only(object):
		return j.structType(s)
	}
	return nil, j.mixtureError(s)
}

func (j *judge) numberType(s *shape) arrow.DataType {
	isFloat := s.seen == 0 || s.seen&(fraction|nonFinite) != 0
	switch {
	case isFloat && s.seen&rounded != 0:
		exact := s.room.Type()
		if exact == arrow.BinaryTypes.String {
			j.doubt(typing.Warning, j.about(s.first(rounded), "would be rounded, and no decimal holds all the numbers, so they are read as text"))
		}
		return exact
	case !isFloat && s.seen&hugeInteger != 0:
		j.doubt(typing.Note, j.about(s.first(hugeInteger), "would change as a number, so the column is read as text"))
		return arrow.BinaryTypes.String
	case !isFloat:
		return arrow.PrimitiveTypes.Int64
	}
	return arrow.PrimitiveTypes.Float64
}

func (j *judge) structType(s *shape) (arrow.DataType, error) {
	fields := make([]arrow.Field, len(s.members))
	for i, member := range s.members {
		field, err := j.chooseField(s.keys[i], member)
		if err != nil {
			return nil, err
		}
		fields[i] = field
	}
	return arrow.StructOf(fields...), nil
}

// mixtureError names the first two values that no one type can hold.
func (j *judge) mixtureError(s *shape) error {
	first := s.first(^nonFinite)
	family := first.kind
	for _, kinds := range []kind{numbers, texts} {
		if first.kind&kinds != 0 {
			family = kinds
		}
	}
	return errors.New(j.about(s.first(^family), fmt.Sprintf("is not of the type of %s (%v); mend it, "+
		"give --null-values if a string means missing, or keep the column as text with --text %q", first.shown(), first.place, j.column)))
}
