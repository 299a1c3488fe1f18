//go:build unix

package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// plantedTable is a kind of data whose rows each come from one of k known groups.
type plantedTable struct {
	header string
	k      int
	row    func(random *rand.Rand, group int) string
}

// plantedTables has, for each file that a recipe of the guide reads, the kinds of data that the recipe is for.
var plantedTables = map[string]map[string]plantedTable{
	"customers.csv": {
		"customers":    {"customer_id,plan,age,visits,spend", 4, customerRow},
		"measurements": {"length,mass,density", 3, measurementRow},
		"answers":      {"q0,q1,q2,q3,q4,q5,q6,q7", 3, answersRow},
		"rings":        {"x,y", 2, ringRow},
	},
	"places.csv":  {"places": {"lat,lon", 4, placeRow}},
	"vectors.csv": {"vectors": {"embedding", 4, vectorRow}},
	"baskets.csv": {"baskets": {"p0,p1,p2,p3,p4,p5", 3, basketRow}},
}

func TestEachRecipeFindsPlantedGroups(t *testing.T) {
	recipes := codeBlocks(t, "docs/guide/choosing.md", "sh")
	if len(recipes) != len(plantedTables) {
		t.Errorf("there are %d recipes for %d files", len(recipes), len(plantedTables))
	}
	for _, recipe := range recipes {
		file := regexp.MustCompile(`\w+\.csv`).FindString(recipe)
		if plantedTables[file] == nil {
			t.Errorf("no table is generated for %s", recipe)
		}
		for kind, table := range plantedTables[file] {
			t.Run(kind, func(t *testing.T) {
				dir := t.TempDir()
				table.write(t, filepath.Join(dir, file), filepath.Join(dir, "groups.csv"))
				withOwnK := regexp.MustCompile(`-k \d+`).ReplaceAllString(recipe, fmt.Sprint("-k ", table.k))
				succeed(t, dir, withOwnK, nil)
				succeed(t, dir, "elmpipe convert --to csv < labelled.arrows | paste -d, - groups.csv | score --label group --min ari=0.9", nil)
			})
		}
	}
}

// write keeps the groups in a file of their own, so that no recipe can see them.
func (p plantedTable) write(t *testing.T, rowsPath, groupsPath string) {
	random := rand.New(rand.NewPCG(1, 0))
	rows := []string{p.header}
	groups := []string{"group"}
	for range 800 {
		group := random.IntN(p.k)
		rows = append(rows, p.row(random, group))
		groups = append(groups, fmt.Sprint(group))
	}
	for path, lines := range map[string][]string{rowsPath: rows, groupsPath: groups} {
		if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func customerRow(random *rand.Rand, group int) string {
	id := 1<<60 + random.Int64N(1<<60)
	plan := []string{"free", "plus", "plus", "pro"}[group]
	age := []float64{24, 41, 64, 45}[group] + 4*random.NormFloat64()
	visits := []float64{6, 18, 8, 28}[group] + 2*random.NormFloat64()
	spend := []float64{20, 120, 90, 1500}[group] * math.Exp(0.8*random.NormFloat64())
	return fmt.Sprintf("%d,%s,%.0f,%.0f,%.2f", id, plan, age, visits, spend)
}

func measurementRow(random *rand.Rand, group int) string {
	length := 40 + 6*float64(group) + random.NormFloat64()
	mass := 100*length + 300*random.NormFloat64()
	density := 1 + 0.05*float64(group%2) + 0.01*random.NormFloat64()
	return fmt.Sprintf("%.2f,%.0f,%.4f", length, mass, density)
}

// answersRow gives one answer in four at random.
func answersRow(random *rand.Rand, group int) string {
	answers := make([]string, 8)
	for question := range answers {
		answer := (group + question) % 4
		if random.IntN(4) == 0 {
			answer = random.IntN(4)
		}
		answers[question] = []string{"never", "seldom", "often", "always"}[answer]
	}
	return strings.Join(answers, ",")
}

func vectorRow(random *rand.Rand, group int) string {
	topic := rand.New(rand.NewPCG(2, uint64(group)))
	values := make([]string, 64)
	for j := range values {
		values[j] = fmt.Sprintf("%.3f", 0.05*topic.NormFloat64()+0.07*random.NormFloat64())
	}
	return `"[` + strings.Join(values, ",") + `]"`
}

// basketRow takes most items from the group's two products. The baskets' sizes differ far more than their mixes.
func basketRow(random *rand.Rand, group int) string {
	counts := make([]int, 6)
	for range 15 << random.IntN(6) {
		product := 2*group + random.IntN(2)
		if random.IntN(3) == 0 {
			product = random.IntN(len(counts))
		}
		counts[product]++
	}
	cells := make([]string, len(counts))
	for product, count := range counts {
		cells[product] = fmt.Sprint(count)
	}
	return strings.Join(cells, ",")
}

// placeRow draws from three towns, and from a long coast to their south.
func placeRow(random *rand.Rand, group int) string {
	lat := []float64{-16, -15, -16.5, -18}[group] + 0.12*random.NormFloat64()
	lon := []float64{40, 38, 42, 40}[group] + 0.12*random.NormFloat64()
	if group == 3 {
		lon += 10 * (random.Float64() - 0.5)
	}
	return fmt.Sprintf("%.4f,%.4f", lat, lon)
}

func ringRow(random *rand.Rand, group int) string {
	radius := float64(1+group) + 0.07*random.NormFloat64()
	sin, cos := math.Sincos(2 * math.Pi * random.Float64())
	return fmt.Sprintf("%.4f,%.4f", radius*cos, radius*sin)
}
