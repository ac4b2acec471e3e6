package policy

import (
	"net/http"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
)

// A Request is an HTTP request to decide on. The engine changes none of it,
// and keeps no reference to Header or Body.
type Request struct {
	Method string // POST if empty
	Host   string
	Path   string      // as it was sent: percent-encoded, with its query
	Header http.Header // with canonical keys, as its own methods write them
	Body   []byte

	// Pack names the pack to apply. If empty, the packs' match decides.
	Pack string
	// Delivery says how Body relates to what the upstream will get.
	Delivery Delivery
	// Via says who asks.
	Via Via
	// Trace is the proxy's span as a W3C traceparent, if not that in Header.
	Trace string

	// Peer is the client's mTLS principal, and Claims are those of a token
	// that the proxy has verified.
	Peer   string
	Claims map[string]any
	// Caller, if set, is taken as given, and no other identity is looked for.
	Caller *Caller
}

// A Via is a way of asking the engine.
type Via int

// The ways.
const (
	ViaProxy       Via = iota // a proxy that can answer with any status
	ViaForwardAuth            // a proxy for which any 2xx is an allow
	ViaDispatch               // an application, about a {name, arguments} that it will run itself
)

// A Delivery is the way in which a proxy handed over a body.
type Delivery int

// The deliveries.
const (
	BodyExact    = Delivery(httpbody.Exact)    // byte for byte
	BodyAsText   = Delivery(httpbody.AsText)   // with bytes that are not UTF-8 replaced
	BodyPartial  = Delivery(httpbody.Partial)  // only its start
	BodyWithheld = Delivery(httpbody.Withheld) // not at all, though the request has one
	BodyUnstated = Delivery(httpbody.Unstated) // not at all, and it does not say whether there is one
	BodyTooLong  = Delivery(httpbody.OverSize) // it was over the engine's MaxBody, and was dropped
	BodyShed     = Delivery(httpbody.Shed)     // there was no memory for it, and it was dropped
)

func (r *Request) inner() *engine.Request {
	return &engine.Request{
		Method:   r.Method,
		Host:     r.Host,
		Path:     r.Path,
		Header:   r.Header,
		Body:     r.Body,
		Delivery: httpbody.Delivery(r.Delivery),
		Pack:     r.Pack,
		Trace:    r.Trace,
		Peer:     r.Peer,
		Claims:   r.Claims,
		Caller:   r.Caller,
		Transport: engine.Transport{
			Tickets:        true,
			HidesResponses: r.Via == ViaForwardAuth,
			StatusOnly:     r.Via == ViaForwardAuth,
			Dispatch:       r.Via == ViaDispatch,
		},
	}
}
