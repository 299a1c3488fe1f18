//go:build unix

package e2e

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the output that the README and the tutorial show")

// example matches a page's sh block, and the text block after it that shows its output, if there is one.
var example = regexp.MustCompile("(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?")

func TestExamplesPrintWhatTheyShow(t *testing.T) {
	// The README says that its applicants form no separate groups, and that refits give nearly the same segments.
	t.Run("README", func(t *testing.T) {
		checkExamples(t, "README.md", `elmpipe run 'normalize --auto --label Status --exclude Time,Amount,Price | elm-embed | kmedoids -k 3' < $DATA/credit.csv |
			score --min stability=0.9 --to ndjson | grep -E '"separation":0(\.[01][0-9]*)?[,}]'`)
	})
	// The tutorial says that k = 3 is chosen, and gives the clusters the species' names.
	t.Run("tutorial", func(t *testing.T) {
		checkExamples(t, "docs/guide/tutorial.md", `elmpipe compare --max-k 5 --to csv < embedded.arrows | grep '^3,.*,true$'
			elmpipe convert -i labelled.parquet --to csv | awk -F, 'NR > 1 && $1 == $(NF-1) { right++ } END { exit right < 0.85 * NR }'`)
	})
}

// checkExamples runs a page's examples in one shell, and compares what they print with what the page shows.
// The claims are commands that run afterwards, and must succeed for the page's prose to be true.
func checkExamples(t *testing.T, name, claims string) {
	page := string(readFile(t, root, name))
	examples := example.FindAllStringSubmatch(page, -1)
	if examples == nil {
		t.Fatalf("%s has no example", name)
	}
	const separator = "-- end of the example --\n"
	script := "set -e; exec 3>&2 2>&1; export TMPDIR=" + t.TempDir() + "\n"
	for _, e := range examples {
		script += e[1] + "echo " + separator
	}
	done := shell(t, root, script+"exec 2>&3\n"+claims, nil)
	if done.code != 0 {
		t.Fatalf("exit %d\n%s%s", done.code, done.stdout, done.stderr)
	}
	printed := strings.Split(string(done.stdout), separator)
	for i, e := range examples {
		if printed[i] == e[2] {
			continue
		}
		if !*update {
			t.Errorf("%sprints\n%sbut the page shows\n%sRun make examples, and check the prose.", e[1], printed[i], e[2])
		}
		page = strings.Replace(page, e[0], formatExample(e[1], printed[i]), 1)
	}
	if *update {
		if err := os.WriteFile(filepath.Join(root, name), []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func formatExample(commands, printed string) string {
	text := "```sh\n" + commands + "```\n"
	if printed != "" {
		text += "\n```text\n" + printed + "```\n"
	}
	return text
}
