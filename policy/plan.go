package policy

import (
	"net/http"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/rules"
)

// foresee tells the policies what toolgate will get to see of the response.
func (c *check) foresee(in *rules.Input) {
	request := &c.request
	wire := &c.decision.Wire
	in.SeesProposals = request.Via == ViaProxy && in.Stage == decision.StageOffer && len(in.RPC) == 0 && !dialect.StoresTools(c.target.normal)
	in.Resumes = c.listens() && request.Header.Get("Last-Event-Id") != "" && wire.API == decision.MCP
	switch {
	case request.Via == ViaForwardAuth:
		in.Unseen = "forward-auth shows no responses; use ext_authz with ext_proc, or the dispatch API"
	case wire.StatusOnly:
		in.Unseen = "the HTTP+SSE transport sends it on another connection; use Streamable HTTP"
	case in.Task:
		in.Unseen = "a task delivers it later; call the tool without params.task"
	}
}

// listens reports whether the request may open a stream of an MCP server's messages.
func (c *check) listens() bool {
	return c.request.Method == http.MethodGet && c.route == nil && (c.decision.Wire.API == decision.MCP ||
		strings.Contains(strings.Join(c.request.Header["Accept"], ","), "text/event-stream"))
}

// plan notes what must be judged in the response to a request that is let through.
func (c *check) plan(in *rules.Input) (fault *dialect.Fault) {
	t := &c.ticket
	chain := c.pack.chain
	if c.request.Via == ViaDispatch {
		c.decision.ID += dispatchSuffix(c.pack.name, in.Calls[0].Name, in.Caller.ID)
	}
	if c.request.Via != ViaProxy {
		return nil
	}
	if attention := chain.Attention(decision.StageProposal); attention != rules.Ignores && c.route == nil && in.MayPrompt() {
		t.Proposals = true
		t.Holds = attention == rules.Enforces
		t.Offers = len(in.Tools) > 0
		stream, _ := in.Body.Get("stream")
		t.Streams = stream.Raw == "true" || dialect.PathStreams(c.target.literal)
		t.Aliases, fault = in.Aliases()
	}
	// A client matches an answer by its id, whichever stream brings it.
	attention := max(chain.Attention(decision.StageResult), chain.Attention(decision.StageListing))
	switch {
	case attention != rules.Ignores && (len(in.RPC) > 0 || c.listens()):
		t.Messages = true
		t.Holds = t.Holds || attention == rules.Enforces
		t.Batch = c.decision.Wire.Batch
		t.Asked = askedIn(&in.Request)
		t.Sessionless = c.listens() && c.request.Header.Get("Mcp-Session-Id") == ""
	case in.Needs.Result && t.Proposals:
		return dialect.Faultf(decision.AmbiguousBody, "the body reads both as a call and as a request to a model; send one")
	case in.Needs.Result && len(in.Calls) > 1:
		return dialect.Faultf(decision.UnsupportedBody, "the results of several calls cannot be told apart in one response; send each call alone")
	case in.Needs.Result:
		t.Tool = in.Calls[0].Name
		t.Holds = in.Needs.HoldResult
	}
	t.Caller = in.Caller.ID
	t.Scopes = in.Caller.Scopes
	t.Groups = in.Caller.Groups
	if t.Proposals && chain.ReadsClaims() {
		t.Claims = in.Caller.Claims
	}
	return fault
}

func askedIn(request *dialect.Request) (waiting []asked) {
	calls := slices.DeleteFunc(slices.Clone(request.Calls), func(call dialect.Call) bool { return !strings.HasSuffix(call.Path, "/params") })
	for _, message := range request.RPC {
		one := asked{ID: message.ID, Method: message.Method}
		if message.Method == dialect.MethodCall {
			one.Tool = calls[0].Name
			calls = calls[1:]
		}
		if one.ID != "" {
			waiting = append(waiting, one)
		}
	}
	return waiting
}

func (c *check) issueTicket() {
	d := &c.decision
	t := &c.ticket
	d.Wire.ReadsResponse = d.Allowed() && t.reads()
	if !d.Wire.ReadsResponse {
		d.Ticket = ticketVersion
		return
	}
	t.ID = d.ID
	t.Pack = c.pack.name
	t.API = d.Wire.API
	t.Trace = c.request.trace()
	t.Host = dialect.Display(c.request.Host)
	t.Path = dialect.Display(c.target.sent)
	t.RequestID = dialect.Display(c.request.Header.Get("X-Request-Id"))
	d.Ticket = t.encode()
}
