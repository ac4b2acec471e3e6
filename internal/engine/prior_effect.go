package engine

import (
	"context"
	"errors"

	"toolgate.example/toolgate/internal/deadline"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// lookupPriorEffect finds the effect of a blocked call, whose key may have run
// before. It returns "" if nothing has.
func (e *Engine) lookupPriorEffect(ctx context.Context, c *check) decision.Effect {
	if c.pack == nil {
		return ""
	}
	if c.readErr != nil {
		if c.mayHideKey() {
			return decision.Unknown
		}
		return ""
	}
	ctx, cancel := deadline.Before(ctx)
	defer cancel()
	ctx, stop := context.WithTimeout(ctx, storeTimeout)
	defer stop()
	callerIsKnown := c.identityErr == nil || onlyReports(c.identityErr) || errors.Is(c.identityErr, errNoIdentity)
	for i := range c.input.Calls {
		call := &c.input.Calls[i]
		keys := c.pack.Chain().Keys(call, &c.input.Caller)
		if len(keys) == 0 {
			continue
		}
		if !callerIsKnown {
			return decision.Unknown
		}
		effect, err := e.state.ledger().PriorEffect(ctx, newClaim(&c.subject, call, tool.State{Keys: keys}))
		if err != nil {
			return decision.Unknown
		}
		if effect != decision.Impossible {
			return effect
		}
	}
	return ""
}

// mayHideKey reports whether a body that could not be read may be a call with a key.
func (c *check) mayHideKey() bool {
	chain := c.pack.Chain()
	name := c.route.Tool
	if len(c.input.Calls) == 1 && !c.input.Batch {
		name = c.input.Calls[0].Name
	}
	if name != "" {
		return len(chain.Keys(&tool.Call{Name: name}, &c.input.Caller)) > 0
	}
	mayBeCall := c.input.Stage == decision.StageCall || c.read.IsRPC
	return mayBeCall && chain.HasKeys()
}
