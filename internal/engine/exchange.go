package engine

import (
	"cmp"
	"net/http"
	"time"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/stream"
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

	Baseline BaselineExchange `json:"baseline,omitzero"`

	// What to look for: a model's calls, a tool server's messages, or one tool's result.
	Proposals bool   `json:"proposals,omitempty"`
	Messages  bool   `json:"messages,omitempty"`
	Tool      string `json:"tool,omitempty"`
	// Listens says that the request may open a stream of a tool server's
	// messages. The response's content type tells whether it does.
	Listens bool `json:"listens,omitempty"`
	// Redacts, if set, is the form of a tool's answer that is to be redacted.
	Redacts ResultForm `json:"redacts,omitempty"`
	// Metadata, if set, answers a request for OAuth metadata that the upstream does not have.
	Metadata string `json:"metadata,omitempty"`

	// ResultOptional says that no rule needs the result of the calls, so it is read only where it can be.
	ResultOptional bool `json:"result_optional,omitempty"`
	// Holds says that an enforcing rule reads the response, so its bytes wait for the verdict.
	Holds bool `json:"holds,omitempty"`
	// Optional says that the pack works without the response, so one that
	// the proxy does not show is no fault.
	Optional bool `json:"optional,omitempty"`
	// IsRPC says that the caller speaks to a tool server, and not to a model.
	IsRPC bool `json:"rpc,omitempty"`
	// StoredTools says that the vendor adds tools that the request does not name.
	StoredTools bool `json:"stored_tools,omitempty"`
	// OwnTools is that of the request's [Transport].
	OwnTools bool `json:"own_tools,omitempty"`
	// BlockedTurns counts the latest turns in the request that each have a stand-in.
	BlockedTurns int `json:"blocked_turns,omitempty"`
	// KeptHistory says that the vendor keeps the conversation, so the model would never read a stand-in.
	KeptHistory bool `json:"kept_history,omitempty"`
	// DropsArguments says that the client keeps a stand-in's arguments from the model.
	DropsArguments bool `json:"drops_arguments,omitempty"`
	// Fetches says that the request is a GET, which begins no turn. It is set only where calls keep state.
	Fetches bool `json:"fetches,omitempty"`

	// UnseenTurn says that a rule judges calls by their conversation, and none was read in the request.
	UnseenTurn bool `json:"unseen_turn,omitempty"`

	// Store is the id of the store, if the call is in the ledger.
	Store       string `json:"store,omitempty"`
	ErrorBodies bool   `json:"error_bodies,omitempty"`
	// Round names a call with no key that has paid with an approval or a
	// budget. If the tool asks for input, the call's next round is free.
	Round string `json:"round,omitempty"`

	// Mark is set if the response is remembered as untrusted.
	Mark Mark `json:"mark,omitzero"`

	// Operation is set only while traces are on.
	Operation *tool.Operation `json:"operation,omitempty"`

	// Probe marks a request of `toolgate doctor`.
	Probe bool `json:"-"`
	// ProbeHold is how long its response is to be held.
	ProbeHold time.Duration `json:"-"`

	// kept is in no ticket. The end of the [Response] frees it, as does [Exchange.Release].
	kept *keptConversation
}

// ReadsResponse reports whether the response must be shown to the engine too.
func (x *Exchange) ReadsResponse() bool { return x.readsBody() || x.Mark.isSet() || x.Redacts != "" }

func (x *Exchange) readsBody() bool {
	return x.Proposals || x.Messages || x.Tool != "" || x.Listens || x.Metadata != ""
}

// NeedsResponse reports whether the pack's rules fail to work if the engine is never shown the response.
func (x *Exchange) NeedsResponse() bool { return x.ReadsResponse() && !x.Optional }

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

// listenIfEvents has a tool server's messages read, if the response turns out
// to be a stream. Any other, such as a download, is left as it was planned.
func (r *Response) listenIfEvents() {
	x := &r.exchange
	if !x.Listens || r.exchangeErr != nil {
		return
	}
	x.Listens = false
	if stream.MediaOf(r.head.Header) != stream.MediaSSE {
		return
	}
	mode := messageMode(r.pack)
	x.Messages = true
	x.Sessionless = x.Sessionless || !x.IsRPC
	x.Optional = x.Optional && !needsMessages(r.pack)
	// Denials cannot be sent on a stream that is only watched.
	mayCarryDenials := mode == rules.Ignores || (x.Sessionless && deniesCalls(r.pack) && r.head.Hidden == "")
	isForDenials := mayCarryDenials && (!x.Proposals || isHTTPSSEPath(x.Path))
	if mode == rules.Enforces || isForDenials {
		r.shadow = r.pack.Shadow()
	}
}

// messageMode says how a pack's rules read a tool server's results and listings.
func messageMode(p *pack.Pack) rules.StageMode {
	return max(p.Chain().StageMode(decision.StageResult), p.Chain().StageMode(decision.StageListing))
}

// needsMessages is false for a pack that only filters resources and prompts, since it refuses them without.
func needsMessages(p *pack.Pack) bool {
	return p.Chain().StageMode(decision.StageResult) != rules.Ignores || p.Chain().ListingMode(tool.KindTool) != rules.Ignores
}

// readsProposals reports whether the response to a request is read for a model's calls.
func readsProposals(p *pack.Pack, transport Transport, request *tool.Message) bool {
	return transport.showsResponses() && request.Prompts && p.Chain().ProposalMode(transport.OwnTools) != rules.Ignores
}

func (x *Exchange) setCaller(caller *tool.Caller, withClaims bool) {
	x.Caller = caller.ID
	x.Scopes = caller.Scopes
	x.Groups = caller.Groups
	x.Baseline.setCaller(tool.BaselineCaller(caller), withClaims)
	if withClaims {
		x.Claims = caller.Claims
	}
}

func (x *Exchange) caller() tool.Caller {
	own := tool.Caller{ID: x.Caller, Scopes: x.Scopes, Groups: x.Groups, Claims: x.Claims}
	return tool.WithBaseline(own, x.Baseline.caller())
}

// calledTool is that of the first call, if there is one.
func (x *Exchange) calledTool() string { return cmp.Or(x.CalledTool(), x.Tool) }

// stage is that of the response, until a part of it has been judged.
func (x *Exchange) stage() decision.Stage {
	switch {
	case x.calledTool() != "" || x.Store != "" || x.Redacts == formBody:
		return decision.StageResult
	case x.Messages && (!x.Proposals || x.IsRPC):
		return decision.StageListing
	case x.Redacts == formMessages:
		return decision.StageResult
	default:
		return decision.StageProposal
	}
}
