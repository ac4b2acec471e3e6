package engine

import (
	"context"
	"slices"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// maxBlockedTurns is how many turns in a row get stand-ins. A model that keeps
// trying would otherwise spend tokens for ever.
const maxBlockedTurns = 3

// checkStandInName refuses a request whose client could take a stand-in for a call to a tool of its own.
func checkStandInName(offered []tool.Tool) error {
	isStandIn := func(t tool.Tool) bool { return t.Name == protocol.StandInName || t.CalledAs == protocol.StandInName }
	if !slices.ContainsFunc(offered, isStandIn) {
		return nil
	}
	return tool.Errorf(decision.DeniedTool,
		"the request offers %q, the name that on_blocked_proposal: tool_error gives to a blocked call; rename that tool", protocol.StandInName)
}

// planStandIns notes what the request says of whether a model would read them.
func (x *Exchange) planStandIns(c *check) {
	if !x.Proposals || !c.pack.StandsIn() {
		return
	}
	x.BlockedTurns = protocol.BlockedTurns(c.input.Body)
	x.KeptHistory = protocol.VendorKeepsHistory(c.input.Body, c.target.Normal)
	x.DropsArguments = protocol.DropsArguments(c.request.Header)
}

// standsIn reports whether a blocked call is to be replaced. A response to a
// request with no tools is a batch's results or an earlier turn, and no model reads on from it.
func (r *Response) standsIn() bool {
	x := &r.exchange
	modelReadsOn := x.Offers && !x.KeptHistory && x.BlockedTurns < maxBlockedTurns
	return r.pack.StandsIn() && x.Proposals && modelReadsOn && !r.shadow
}

func (r *Response) newReviser(e *events) *protocol.Reviser {
	reviser := protocol.NewReviser(e.reader, e.gate)
	if r.exchange.DropsArguments {
		reviser.TellReasons()
	}
	return reviser
}

// judgeOrReplace judges a proposal, and reports whether the stream goes on: with the call, or with its stand-in.
func (r *Response) judgeOrReplace(ctx context.Context, part *protocol.Part) bool {
	earlier := len(r.decision.Findings)
	passes := r.judgeProposal(ctx, part)
	reviser := r.events.reviser
	if reviser == nil {
		return passes
	}
	if passes {
		reviser.Pass(part)
		return true
	}
	denial := r.denialFor(r.decision.Findings[earlier:])
	if r.explains(&denial.Decision) {
		return reviser.Block(part, denial)
	}
	r.events.told = earlier // the fault is toolgate's, and the client must learn of it
	return false
}

// revise puts the stand-ins into the events that are about to leave, and reports whether they may.
func (r *Response) revise() bool {
	e := r.events
	if !e.reviser.Revise() {
		return false
	}
	if e.reviser.HasBlocked() {
		e.rewritten = true
		e.told = len(r.decision.Findings)
	}
	return true
}

// ending is the decision that a stream ends with. It leaves out the blocks that
// stand-ins have told of, unless there is no other cause.
func (r *Response) ending() decision.Decision {
	if r.events == nil || r.events.told == 0 {
		return r.Decision()
	}
	untold := r.decision.Findings[r.events.told:]
	if tool.Deciding(untold) == nil {
		return r.Decision()
	}
	return r.denialFor(untold).Decision
}
