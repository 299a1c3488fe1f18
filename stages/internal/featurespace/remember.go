package featurespace

import (
	"reflect"
	"sync"

	"github.com/elmpipe/elmpipe/stages/stage"
)

// Remembering returns the same input, except that it keeps its latest sample and gives it to whoever asks for the
// same again. Nobody may then write to a sample. It is for many fits or models that read the same columns.
func Remembering(in *stage.Input) *stage.Input {
	remembering := *in
	remembering.Data = &rememberingData{Data: in.Data}
	return &remembering
}

type rememberingData struct {
	stage.Data
	mutex  sync.Mutex
	fields []stage.Field
	block  stage.Block
	rows   []int64
}

func (d *rememberingData) Sample(fields []stage.Field, n int) (stage.Block, []int64, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	isKept := d.rows != nil && int64(len(d.rows)) == min(int64(n), d.Rows()) && reflect.DeepEqual(fields, d.fields)
	if !isKept {
		block, rows, err := d.Data.Sample(fields, n)
		if err != nil {
			return stage.Block{}, nil, err
		}
		d.fields = fields
		d.block = block
		d.rows = rows
	}
	return d.block, d.rows, nil
}
