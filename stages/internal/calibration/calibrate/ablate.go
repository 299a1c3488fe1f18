package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/stages/internal/calibration/corpus"
	"github.com/elmpipe/elmpipe/stages/internal/calibration/harness"
)

const (
	ablationTables = 150
	// A rule must be worth this much of a mean adjusted Rand index, or be needed by a trap.
	leastWorth = 0.005
)

// standing is how well one build of the method does.
type standing struct {
	// Generated, Tables and Shapes are mean adjusted Rand indices, given k. The text vectors count as a table.
	Generated, Tables, Shapes float64
	// Sprung names the traps that caught it.
	Sprung []string
}

// ablate builds the method without each rule in turn, and compares it with the whole.
func ablate(ctx context.Context, data, only string) error {
	whole, err := measureStanding(ctx, data)
	if err != nil {
		return err
	}
	table := header("Rule", "Generated", "Public tables", "Public shapes", "Traps that need it", "Earns its place")
	for _, r := range rules {
		if !strings.Contains(r.name, only) {
			continue
		}
		without, err := r.standingWithout(ctx, data)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		line := comparison(r.name, whole, without)
		log.Print(line)
		table += line
	}
	page := fmt.Sprintf(ablationPage, ablationTables, whole.Generated, whole.Tables, whole.Shapes, leastWorth, table)
	return publish("ablation.md", page, data != "" && only == "")
}

const ablationPage = `# What each rule is worth

` + "`make ablate DATA=dir`" + ` writes this page. It switches off each rule of [the embedding](../reference/embedding.md) in turn, and runs the default
pipeline, given k, on %d [generated tables](../internals/calibration.md) and on the [public sets](../reference/accuracy.md#regenerating-the-figures), and also on the traps.

With every rule, the mean adjusted Rand index is %.3f on the generated tables, %.3f on the public tables and %.3f on the public shapes.
Each figure below is how much of that is lost without the rule. A rule stays if it is worth %g on one of the three, or if a trap needs it.

%s`

func comparison(name string, whole, without standing) string {
	worths := []float64{whole.Generated - without.Generated, whole.Tables - without.Tables, whole.Shapes - without.Shapes}
	cells := []string{name}
	for _, worth := range worths {
		cells = append(cells, fmt.Sprintf("%+.3f", worth))
	}
	needing := slices.DeleteFunc(without.Sprung, func(trap string) bool { return slices.Contains(whole.Sprung, trap) })
	traps := ""
	if len(needing) > 0 {
		traps = fmt.Sprintf("%d, such as %s", len(needing), needing[0])
	}
	verdict := "**no**"
	if len(needing) > 0 || slices.Max(worths) >= leastWorth {
		verdict = "yes"
	}
	return row(append(cells, traps, verdict)...)
}

// standingWithout runs this command again, built with the rule's file overlaid. So the product needs no switches.
func (r rule) standingWithout(ctx context.Context, data string) (s standing, err error) {
	source, err := r.switchedOff(".")
	if err != nil {
		return s, err
	}
	folder, err := os.MkdirTemp("", "ablate")
	if err != nil {
		return s, err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // it is only scratch

	sourcePath := filepath.Join(folder, "source.go")
	overlayPath := filepath.Join(folder, "overlay.json")
	overlay := fmt.Sprintf(`{"Replace": {%q: %q}}`, r.path("."), sourcePath)
	if err := errors.Join(os.WriteFile(sourcePath, source, 0o600), os.WriteFile(overlayPath, []byte(overlay), 0o600)); err != nil {
		return s, err
	}
	command := exec.CommandContext(ctx, "go", "run", "-overlay", overlayPath, "./stages/internal/calibration/calibrate", "-data", data, "measure")
	command.Stderr = os.Stderr
	printed, err := command.Output()
	if err != nil {
		return s, err
	}
	return s, json.Unmarshal(printed, &s)
}

func printStanding(ctx context.Context, data string) error {
	s, err := measureStanding(ctx, data)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(s)
}

func measureStanding(ctx context.Context, data string) (s standing, err error) {
	tables, err := suites(ctx, ablationSeed, ablationTables, data)
	if err != nil {
		return s, err
	}
	tables = slices.DeleteFunc(tables, func(t *corpus.Table) bool { return t.K() == 1 })
	outcomes, err := harness.Each(ctx, len(tables), func(i int) (harness.Outcome, error) { return harness.Measure(ctx, tables[i], true, false) })
	if err != nil {
		return s, err
	}
	meanOf := map[string]*float64{"public tables": &s.Tables, "public text": &s.Tables, "public shapes": &s.Shapes}
	counts := map[*float64]float64{}
	for i, t := range tables {
		mean := cmp.Or(meanOf[t.Suite], &s.Generated)
		counts[mean]++
		*mean += (outcomes[i].Given - *mean) / counts[mean]
	}

	traps := corpus.Traps()
	failures, err := harness.Each(ctx, len(traps), func(i int) (string, error) { return harness.Spring(ctx, traps[i]) })
	for i, failure := range failures {
		if failure != "" {
			s.Sprung = append(s.Sprung, traps[i].Name)
		}
	}
	return s, err
}
