package engine

import (
	"cmp"
	"net/http"
	"slices"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// A Request is an HTTP request to decide on. The engine changes none of it,
// and keeps no reference to Header or Body.
type Request struct {
	Method   string // POST if empty
	Host     string
	Path     string      // as it was sent: percent-encoded, with its query
	Header   http.Header // with canonical keys
	Body     []byte
	Delivery httpbody.Delivery

	Transport Transport
	// Pack names the pack to apply. If empty, the packs' match decides.
	Pack string
	// Trace is the proxy's span as a W3C traceparent, if not that in Header.
	Trace string

	// Peer is the client's mTLS principal, and Claims are those of a token
	// that the proxy has verified.
	Peer   string
	Claims map[string]strictjson.Tree
	// Caller, if set, is taken as given, and no other identity is looked for.
	Caller *tool.Caller

	// OnHold, if set, is called when the call begins to wait for a person.
	OnHold func()
}

// A Transport says what a front end cannot do. The zero value is a proxy that
// shows responses, and can answer with any status.
type Transport struct {
	// HidesResponses says that the engine will not be shown the response.
	HidesResponses bool
	// Tickets says that the response is judged by a ticket, which carries nothing of a conversation.
	Tickets bool
	// StatusOnly says that the proxy takes any 2xx for an allow.
	StatusOnly bool
	// Dispatch says that the body is {name, arguments}, and that an
	// application runs the call itself and then reports its result.
	Dispatch bool
	// AnyHost says that the proxy sends every Host to the same upstream, so
	// the client's choice of Host must not choose the pack.
	AnyHost bool
	// Edits says that the front end can change a request: it sends on [Answer.Body].
	Edits bool
	// OwnTools says that the client is an agent that runs its own tools, so approvals and budgets cover proposals.
	OwnTools bool
	// Piped says that the request is a message of MCP's stdio transport.
	Piped bool
}

// showsResponses reports whether the response will pass through the engine.
func (t Transport) showsResponses() bool { return !t.HidesResponses && !t.Dispatch }

// methodOverrides are the headers by which frameworks let a request pass for one of another method.
var methodOverrides = []string{"X-Http-Method-Override", "X-Http-Method", "X-Method-Override"}

// isPreflight reports whether the request is an OPTIONS with no body, as a browser sends before a call.
func (r *Request) isPreflight() bool {
	if r.Method != http.MethodOptions || len(r.Body) > 0 || !r.Delivery.IsComplete() {
		return false
	}
	return !slices.ContainsFunc(methodOverrides, func(name string) bool { return len(r.Header[name]) > 0 })
}

func (r *Request) trace() string {
	return tool.Display(cmp.Or(r.Trace, r.Header.Get("Traceparent")))
}

// checkInspectable refuses a request that would bring the upstream more than the engine is shown.
func (r *Request) checkInspectable(path string, limit int) error {
	shown := httpbody.Request{Method: r.Method, Path: path, Header: r.Header, Body: r.Body, Delivery: r.Delivery}
	return shown.CheckInspectable(limit)
}
