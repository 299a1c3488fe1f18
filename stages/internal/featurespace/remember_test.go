package featurespace

import (
	"testing"

	"github.com/elmpipe/elmpipe/stages/stage"
)

// countingData has 100 rows, and counts the samples that are drawn.
type countingData struct {
	stage.Data
	drawn int
}

func (*countingData) Rows() int64 { return 100 }

func (d *countingData) Sample(_ []stage.Field, n int) (stage.Block, []int64, error) {
	d.drawn++
	return stage.Block{Rows: min(n, 100)}, make([]int64, min(n, 100)), nil
}

func TestOnlyTheSameSampleIsRemembered(t *testing.T) {
	data := &countingData{}
	in := Remembering(&stage.Input{Data: data})
	for _, c := range []struct {
		column   string
		n, drawn int
	}{{"a", 10, 1}, {"a", 10, 1}, {"b", 10, 2}, {"b", 100, 3}, {"b", 500, 3}} {
		block, _, err := in.Sample([]stage.Field{{Name: c.column}}, c.n)
		if err != nil || block.Rows != min(c.n, 100) || data.drawn != c.drawn {
			t.Errorf("%v: got %d rows after %d draws, and %v", c, block.Rows, data.drawn, err)
		}
	}
}
