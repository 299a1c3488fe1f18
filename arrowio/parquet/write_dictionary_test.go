package parquet

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
)

func TestTheEstimateOfDistinctNumbersIsClose(t *testing.T) {
	const count = 8000
	random := rand.New(rand.NewPCG(1, 0))
	for name, value := range map[string]func(row int) uint64{
		"constant": func(int) uint64 { return 7 },
		"serial":   func(row int) uint64 { return uint64(row) },
		"days":     func(row int) uint64 { return uint64(row%3000) * 86_400_000_000 },
		"prices":   func(int) uint64 { return math.Float64bits(float64(random.IntN(5000)) / 100) },
		"noise":    func(int) uint64 { return random.Uint64() },
	} {
		values := make([]uint64, count)
		for row := range values {
			values[row] = value(row)
		}
		var d numberDictionary[uint64]
		counted, distinct := d.estimate(arrow.GetBytes(values))
		d.index(nil, arrow.GetBytes(values))
		if counted != count || math.Abs(float64(distinct-d.count())) > 0.05*float64(d.count()) {
			t.Errorf("%s: got %d distinct of %d, want %d of %d", name, distinct, counted, d.count(), count)
		}
	}
}
