package engine

import (
	"net/http"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// planResponse says what must be judged in the response to an allowed request.
func planResponse(c *check, judged *judgement) Exchange {
	x := Exchange{Client: c.read.Client}
	if !c.transport.showsResponses() {
		return x
	}
	x.planProposals(c, judged)
	x.planStandIns(c)
	x.planMark(c, judged)
	x.planConversation(c)
	x.planResults(c, judged)
	x.planStream(c)
	x.planRedaction(c)
	x.Metadata = c.resourceMetadata()
	if !x.ReadsResponse() {
		return Exchange{Client: x.Client}
	}

	x.ID = c.id
	x.Pack = c.pack.Name()
	x.Baseline.Judges = c.route.Layer
	x.Host = tool.Display(c.request.Host)
	x.Path = tool.Display(c.target.Sent)
	x.RequestID = tool.Display(c.request.Header.Get("X-Request-Id"))
	x.Trace = c.request.trace()
	x.IsRPC = c.read.IsRPC
	x.Requests = x.Awaiting()
	if !x.Messages && x.Redacts != formMessages {
		x.Requests = nil
	}
	x.setCaller(&c.input.Caller, x.Proposals && c.pack.Chain().ReadsClaims())
	return x
}

// planProposals plans to read a model's calls.
func (x *Exchange) planProposals(c *check, judged *judgement) {
	chain := c.pack.Chain()
	x.Proposals = readsProposals(c.pack, c.transport, &c.input.Message)
	// A model that is shown a placeholder may propose to write it.
	isRequired := chain.Requires(decision.StageProposal) || len(judged.withheld) > 0
	x.Optional = !x.Proposals || !isRequired
	if !x.Proposals {
		return
	}
	x.OwnTools = c.transport.OwnTools
	x.Fetches = c.request.Method == http.MethodGet && chain.KeepsState()
	x.Holds = chain.ProposalMode(x.OwnTools) == rules.Enforces
	x.StoredTools = judged.ReliesOnStoredTools(&c.input)
}

// planResults plans to read a tool server's messages, or a direct call's result.
func (x *Exchange) planResults(c *check, judged *judgement) {
	needs := &judged.Needs
	mode := messageMode(c.pack)
	switch {
	case c.input.AnswersHaveIDs && mode != rules.Ignores:
		// A client matches an answer by its id, whichever stream brings it.
		x.Messages = true
		x.Optional = x.Optional && !needs.Result && !needsMessages(c.pack)
		x.Holds = x.Holds || mode == rules.Enforces
	case needs.Result:
		x.Tool = c.input.Calls[0].Name
		x.Optional = false
		x.Holds = needs.HoldResult
	}
	if len(needs.Keys) > 0 {
		x.Store = judged.reservation.StoreID
		x.ErrorBodies = needs.ErrorBodies
	}
	if c.input.AnswersHaveIDs && judged.reservation.Round != "" {
		x.Round = judged.reservation.Round
		x.Messages = true
	}
	// A subscription is read so that a shutdown can tell that it is idle.
	if len(x.Requests) == 1 && x.Requests[0].Subscribes() {
		x.Messages = true
	}
	// A rule in shadow must not make a response that is held for others fail.
	isOnlyWatched := x.Holds && !needs.HoldResult
	x.ResultOptional = x.Messages && x.Store == "" && (!needs.Result || isOnlyWatched)
}

// planStream plans for a request that could open a stream of messages, whatever
// it says that it accepts: servers of HTTP+SSE do not look.
func (x *Exchange) planStream(c *check) {
	mayOpen := c.mayOpenStream() && x.Tool == ""
	isWanted := x.Proposals || x.Sessionless || messageMode(c.pack) != rules.Ignores
	x.Listens = mayOpen && isWanted && !x.Messages
}

func (c *check) mayOpenStream() bool {
	method := c.request.Method
	asksForContent := len(c.request.Body) == 0 && method != http.MethodOptions && method != http.MethodHead
	return (method == http.MethodGet || asksForContent) && !c.route.IsCall()
}

// messageMode says how a pack's rules read a tool server's results and listings.
func messageMode(p *pack.Pack) rules.StageMode {
	return max(p.Chain().StageMode(decision.StageResult), p.Chain().StageMode(decision.StageListing))
}

// needsMessages reports whether a pack must see a tool server's messages. One that only filters
// resources and prompts need not, since it also refuses the requests for them.
func needsMessages(p *pack.Pack) bool {
	return p.Chain().StageMode(decision.StageResult) != rules.Ignores || p.Chain().ListingMode(tool.KindTool) != rules.Ignores
}

// readsProposals reports whether the response to a request is read for a model's calls.
func readsProposals(p *pack.Pack, transport Transport, request *tool.Message) bool {
	return transport.showsResponses() && request.Prompts && p.Chain().ProposalMode(transport.OwnTools) != rules.Ignores
}
