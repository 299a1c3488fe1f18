//go:build unix

package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestManualsLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*", "*.md"))
	for _, page := range append(pages, filepath.Join(root, "README.md"), filepath.Join(root, "CONTRIBUTING.md"), filepath.Join(root, "CHANGELOG.md")) {
		for _, link := range regexp.MustCompile(`\]\(([^):# ]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(string(readFile(t, page)), -1) {
			target, err := os.ReadFile(filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page))))
			if err != nil || link[2] != "" && !slices.Contains(anchors(string(target)), link[2]) {
				t.Errorf("%s: %s leads nowhere", filepath.Base(page), link[0])
			}
		}
	}
}

// anchors names a page's headings as GitHub does: in lower case, without punctuation, and with hyphens for spaces.
func anchors(page string) []string {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	var names []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

// codeBlocks returns the fenced blocks of one language in a page of the manual.
func codeBlocks(t *testing.T, page, language string) []string {
	var blocks []string
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllSubmatch(readFile(t, root, page), -1) {
		blocks = append(blocks, string(match[1]))
	}
	if blocks == nil {
		t.Fatalf("%s has no %s block", page, language)
	}
	return blocks
}

func TestManualsProgramRunsInAnotherModule(t *testing.T) {
	dir := t.TempDir()
	programs := codeBlocks(t, "docs/reference/library.md", "go")
	if len(programs) != 1 {
		t.Fatalf("the page has %d programs, and only the first is run", len(programs))
	}
	got := succeed(t, dir, `set -e; cat > main.go; go mod init example.com/outside; go work init . "`+root+`"; go run . "$DATA/wine.csv" "$DATA/wine.csv"`, []byte(programs[0]))
	want := succeed(t, dir, "normalize < $DATA/wine.csv | elm-embed | kmedoids -k 3 --save-model m.json >/dev/null; "+
		"elmpipe apply m.json --drop-vectors --to csv < $DATA/wine.csv", nil)
	if string(got) != string(want) || strings.Count(string(got), "\n") != 179 {
		t.Errorf("the library and the commands differ:\n%.300s\n%.300s", got, want)
	}
}
