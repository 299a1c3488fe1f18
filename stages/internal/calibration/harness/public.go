package harness

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/arrowio"
	"github.com/elmpipe/elmpipe/arrowio/parquet"
	"github.com/elmpipe/elmpipe/stages/internal/calibration/corpus"
)

// textSuite holds vectors, whose positions share one scale.
const textSuite = "public text"

// publicSuites says which files of the data folder make up each suite. docs/reference/accuracy.md gives their sources.
var publicSuites = [][2]string{
	{"public tables", "papers/*.csv"}, {"public tables", "real/*.csv"}, {"public tables", "broad/tables/*.parquet"},
	{"public shapes", "shapes/*.csv"}, {"public shapes", "broad/shapes/*.parquet"},
	{textSuite, "business/*.parquet"},
}

// Public reads the labelled sets in a folder.
func Public(folder string) (tables []*corpus.Table, err error) {
	for _, suite := range publicSuites {
		paths, _ := filepath.Glob(filepath.Join(folder, suite[1])) // only a malformed pattern fails
		for _, path := range paths {
			t, err := read(path)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			t.Suite = suite[0]
			t.Scaled = t.Suite == textSuite
			tables = append(tables, t)
		}
	}
	if tables == nil {
		return nil, fmt.Errorf("%s holds no data set; docs/reference/accuracy.md gives its layout", folder)
	}
	return tables, nil
}

// read takes a file of numbers or lists with a column "class", in which -1 marks noise. It shuffles the rows, so
// that nothing gains from their being sorted by class.
func read(path string) (*corpus.Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	reader, err := arrowio.NewReader(file, arrowio.ReadOptions{Parquet: parquet.NewReader})
	if err != nil {
		return nil, err
	}
	defer reader.Release()

	t := &corpus.Table{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
	groups := map[string]int{"-1": corpus.Noise}
	for reader.Next() {
		for i := range int(reader.Record().NumRows()) {
			row, class := readRow(reader.Record(), i)
			if _, isKnown := groups[class]; !isKnown {
				groups[class] = len(groups) - 1
			}
			t.Rows = append(t.Rows, row)
			t.Groups = append(t.Groups, groups[class])
		}
	}
	t.Shuffle(rand.New(rand.NewPCG(0, 0)))
	return t, reader.Err()
}

func readRow(record arrow.Record, i int) (row []float64, class string) {
	for j, column := range record.Columns() {
		list, isList := column.(array.ListLike)
		switch {
		case record.ColumnName(j) == "class":
			class = column.ValueStr(i)
		case isList:
			from, to := list.ValueOffsets(i)
			for at := from; at < to; at++ {
				row = append(row, number(list.ListValues(), int(at)))
			}
		default:
			row = append(row, number(column, i))
		}
	}
	return row, class
}

// number is NaN for a null.
func number(column arrow.Array, i int) float64 {
	value, err := strconv.ParseFloat(column.ValueStr(i), 64)
	if err != nil {
		return math.NaN()
	}
	return value
}
