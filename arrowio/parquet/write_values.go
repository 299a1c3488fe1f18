package parquet

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/arrowio/internal/swar"
)

// putFunc returns the encoder of an array.
type putFunc func(values arrow.Array) plainEncoder

// plainEncoder appends the rows from start to end, none of them null, in the PLAIN encoding. A Boolean takes a byte.
type plainEncoder func(plain []byte, start, end int) ([]byte, error)

// extend makes room for n more numbers, and returns it too.
func extend[T number](plain []byte, n int) (extended []byte, room []T) {
	size := n * binary.Size(T(0))
	extended = slices.Grow(plain, size)[:len(plain)+size]
	return extended, arrow.GetData[T](extended[len(plain):])
}

// putFixed copies values that Arrow and Parquet store alike.
func putFixed(values arrow.Array) plainEncoder {
	bytes, width := fixedBytes(values)
	return func(plain []byte, start, end int) ([]byte, error) {
		return append(plain, bytes[start*width:end*width]...), nil
	}
}

func fixedBytes(values arrow.Array) (bytes []byte, width int) {
	data := values.Data()
	width = widthOf(values.DataType())
	return data.Buffers()[1].Bytes()[data.Offset()*width:], width
}

func putWidened[From int8 | int16 | uint8 | uint16](values arrow.Array) plainEncoder {
	numbers := arrow.GetValues[From](values.Data(), 1)
	return func(plain []byte, start, end int) ([]byte, error) {
		for _, number := range numbers[start:end] {
			plain = binary.LittleEndian.AppendUint32(plain, uint32(number))
		}
		return plain, nil
	}
}

func putBooleans(values arrow.Array) plainEncoder {
	booleans := values.(*array.Boolean)
	return func(plain []byte, start, end int) ([]byte, error) {
		for row := start; row < end; row++ {
			var bit byte
			if booleans.Value(row) {
				bit = 1
			}
			plain = append(plain, bit)
		}
		return plain, nil
	}
}

func putTimes[T int32 | int64](unit arrow.TimeUnit) putFunc {
	if unit != arrow.Second {
		return putFixed
	}
	return func(values arrow.Array) plainEncoder {
		times := arrow.GetValues[T](values.Data(), 1)
		return func(plain []byte, start, end int) ([]byte, error) {
			plain, milliseconds := extend[T](plain, end-start)
			for i, seconds := range times[start:end] {
				milliseconds[i] = seconds * 1000
				if milliseconds[i]/1000 != seconds {
					return nil, errors.New("a time is too large for milliseconds; cast it to an integer")
				}
			}
			return plain, nil
		}
	}
}

func putDays(values arrow.Array) plainEncoder {
	const day = int64(24 * time.Hour / time.Millisecond)
	dates := arrow.GetValues[int64](values.Data(), 1)
	return func(plain []byte, start, end int) ([]byte, error) {
		for _, milliseconds := range dates[start:end] {
			days := int32(milliseconds / day)
			if int64(days)*day != milliseconds {
				return nil, errors.New("a date64 is not a whole day; cast it to a timestamp")
			}
			plain = binary.LittleEndian.AppendUint32(plain, uint32(days))
		}
		return plain, nil
	}
}

func putBytes(values arrow.Array) plainEncoder {
	if text, ok := values.(*array.String); ok {
		return putStrings(text)
	}
	if text, ok := values.(interface{ Value(int) string }); ok {
		return putSized(text)
	}
	return putSized(values.(interface{ Value(int) []byte }))
}

// putStrings spares the commonest type of text a call for each value.
func putStrings(values *array.String) plainEncoder {
	offsets := values.ValueOffsets()
	var text []byte
	if buffer := values.Data().Buffers()[2]; buffer != nil {
		text = buffer.Bytes()
	}
	return func(plain []byte, start, end int) ([]byte, error) {
		for row := start; row < end; row++ {
			value := text[offsets[row]:offsets[row+1]]
			plain = binary.LittleEndian.AppendUint32(plain, uint32(len(value)))
			plain = swar.Append(plain, value)
		}
		return plain, nil
	}
}

func putSized[T string | []byte](values interface{ Value(int) T }) plainEncoder {
	return func(plain []byte, start, end int) ([]byte, error) {
		for row := start; row < end; row++ {
			value := values.Value(row)
			plain = binary.LittleEndian.AppendUint32(plain, uint32(len(value)))
			plain = append(plain, value...)
		}
		return plain, nil
	}
}

// putDecimals narrows decimals to the given width. Parquet's integers are little-endian, as Arrow's decimals are,
// and its byte arrays big-endian.
func putDecimals(width int, isBigEndian bool) putFunc {
	return func(values arrow.Array) plainEncoder {
		bytes, wide := fixedBytes(values)
		return func(plain []byte, start, end int) ([]byte, error) {
			for row := start; row < end; row++ {
				decimal := bytes[row*wide:][:wide]
				if err := checkDecimal(decimal, width); err != nil {
					return nil, err
				}
				plain = append(plain, decimal[:width]...)
				if isBigEndian {
					slices.Reverse(plain[len(plain)-width:])
				}
			}
			return plain, nil
		}
	}
}

// checkDecimal says whether a little-endian number fits in its first bytes.
func checkDecimal(wide []byte, width int) error {
	sign := byte(int8(wide[width-1]) >> 7)
	if slices.ContainsFunc(wide[width:], func(b byte) bool { return b != sign }) {
		return errors.New("a decimal has more digits than its type allows; cast it to a higher precision")
	}
	return nil
}
