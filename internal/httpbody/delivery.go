// Package httpbody turns the bytes of a body into JSON that has one reading,
// and bounds the memory that bodies take at once.
package httpbody

import (
	"net/http"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// PassUnread is the cure for traffic that toolgate cannot read.
const PassUnread = "to pass this route unread, give it `api: none` in the pack"

// A Delivery is the way in which a proxy handed over a body.
type Delivery int

// The deliveries.
const (
	Exact      Delivery = iota // byte for byte
	AsText                     // with bytes that are not UTF-8 replaced
	Partial                    // only its start
	Withheld                   // not at all, though the request has one
	Unstated                   // not at all, and the proxy does not say whether there is one
	OverSize                   // it was over the limit, and was dropped
	Shed                       // there was no memory for it, and it was dropped
	Unbuffered                 // ext_proc is in a mode that would let it go on before it is judged
)

// A Request is an HTTP request as a proxy showed it.
type Request struct {
	Method   string
	Path     string // as it was sent, without the query
	Header   http.Header
	Body     []byte
	Delivery Delivery
}

// ErrUpgrade refuses a WebSocket. Answered with 426, clients fall back to HTTP.
var ErrUpgrade = tool.Errorf(decision.UnsupportedBody, "a WebSocket or other upgrade cannot be inspected; use plain HTTP or, %s", PassUnread)

// CheckInspectable refuses a request that would bring the upstream more than
// toolgate has seen. limit bounds the body, in bytes.
func (r *Request) CheckInspectable(limit int) error {
	switch {
	case isUpgrade(r.Header):
		return ErrUpgrade
	case strings.EqualFold(r.Method, http.MethodConnect):
		return tool.Errorf(decision.UnsupportedBody, "a CONNECT tunnel cannot be inspected; use plain HTTP or, %s", PassUnread)
	case r.Delivery == Withheld, r.Delivery == Unstated && r.mayHaveBody():
		return tool.Errorf(decision.BodyUnavailable, "the proxy did not pass on the request's body; set with_request_body (Envoy), "+
			"includeRequestBodyInCheck (Istio), bodyToExtAuth (Envoy Gateway) or forwardBody and preserveRequestMethod (Traefik). "+
			"nginx's auth_request and Caddy's forward_auth cannot. If there is no body, send content-length: 0 and no content type")
	case r.Delivery == Unbuffered:
		return tool.Errorf(decision.BodyUnavailable, "ext_authz has not checked the request, and ext_proc is not shown its whole body. "+
			"For ext_proc alone, set request_body_mode: BUFFERED (Envoy) or processingMode.request.body: FullDuplexStreamed (Envoy Gateway). "+
			"For both filters, set request_header_mode: SKIP if ext_authz comes later (Envoy), or attach the SecurityPolicy (Envoy Gateway)")
	case r.Delivery == Partial:
		return tool.Errorf(decision.TooLarge, "the proxy cut the body short; raise its max_request_bytes, and turn allow_partial_message off")
	case r.Delivery == Shed:
		return tool.ErrOverloaded
	case r.Delivery == OverSize, len(r.Body) > limit:
		return TooLong(limit)
	case r.Delivery == AsText && len(r.Body) > 0 && Encoding(r.Header["Content-Encoding"]) != "":
		return tool.Errorf(decision.UnsupportedBody, "the proxy passed a compressed body as text, which damages it; "+
			"set pack_as_bytes in the proxy, send it uncompressed or, %s", PassUnread)
	}
	return nil
}

// isUpgrade leaves out h2c, which Java's client offers on ordinary requests, and proxies decline.
func isUpgrade(header http.Header) bool {
	for _, protocol := range header["Upgrade"] {
		if !strings.EqualFold(protocol, "h2c") {
			return true
		}
	}
	return len(header["Sec-Websocket-Key"]) > 0 // forward-auth drops Upgrade itself
}

// bodilessActions end the paths of vendors' operations that take no body.
// Their curl examples state no length, and often send a content type.
var bodilessActions = []string{"cancel", "pause", "resume", "archive", "unarchive", "interrupt"}

// mayHaveBody is for a request of which the proxy shows neither a body nor a
// length. Proxies drop transfer-encoding, so one that is sent in chunks looks the same.
func (r *Request) mayHaveBody() bool {
	if r.Header.Get("Transfer-Encoding") != "" {
		return true
	}
	action := r.Path[strings.LastIndexAny(r.Path, "/:")+1:]
	return TakesBody(r.Method) && !slices.Contains(bodilessActions, action)
}

// TakesBody reports whether requests of a method, which is POST if empty, usually have a body.
func TakesBody(method string) bool {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodDelete, http.MethodOptions:
		return false
	default:
		return true
	}
}

// IsComplete reports whether the proxy has shown all of the body, if there is one.
func (d Delivery) IsComplete() bool { return d == Exact || d == AsText || d == Unstated }
