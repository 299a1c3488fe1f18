package stability

import (
	"reflect"
	"sync"

	"github.com/elmpipe/elmpipe/stages/stage"
)

// blockRows are mapped at once, which keeps the columns between the stages in the cache.
const blockRows = 512

// Clusterings runs the model on the input's sample of that size. It returns each of the wanted outputs, which
// must be columns of clusters, with -1 for null.
func Clusterings(in *stage.Input, model stage.Model, size int, wanted func(stage.Field) bool) ([][]int, error) {
	sample, _, err := in.Sample(model.Inputs(), size)
	if err != nil {
		return nil, err
	}
	return label(sample, model, wanted)
}

func label(sample stage.Block, model stage.Model, wanted func(stage.Field) bool) ([][]int, error) {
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
	var in, out stage.Block
	var rows []int
	for from := 0; from < sample.Rows; from += blockRows {
		rows = rows[:0]
		for row := from; row < min(from+blockRows, sample.Rows); row++ {
			rows = append(rows, row)
		}
		in.Gather(sample, rows)
		in.Start = int64(from)
		out.Resize(model.Outputs(), in.Rows)
		if err := mapper(in, out); err != nil {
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

// sharedSample draws the rows that the refits label once, since nearly always all read the same columns.
type sharedSample struct {
	in     *stage.Input
	mutex  sync.Mutex
	fields []stage.Field
	block  stage.Block
}

func (s *sharedSample) of(fields []stage.Field) (stage.Block, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.fields == nil || !reflect.DeepEqual(fields, s.fields) {
		block, _, err := s.in.Sample(fields, SampleSize(s.in))
		if err != nil {
			return stage.Block{}, err
		}
		s.fields = fields
		s.block = block
	}
	return s.block, nil
}
