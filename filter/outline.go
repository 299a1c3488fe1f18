package filter

import (
	"fmt"

	"github.com/elmpipe/elmpipe/filter/internal/chain"
	"github.com/elmpipe/elmpipe/filter/internal/pick"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// This file says what a stage misses if its input was stored with only an outline of the earlier stages.

const withoutModels = "the input was stored without its models; write it with --keep-model, or as an Arrow stream"

// reportLostAdvice tells the user if the stage's result is not the one that it would give in a pipe.
func reportLostAdvice(c *chain.Chain, p *plan, features []stage.Field) {
	if p.declared.Writes == stage.WritesDocument && c.HasOutline() {
		p.log.Notef("the page lacks what the earlier stages found, since %s", withoutModels)
	}
	if step := c.Maker(pick.Names(features)...); step.HadHints && p.declared.Features != stage.NoFeatures {
		p.log.Warnf("what %s found out about its column is lost, so the result differs from a pipe's: %s", step.Stage, withoutModels)
	}
	if step, lost := c.LostK(features); lost && p.declared.Previous {
		p.log.Warnf("the k that %s chose is lost: %s", step.Stage, withoutModels)
	}
}

// savableChain returns the steps that have their models. It leaves the outlined ones out, unless they are needed.
func savableChain(c *chain.Chain, log stage.Log) (*chain.Chain, error) {
	if !c.HasOutline() {
		return c, nil
	}
	fitted, whole := c.Fitted()
	if !whole {
		return nil, fmt.Errorf("no model was saved: %s", withoutModels)
	}
	log.Notef("the saved model starts at %s, since %s", fitted.Steps[0].Stage, withoutModels)
	return fitted, nil
}
