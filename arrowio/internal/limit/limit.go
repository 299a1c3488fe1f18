// Package limit states how much Arrow and Parquet input may claim. Each limit lies far above real
// data, and is checked before any memory is spent on the claim.
package limit

import "fmt"

// Limit is a ceiling, with the words to explain it.
type Limit struct {
	Max                int64
	name, unit, remedy string
}

const smallerBatches = "write smaller batches or row groups"

// The limits, which docs/reference/formats.md repeats.
var (
	Metadata     = Limit{256 << 20, "metadata size", "bytes", "drop metadata or columns"}
	Batch        = Limit{8 << 30, "batch size", "bytes", smallerBatches}
	Decompressed = Limit{8 << 30, "decompressed size", "bytes", smallerBatches}
	Rows         = Limit{1<<31 - 1, "rows in a batch", "rows", smallerBatches}
	Values       = Limit{1 << 32, "nested values in a batch", "values", smallerBatches}
	Columns      = Limit{250_000, "columns", "columns and nested fields", "put the numbers in one list column"}
	Nesting      = Limit{64, "nesting", "levels", "flatten the column"}

	ParquetValues = Limit{1 << 28, "a Parquet column's values in a page or batch", "values", smallerBatches}
	ParquetText   = Limit{1<<31 - 1, "a Parquet column's text in a page or batch", "bytes", smallerBatches}
	// ParquetMetadata keeps the schema, in base64, below the 100 MB that readers allow a Thrift string.
	ParquetMetadata = Limit{70 << 20, "Parquet metadata size", "bytes", "write Arrow, or drop metadata"}
)

// Check returns an error that names the limit if n is above it.
func (l Limit) Check(n int64) error {
	if n <= l.Max {
		return nil
	}
	return fmt.Errorf("over the limit on %s: %d %s, where %d are allowed; if the data is not damaged, %s",
		l.name, n, l.unit, l.Max, l.remedy)
}
