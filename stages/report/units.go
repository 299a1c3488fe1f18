package report

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/elmpipe/elmpipe/stages/internal/findings"
)

// shades is the number of steps of grey in the U-matrix. Units of one shade share an SVG path, so
// having few keeps the page small.
const shades = 12

const uMatrixCaption = "The U-matrix. Each tile is a unit of the map, shaded by its distance to its neighbours: " +
	"light areas hold similar rows, and dark ridges are gaps between groups."

// lattice lays out a self-organising map, with row 0 at the top and neighbours 1 apart.
type lattice struct{ *findings.Grid }

// gridFigures draws the U-matrix and, if the units are grouped into clusters, a second figure of those.
// Both are nil if there is no grid.
func (p *page) gridFigures(grid *findings.Grid) (uMatrix, groups *figure) {
	if grid == nil {
		return nil, nil
	}
	l := lattice{grid}
	shade := l.shading()
	if p.Tree != nil { // the units belong to the clusters of the level above
		return l.figure(shade, uMatrixCaption), nil
	}
	if !l.isGrouped() {
		return l.figure(shade, uMatrixCaption+" Every unit is a cluster of its own."), nil
	}

	named := map[string]*cluster{}
	for _, c := range p.Featured {
		named[c.Name] = c
	}
	owner := func(unit int) *cluster { return named[strconv.Itoa(grid.Clusters[unit])] }
	colour := func(unit int) ink {
		if c := owner(unit); c != nil {
			return c.Ink.tint(0.55)
		}
		return backgroundInk
	}

	uMatrix = l.figure(shade, uMatrixCaption+" Red lines are the clusters' borders.", l.borders(highInk))
	groups = l.figure(colour, "The same units, by cluster. Borders that follow the dark ridges divide the data where it is naturally divided.",
		l.borders(white), l.labels(p.Featured, owner))
	return uMatrix, groups
}

// isGrouped reports whether some units share a cluster.
func (l lattice) isGrouped() bool {
	distinct := slices.Compact(slices.Sorted(slices.Values(l.Clusters)))
	return len(distinct) < len(l.Clusters)
}

// shading returns each unit's grey, from light for the lowest in the U-matrix to dark for the highest.
func (l lattice) shading() func(unit int) ink {
	low := float64(slices.Min(l.UMatrix))
	high := float64(slices.Max(l.UMatrix))
	return func(unit int) ink {
		level := 0.0
		if high > low {
			level = math.Round((float64(l.UMatrix[unit])-low)/(high-low)*shades) / shades
		}
		return textInk.tint(0.04 + 0.9*level)
	}
}

func (l lattice) centre(unit int) point {
	row := unit / l.Cols
	col := float64(unit % l.Cols)
	if l.Hex {
		return point{col + float64(row%2)/2, -float64(row) * math.Sqrt(3) / 2}
	}
	return point{col, -float64(row)}
}

func (l lattice) sides() int {
	if l.Hex {
		return 6
	}
	return 4
}

// corners returns a tile's outline. The side from each corner to the next faces one neighbour.
func (l lattice) corners(unit int) []point {
	half := math.Pi / float64(l.sides())
	centre := l.centre(unit)
	radius := 0.5 / math.Cos(half)
	outline := make([]point, l.sides())
	for n := range outline {
		sin, cos := math.Sincos(float64(2*n-1) * half)
		outline[n] = point{centre.x + radius*cos, centre.y + radius*sin}
	}
	return outline
}

// neighbour returns the unit beyond a side of a tile, if the map has one there.
func (l lattice) neighbour(unit, side int) (beyond int, ok bool) {
	sin, cos := math.Sincos(2 * math.Pi * float64(side) / float64(l.sides()))
	rowStep := l.centre(l.Cols).y // the height of row 1, which is negative
	row := int(math.Round((l.centre(unit).y + sin) / rowStep))
	col := int(math.Round(l.centre(unit).x + cos - l.centre(row*l.Cols).x))
	return row*l.Cols + col, row >= 0 && row < l.Rows && col >= 0 && col < l.Cols
}

// figure draws a tile for each unit, and then the overlays.
func (l lattice) figure(colour func(unit int) ink, caption string, overlays ...plot.Plotter) *figure {
	const (
		side   = 330
		margin = 0.7
	)
	chart := plot.New()
	chart.HideAxes()
	chart.BackgroundColor = nil
	chart.X.Padding = 0
	chart.Y.Padding = 0
	chart.X.Min = -margin
	chart.X.Max = l.centre(l.Cols).x + float64(l.Cols-1) + margin
	chart.Y.Min = l.centre(len(l.UMatrix)-1).y - margin
	chart.Y.Max = margin

	chart.Add(l.tiles(colour))
	chart.Add(overlays...)

	width := chart.X.Max - chart.X.Min
	height := chart.Y.Max - chart.Y.Min
	scale := side / max(width, height)
	return newFigure(chart, vg.Length(width*scale)+2*inset, vg.Length(height*scale)+2*inset, caption)
}

// tiles fills each unit's tile, with one path for each colour.
func (l lattice) tiles(colour func(unit int) ink) painter {
	return func(c draw.Canvas, toCanvas func(point) vg.Point) {
		paths := map[ink]vg.Path{}
		for unit := range l.UMatrix {
			fill := colour(unit)
			corners := l.corners(unit)
			path := paths[fill]
			path.Move(toCanvas(corners[0]))
			for _, corner := range corners[1:] {
				path.Line(toCanvas(corner))
			}
			paths[fill] = path
		}
		for _, fill := range slices.Sorted(maps.Keys(paths)) {
			c.SetColor(fill)
			c.Fill(paths[fill])
		}
	}
}

// borders draws each side that lies between two clusters.
func (l lattice) borders(colour ink) painter {
	return func(c draw.Canvas, toCanvas func(point) vg.Point) {
		var segments [][2]vg.Point
		for unit, cluster := range l.Clusters {
			corners := l.corners(unit)
			for side := range l.sides() / 2 { // the neighbours draw the other half
				if beyond, ok := l.neighbour(unit, side); ok && l.Clusters[beyond] != cluster {
					segments = append(segments, [2]vg.Point{toCanvas(corners[side]), toCanvas(corners[side+1])})
				}
			}
		}
		stroke(c, draw.LineStyle{Color: colour, Width: 1.8}, segments)
	}
}

func (l lattice) labels(clusters []*cluster, owner func(unit int) *cluster) painter {
	return func(c draw.Canvas, toCanvas func(point) vg.Point) {
		places := map[*cluster][]vg.Point{}
		for unit := range l.Clusters {
			places[owner(unit)] = append(places[owner(unit)], toCanvas(l.centre(unit)))
		}
		drawLabels(c, clusters, places)
	}
}
