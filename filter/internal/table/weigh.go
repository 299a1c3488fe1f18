package table

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/elmpipe/elmpipe/filter/internal/weights"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// A fit depends on the weights' proportions far more than on their size. So that a huge total costs
	// no time, it is scaled down to fittedCopies, or to copiesPerRow for each row if that is more.
	fittedCopies = 1 << 22
	copiesPerRow = 4
	// A summary reports counts, so its weights are never scaled down. Their total is limited instead: to
	// weights.MostCopies, and to scannedCopies for a pass that makes every copy.
	scannedCopies = 1 << 32
	// cheapCopies take a pass no noticeable time.
	cheapCopies = 1 << 18
)

// Weighing says how many copies of each row a stage sees.
type Weighing struct {
	column stage.Field
	// scale multiplies every weight.
	scale float64
	// copies is their number over all rows.
	copies int64
}

// TotalWeight is about the sum of the rows' weights before they were scaled, or else their number.
func (v *View) TotalWeight() float64 {
	if v.Weights == nil {
		return float64(v.Table.Rows)
	}
	return float64(v.Weights.copies) / v.Weights.scale
}

func (w *Weighing) copiesOf(row int64, weight float64) int64 {
	return weights.Copies(row, float64(weight*w.scale)) // converted, or arm64 would fuse it with what follows
}

// Weigh reads a column of weights, for a stage that fits or one that counts.
func (v *View) Weigh(column stage.Field, fits bool, log stage.Log) (*Weighing, error) {
	sum, err := v.sumWeights(column)
	if err != nil {
		return nil, err
	}
	w := &Weighing{column: column}
	w.scale, err = v.weightScale(column.Name, sum, fits, log)
	if err != nil {
		return nil, err
	}
	err = v.eachWeight(column, func(row int64, weight float64) { w.copies += w.copiesOf(row, weight) })
	if err != nil {
		return nil, err
	}
	if w.copies == 0 {
		return nil, fmt.Errorf("the weights in %q round to no row at all; multiply them by a constant", column.Name)
	}
	log.Notef("weighted by %q, the %d rows count as %d", column.Name, v.Table.Rows, w.copies)
	if sum.HasFractions {
		log.Cautionf("fractional weights are rounded up or down at random, to whole copies; multiply %q by a constant to lose less", column.Name)
	}
	return w, nil
}

// sumWeights returns an error that names the first row whose weight is negative or missing.
func (v *View) sumWeights(column stage.Field) (weights.Sum, error) {
	var sum weights.Sum
	var fault error
	err := v.eachWeight(column, func(row int64, weight float64) {
		fault = cmp.Or(fault, sum.Add(column.Name, row, weight))
	})
	switch {
	case err != nil || fault != nil:
		return sum, errors.Join(err, fault)
	case sum.Total == 0:
		return sum, fmt.Errorf("the weight %q is 0 in every row, so no row counts; name another column with --row-weight", column.Name)
	case stage.Missing(sum.Total) || stage.Missing(sum.Positive/sum.Total):
		return sum, fmt.Errorf("the weights in %q are too large or too small to add up; scale them by a constant", column.Name)
	}
	return sum, nil
}

// weightScale returns the factor that brings the weights' total into the range that the stage can use.
func (v *View) weightScale(name string, sum weights.Sum, fits bool, log stage.Log) (float64, error) {
	most := float64(weights.MostCopies)
	if fits {
		most = float64(max(fittedCopies, copiesPerRow*v.Table.Rows))
	}
	switch {
	case sum.Total < sum.Positive:
		// Rounding such weights as they are would drop most of the rows.
		log.Notef("the weights in %q average below 1, so they are taken as shares, and scaled to average 1", name)
		return sum.Positive / sum.Total, nil
	case sum.Total <= most:
		return 1, nil
	case fits:
		log.Notef("the weights in %q add up to %.4g, and are scaled down in proportion for the fit", name, sum.Total)
		return most / sum.Total, nil
	}
	return 0, tooManyCopies(name, sum.Total, most)
}

func tooManyCopies(column string, total, limit float64) error {
	return fmt.Errorf("the weights in %q add up to %.4g, above the limit of %.0f rows to count; divide them by a constant", column, total, limit)
}

// eachWeight visits the input's rows in order.
func (v *View) eachWeight(column stage.Field, visit func(row int64, weight float64)) error {
	return v.Scan([]stage.Field{column}, func() stage.Visitor {
		return func(b stage.Block) func() {
			return func() {
				for i, weight := range b.Columns[0].Float64 {
					visit(b.Start+int64(i), weight)
				}
			}
		}
	})
}
