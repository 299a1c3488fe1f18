package viewfit

import (
	"context"
	"slices"

	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/internal/numerics/kernel"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// ViewSample fits the view for k to a sample of the embedding, and returns the sample in that view. It adds
// rows of any part that is too small to have been drawn.
func (h *Hint) ViewSample(ctx context.Context, in *stage.Input, sample *featurespace.Sample, k int) (*featurespace.Sample, *Fitted, error) {
	embedded := sample.Verbatim()
	view, err := h.FitView(ctx, embedded.Points, k, in.Seed, in.Threads)
	if err != nil {
		return nil, nil, err
	}
	viewed, err := sample.WithView(view.View)
	if err != nil {
		return nil, nil, err
	}
	sizes := partSizes(view.View, embedded.Points)
	if sizes == nil || slices.Min(sizes) >= PartRows || !sample.Partial(in) {
		return viewed, view, nil
	}

	err = in.Scan(in.Features, func() stage.Visitor {
		readEmbedded := embedded.Space.NewReader()
		readViewed := viewed.Space.NewReader()
		return func(b stage.Block) func() {
			points, rows := readEmbedded.ReadComplete(b)
			return func() {
				var viewedPoints kernel.Matrix
				for i, row := range rows {
					part := view.PartOf(points.Row(i))
					if sizes[part] >= PartRows || slices.Contains(embedded.Rows, row) {
						continue
					}
					if viewedPoints.Rows == 0 {
						viewedPoints, _ = readViewed.Read(b)
					}
					viewed.Add(row, viewedPoints.Row(int(row-b.Start)))
					sizes[part]++
				}
			}
		}
	})
	return viewed, view, err
}
