package report

import (
	"bytes"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/elmpipe/elmpipe/stages/elmembed"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/blobs"
	"github.com/elmpipe/elmpipe/stages/internal/testkit/stagetest"
	"github.com/elmpipe/elmpipe/stages/kmeans"
	"github.com/elmpipe/elmpipe/stages/normalize"
	"github.com/elmpipe/elmpipe/stages/stage"
)

func TestEmbeddingIsMappedBesideFlattenedFeatures(t *testing.T) {
	for _, method := range []string{"auto", "us-elm"} {
		x, _ := blobs.Make(1, 4, 12, 100, 80, 60)
		table := stagetest.Table(stagetest.Columns(x)...)
		fit := []stage.Stage{&normalize.Options{}, &elmembed.Options{Method: method}, &kmeans.Options{K: 3}}
		inOneRun := stagetest.Run(t, table, append(fit, &Options{})...).Document
		check(t, inOneRun, 3, "As the clustering saw it", "so it flatters them")

		inAPipe := stagetest.Run(t, stagetest.Run(t, table, fit...).Record, &Options{}).Document
		if !bytes.Equal(inOneRun, inAPipe) {
			t.Errorf("%s: the page differs when the report is a command of its own", method)
		}
	}
}

func TestAVerdictOnTheEmbeddingAloneSaysSo(t *testing.T) {
	x, _ := blobs.Make(1, 4, 12, 100, 80)
	fitted := stagetest.Run(t, stagetest.Table(stagetest.Columns(x)...), &elmembed.Options{}, &kmeans.Options{K: 2})
	if page := stagetest.Run(t, fitted.Record, &Options{}).Document; bytes.Contains(page, []byte("judged in an embedding")) {
		t.Error("the clusters were not judged in the columns that were embedded")
	}
	metadata := fitted.Schema().Metadata()
	withoutFirst := array.NewRecord(arrow.NewSchema(fitted.Schema().Fields()[1:], &metadata), fitted.Columns()[1:], -1)
	check(t, stagetest.Run(t, withoutFirst, &Options{}).Document, 2, "This was judged in an embedding", "As the clustering saw it")
}

// The report's --columns chooses what to profile, so it could not bring an identifier among the features.
func TestTheNoteOnFeaturesOffersNoFlag(t *testing.T) {
	ids := make([]int64, 60)
	for i := range ids {
		ids[i] = int64(i)
	}
	out := stagetest.Run(t, stagetest.Table(append(clustered(2, 30, 30), column("id", ids))...), &Options{})
	if !strings.Contains(out.Messages, `using "x0", "x1"`) || strings.Contains(out.Messages, "--columns") {
		t.Error(out.Messages)
	}
}
