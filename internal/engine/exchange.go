package engine

import (
	"cmp"
	"time"

	"toolgate.example/toolgate/internal/protocol"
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

// calledTool names the tool of the request's first call, if there is one.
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
