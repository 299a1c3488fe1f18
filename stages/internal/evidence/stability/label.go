package stability

import "github.com/elmpipe/elmpipe/stages/stage"

// blockRows are mapped at once, which keeps the columns between the stages in the cache.
const blockRows = 512

// Clusterings runs the model on the input's sample of that size. It returns each of the wanted outputs, which
// must be columns of clusters, with -1 for null.
func Clusterings(in *stage.Input, model stage.Model, size int, wanted func(stage.Field) bool) ([][]int, error) {
	sample, _, err := in.Sample(model.Inputs(), size)
	if err != nil {
		return nil, err
	}
	var places []int
	for j, f := range model.Outputs() {
		if wanted(f) {
			places = append(places, j)
		}
	}
	clusterings := make([][]int, len(places))
	for c := range clusterings {
		clusterings[c] = make([]int, 0, sample.Rows)
	}
	mapper := model.NewMapper()
	var part, out stage.Block
	var rows []int
	for from := 0; from < sample.Rows; from += blockRows {
		rows = rows[:0]
		for row := from; row < min(from+blockRows, sample.Rows); row++ {
			rows = append(rows, row)
		}
		part.Gather(sample, rows)
		part.Start = int64(from)
		out.Resize(model.Outputs(), part.Rows)
		if err := mapper(part, out); err != nil {
			return nil, err
		}
		for c, place := range places {
			clusterings[c] = appendClusters(clusterings[c], out.Columns[place])
		}
	}
	return clusterings, nil
}

func appendClusters(clusters []int, column stage.Column) []int {
	for _, v := range column.Float64 {
		if stage.Missing(v) {
			v = -1
		}
		clusters = append(clusters, int(v))
	}
	return clusters
}
