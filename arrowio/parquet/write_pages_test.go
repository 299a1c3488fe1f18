package parquet

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
)

func TestCodesAndTimesAreCompressedNearlyAsWellAsTheyCanBe(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	now := uint64(1_700_000_000_000_000)
	for name, appendValue := range map[string]func([]byte) []byte{
		"codes": func(page []byte) []byte {
			return fmt.Appendf(binary.LittleEndian.AppendUint32(page, 14), "A-%012d", random.Int64N(1e12))
		},
		"times": func(page []byte) []byte {
			now += random.Uint64N(5_000_000)
			return binary.LittleEndian.AppendUint64(page, now)
		},
	} {
		var c compressor
		got := 0
		best := 0
		for range 40 {
			var page []byte
			for len(page) < pageBytes {
				page = appendValue(page)
			}
			got += len(c.compress(nil, page))
			best += len(s2.EncodeSnappyBetter(nil, page))
		}
		if got > best*105/100 {
			t.Errorf("%s take %d bytes, and could take %d", name, got, best)
		}
	}
}
