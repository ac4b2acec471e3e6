package engine

import (
	"cmp"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// An Exchange is what a request leaves for the judge of its response. The zero
// value asks for nothing. Its JSON is the content of a ticket, which Envoy
// sends again with every chunk, so it leaves out what it can.
type Exchange struct {
	ID        string `json:"id"`
	Pack      string `json:"pack"`
	Host      string `json:"host,omitempty"`
	Path      string `json:"path,omitempty"`
	RequestID string `json:"request,omitempty"`
	Trace     string `json:"trace,omitempty"`
	protocol.Client

	Caller string                     `json:"caller,omitempty"`
	Scopes []string                   `json:"scopes,omitempty"`
	Groups []string                   `json:"groups,omitempty"`
	Claims map[string]strictjson.Tree `json:"claims,omitempty"`

	// What to look for: a model's calls, a tool server's messages, or one tool's result.
	Proposals bool   `json:"proposals,omitempty"`
	Messages  bool   `json:"messages,omitempty"`
	Tool      string `json:"tool,omitempty"`
	// Holds says that a rule which is not in shadow wants it.
	Holds bool `json:"holds,omitempty"`
	// Optional says that the pack works without the response, so one that
	// the proxy does not show is no fault.
	Optional bool `json:"optional,omitempty"`
	// IsRPC says that the caller speaks to a tool server, and not to a model.
	IsRPC bool `json:"rpc,omitempty"`
	// StoredTools says that the vendor adds tools that the request does not name.
	StoredTools bool `json:"stored_tools,omitempty"`

	// Store is the id of the store, if the call is in the ledger.
	Store       string `json:"store,omitempty"`
	ErrorBodies bool   `json:"error_bodies,omitempty"`
	// Round names a call with no key that has paid with an approval or a
	// budget. If the tool asks for input, the call's next round is free.
	Round string `json:"round,omitempty"`

	// Probe marks a request of `toolgate doctor`.
	Probe bool `json:"-"`
}

// ReadsResponse reports whether the response must be judged too.
func (x *Exchange) ReadsResponse() bool { return x.Proposals || x.Messages || x.Tool != "" }

// NeedsResponse reports whether the pack's rules fail to work if the engine is never shown the response.
func (x *Exchange) NeedsResponse() bool { return x.ReadsResponse() && !x.Optional }

// planResponse says what must be judged in the response to an allowed request.
func planResponse(c *check, judged *judgement) Exchange {
	in := &c.input
	chain := c.pack.Chain()
	x := Exchange{Client: c.read.Client, Proposals: readsProposals(c.pack, c.transport, &in.Message)}
	if x.Proposals {
		x.Holds = chain.StageMode(decision.StageProposal) == rules.Enforces
		x.StoredTools = slices.ContainsFunc(in.Tools, func(t tool.Tool) bool { return strings.HasPrefix(t.Name, tool.StoredPrefix) })
	}
	// A client matches an answer by its id, whichever stream brings it.
	messageMode := max(chain.StageMode(decision.StageResult), chain.StageMode(decision.StageListing))
	switch {
	case !c.transport.showsResponses():
	case in.AnswersHaveIDs && messageMode != rules.Ignores:
		x.Messages = true
		x.Holds = x.Holds || messageMode == rules.Enforces
	case judged.Needs.Result:
		x.Tool = in.Calls[0].Name
		x.Holds = judged.Needs.HoldResult
	}
	if !x.ReadsResponse() {
		return Exchange{Client: x.Client}
	}

	x.ID = c.id
	x.Pack = c.pack.Name()
	x.Host = tool.Display(c.request.Host)
	x.Path = tool.Display(c.target.Sent)
	x.RequestID = tool.Display(c.request.Header.Get("X-Request-Id"))
	x.Trace = c.request.trace()
	x.IsRPC = c.read.IsRPC
	x.Optional = !x.Messages && x.Tool == "" && !chain.Requires(decision.StageProposal)
	x.Requests = x.Awaiting()
	if !x.Messages {
		x.Requests = nil
	}
	x.setCaller(&in.Caller, x.Proposals && chain.ReadsClaims())
	if len(judged.Needs.Keys) > 0 {
		x.Store = judged.settlement.StoreID
		x.ErrorBodies = judged.Needs.ErrorBodies
	}
	return x
}

// readsProposals reports whether the response to a request is read for a model's calls.
func readsProposals(p *pack.Pack, transport Transport, request *tool.Message) bool {
	return transport.showsResponses() && request.Prompts && p.Chain().StageMode(decision.StageProposal) != rules.Ignores
}

func (x *Exchange) setCaller(caller *tool.Caller, withClaims bool) {
	x.Caller = caller.ID
	x.Scopes = caller.Scopes
	x.Groups = caller.Groups
	if withClaims {
		x.Claims = caller.Claims
	}
}

func (x *Exchange) caller() tool.Caller {
	return tool.Caller{ID: x.Caller, Scopes: x.Scopes, Groups: x.Groups, Claims: x.Claims}
}

// calledTool is that of the first call, if there is one.
func (x *Exchange) calledTool() string { return cmp.Or(x.CalledTool(), x.Tool) }

// stage is that of the response, until a part of it has been judged.
func (x *Exchange) stage() decision.Stage {
	switch {
	case x.calledTool() != "" || x.Store != "":
		return decision.StageResult
	case x.Messages && (!x.Proposals || x.IsRPC):
		return decision.StageListing
	default:
		return decision.StageProposal
	}
}
