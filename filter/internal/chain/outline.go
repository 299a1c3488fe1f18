package chain

import (
	"slices"

	"github.com/elmpipe/elmpipe/stages/stage"
)

// A stored table keeps only an outline of its steps, which package arrowio makes: their columns, but no
// models, options, hints or findings. Such steps always come before the fitted ones.

// outlined counts the steps that are outlines.
func (c *Chain) outlined() int {
	count := 0
	for count < len(c.Steps) && c.Steps[count].IsOutline {
		count++
	}
	return count
}

// HasOutline reports whether any step has lost its model.
func (c *Chain) HasOutline() bool { return c.outlined() > 0 }

// Fitted returns the chain of the steps that have their models. It reports false if those do not
// stand alone: there are none, or one reads a column that an outlined step made.
func (c *Chain) Fitted() (*Chain, bool) {
	fitted := *c
	fitted.Steps = c.Steps[c.outlined():]
	_, broken := fitted.Orphan()
	return &fitted, !broken && len(fitted.Steps) > 0
}

// LostK returns the outlined step whose k would have reached a stage with these features.
func (c *Chain) LostK(features []stage.Field) (Step, bool) {
	for place, step := range slices.Backward(c.Steps) {
		if step.Findings.areAboutFeatures() || step.HadK {
			return step, step.HadK && c.reaches(place, stage.ForFeatures, features)
		}
	}
	return Step{}, false
}
