package policy

import (
	"context"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/need"
	"toolgate.example/toolgate/policy/internal/rules"
)

// recall finds the effect of a blocked call, whose key may have run before.
func (c *check) recall(ctx context.Context, calls []dialect.Call, callerKnown bool) {
	d := &c.decision
	if d.Effect != "" || c.replays || rules.Deciding(d.Findings) == nil {
		return
	}
	if c.unreadable != nil {
		if c.mayHideKey(calls) {
			d.Effect = decision.Unknown
		}
		return
	}
	ctx, cancel := rules.BeforeDeadline(ctx)
	defer cancel()
	ctx, stop := context.WithTimeout(ctx, storeTimeout)
	defer stop()
	for i := range calls {
		keys := c.pack.chain.Keys(&calls[i])
		if len(keys) == 0 {
			continue
		}
		claim := c.claim(need.Set{Keys: keys})
		effect := decision.Unknown
		claim.Tool = calls[i].Name
		if callerKnown {
			if found, err := c.engine.ledger().EffectSoFar(ctx, claim); err == nil {
				effect = found
			}
		}
		if effect != decision.Impossible {
			d.Effect = effect
			return
		}
	}
}

// mayHideKey reports whether a body that could not be read may be a call with a key.
func (c *check) mayHideKey(calls []dialect.Call) bool {
	d := &c.decision
	tool := c.tool
	if len(calls) == 1 && !d.Wire.Batch {
		tool = calls[0].Name
	}
	if tool != "" {
		return len(c.pack.chain.Keys(&dialect.Call{Name: tool})) > 0
	}
	return c.pack.chain.HasKeys() && (d.Stage == decision.StageCall || d.Wire.API == decision.MCP)
}
