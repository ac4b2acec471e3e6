// Package policy decides whether a request may offer or call the tools in it.
//
// [Load] compiles packs of policies, and an [Engine] applies them. The engine
// knows no transport: package extauthz serves it to Envoy, and a program can
// call [Engine.Check] itself.
package policy

import (
	"cmp"
	"net/http"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/policy/decision"
)

// The types of a decision. Package decision has their constants.
type (
	// A Decision is the outcome of a check. Its zero value blocks.
	Decision = decision.Decision
	// A Finding is one thing that a policy objects to.
	Finding = decision.Finding
	// A Call is one use of a tool.
	Call = decision.Call
	// An Observation is a Decision with its circumstances.
	Observation = decision.Observation
	// A Verdict says what becomes of a request.
	Verdict = decision.Verdict
	// A Code names the cause of a refusal.
	Code = decision.Code
)

// A Caller is who sends a request. One with no ID is anonymous.
type Caller = identity.Caller

// A Request is an HTTP request to decide on. Check changes none of it, and
// keeps no reference to Header or Body.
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
	BodyExact    Delivery = iota // byte for byte
	BodyAsText                   // with bytes that are not UTF-8 replaced
	BodyPartial                  // only its start
	BodyWithheld                 // not at all, though the request has one
	BodyUnstated                 // not at all, and it does not say whether there is one
	BodyTooLong                  // it was over the engine's MaxBody, and was dropped
	BodyShed                     // there was no room for it, and it was dropped
)

func (r *Request) trace() string {
	return dialect.Display(cmp.Or(r.Trace, r.Header.Get("Traceparent")))
}
