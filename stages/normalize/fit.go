package normalize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/elmpipe/elmpipe/internal/parallel"
	"github.com/elmpipe/elmpipe/internal/radix"
	"github.com/elmpipe/elmpipe/stages/internal/featurespace"
	"github.com/elmpipe/elmpipe/stages/internal/novelty"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const (
	// quantileRows is the size of the sample for quantiles. It puts a quartile's rank within about 0.1%.
	quantileRows = 200_000
	// roundingNoise is the relative range up to which a column counts as constant. It is about two
	// units in the last place, which covers the difference between 0.1+0.2 and 0.3.
	roundingNoise = 4e-16
	// maxListed is the most items that a message lists.
	maxListed = 10
)

// fit sets the encoders from the tallies of all rows, and from a sample for the quantiles.
func (m *model) fit(ctx context.Context, in *stage.Input, tallies []tally, o *Options) error {
	incomplete, err := m.checkMissing(tallies)
	if err != nil {
		return err
	}

	fills := m.Nulls == fillNulls && incomplete != nil
	needsQuantiles := o.Method == robust || fills
	size := novelty.SampleRows
	if needsQuantiles {
		size = quantileRows
	}
	sample, _, err := in.Sample(m.inputs, featurespace.SampleSize(in, size))
	if err != nil {
		return err
	}
	if needsQuantiles && int64(sample.Rows) < in.Rows() {
		in.Notef("taking medians and quartiles from a sample of %d of the %d rows (--sample changes it)", sample.Rows, in.Rows())
	}
	if fills {
		in.Notef("filled missing values with the median or the commonest category: %s", joinFirst(incomplete))
	}

	if err := m.fitColumns(ctx, in, sample, tallies, o); err != nil {
		return err
	}
	m.notePeriods(in, sample)
	if in.Unwatched {
		return nil
	}
	return m.fitDrift(ctx, sample, in.Seed)
}

// checkMissing returns a phrase for each column that has missing values. It fails if the policy
// forbids them, or if they leave nothing to fit on.
func (m *model) checkMissing(tallies []tally) (incomplete []string, err error) {
	for j, t := range tallies {
		if t.missing > 0 && m.Nulls == refuseNulls {
			return nil, missingValue(m.inputs[j].Name, t.firstMissing)
		}
		if t.missing > 0 {
			incomplete = append(incomplete, fmt.Sprintf("%d in %q", t.missing, m.inputs[j].Name))
		}
	}
	if slices.ContainsFunc(tallies, tally.hasValues) {
		return incomplete, nil
	}
	if incomplete == nil {
		return nil, errors.New("no row is left to fit on, as each is blank or mostly so; leave out the emptiest columns with --exclude, or raise --max-blank")
	}
	return nil, fmt.Errorf("no row is left to fit on, as values are missing: %s; leave out the emptiest columns with --exclude", joinFirst(incomplete))
}

func (t tally) hasValues() bool {
	return t.values != nil && len(t.values.counts) > 0 || slices.ContainsFunc(t.moments, func(m moments) bool { return m.n > 0 })
}

// joinFirst lists the first few items for a message, and counts the rest.
func joinFirst(items []string) string {
	if len(items) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxListed], ", "), len(items)-maxListed)
	}
	return strings.Join(items, ", ")
}

// fitColumns fits every encoder, and suggests --log for the columns that need it.
func (m *model) fitColumns(ctx context.Context, in *stage.Input, sample stage.Block, tallies []tally, o *Options) error {
	skewed, suspects, err := m.fitScales(ctx, in.Threads, sample, tallies, o)
	if err != nil {
		return err
	}
	if err := m.limitWild(in, suspects, o.Method); err != nil {
		return err
	}

	var skewedNames []string
	for j, t := range tallies {
		e := &m.Columns[j]
		name := m.inputs[j].Name
		if err := e.finishFit(in, m.inputs[j], t); err != nil {
			return fmt.Errorf("column %q %w", name, err)
		}
		if e.projected() || e.isShared {
			e.shareSpread(o.Method)
		}
		if e.Span != nil && o.Wild != keepWild {
			e.holdLaterDates()
		}
		if skewed[j] {
			skewedNames = append(skewedNames, fmt.Sprintf("%q", name))
		}
	}
	if skewedNames != nil {
		in.Notef("very skewed, so that a few rows set the scale: %s; consider --log", joinFirst(skewedNames))
	}
	return nil
}

// fitScales fits the scale of each coordinate of each numeric column. While it has a coordinate's sorted
// values at hand, it also finds out whether it may have wild ones, and whether it needs a logarithm.
func (m *model) fitScales(ctx context.Context, threads int, sample stage.Block, tallies []tally, o *Options) (skewed []bool, suspects []*suspect, err error) {
	shared := newValueReader(m)
	if err := shared.reset(sample); err != nil {
		return nil, nil, err
	}
	readers := make([]*valueReader, threads)
	for worker := range readers {
		readers[worker] = shared.fork()
	}

	// Sorting is the costly part, so each coordinate is a job of its own.
	coordinates := m.coordinates()
	skewed = make([]bool, len(tallies))
	suspects = make([]*suspect, len(coordinates))
	err = parallel.Each(ctx, threads, len(coordinates), func(worker, i int) {
		at := coordinates[i]
		e := &m.Columns[at.column]
		all := tallies[at.column].moments[at.index]
		sorted := presentSorted(readers[worker].values(at))
		m.setScale(at, o.Method, all, m.scaled(at, nil, sorted))
		if o.Wild != keepWild {
			suspects[i] = m.suspect(at, sorted, all)
		}
		if suspects[i] != nil {
			sorted = tame(sorted)
		}
		if !o.Auto && isScalar(m.inputs[at.column]) && !e.Log && !e.projected() {
			skewed[at.column] = needsLogarithm(sorted)
		}
	})
	return skewed, slices.DeleteFunc(suspects, func(s *suspect) bool { return s == nil }), err
}

// setScale fits one coordinate, from the moments of the rows that count and the sorted values of a sample of them.
func (m *model) setScale(at coordinate, method string, counted moments, sorted []float64) {
	s := fitScale(method, counted, sorted)
	s.Unit = m.scaleOf(at).Unit
	*m.scaleOf(at) = s
	if m.inputs[at.column].Kind == stage.Time {
		m.Columns[at.column].Span = &span{First: counted.lowest, Last: counted.highest}
	}
}

// finishFit fits a text column's categories, or checks a numeric column's scales. The text of its
// error is meant to follow the column's name.
func (e *encoder) finishFit(log stage.Log, f stage.Field, t tally) error {
	switch {
	case e.Geo == longitude: // the latitude's encoder holds the scales of the place
	case t.values != nil && !t.hasValues() && !e.answersBlank():
		return errors.New("has no values, so it has no categories; leave it out of --categorical")
	case t.values != nil:
		e.fitCategories(log, f, t.values)
	case !t.hasValues():
		log.Warnf("column %q has no values, so its feature is 0", f.Name)
	case slices.ContainsFunc(e.Scales, func(s scale) bool { return stage.Missing(s.Center + s.Spread + s.Fill) }):
		return errors.New("has values too large to scale; if they stand for missing values make them null, or else use --log")
	}
	return nil
}

func fitScale(method string, all moments, sorted []float64) scale {
	s := scale{Center: all.mean, Fill: all.mean}
	if len(sorted) > 0 {
		s.Fill = interpolatedQuantile(sorted, 0.5)
	}
	width := all.highest - all.lowest
	if width <= roundingNoise*math.Abs(all.mean) {
		return s // a constant column, whose Spread is 0
	}

	s.Spread = all.deviation()
	switch {
	case method == minmax:
		s.Center = all.lowest
		s.Spread = width
	case method == robust && len(sorted) > 0:
		// A column that is mostly one value has no interquartile range, and keeps its deviation.
		s.Center = s.Fill
		interquartile := interpolatedQuantile(sorted, 0.75) - interpolatedQuantile(sorted, 0.25)
		s.Spread = cmp.Or(interquartile, s.Spread)
	}
	return s
}

// presentSorted returns a sorted copy of the values that are not missing.
func presentSorted(values []float64) []float64 {
	sorted := slices.DeleteFunc(slices.Clone(values), stage.Missing)
	radix.Sort(sorted)
	return sorted
}

// interpolatedQuantile interpolates linearly at index p·(n - 1), as NumPy and DuckDB do. Neither kind
// of gonum's stat.Quantile gives the same values.
func interpolatedQuantile(sorted []float64, p float64) float64 {
	whole, fraction := math.Modf(p * float64(len(sorted)-1))
	i := int(whole)
	if fraction == 0 {
		return sorted[i]
	}
	return sorted[i] + float64(fraction*(sorted[i+1]-sorted[i]))
}
