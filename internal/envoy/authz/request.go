package authz

import (
	"cmp"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"unsafe"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/envoy/filters"
	"toolgate.example/toolgate/internal/httpbody"
)

// The context extensions of a route.
const (
	packExtension  = "pack"  // names the pack
	hostsExtension = "hosts" // "any" says that the route takes every host
)

// attributes is what toolgate needs of a check, however that was decoded.
type attributes struct {
	engine.Request
	isHTTP   bool
	size     int64
	text     []byte // the body, unless pack_as_bytes is set
	metadata *corev3.Metadata
}

func attributesOf(check *authv3.CheckRequest) *attributes {
	all := check.GetAttributes()
	source := all.GetRequest().GetHttp()
	a := &attributes{
		Request: engine.Request{
			Method: source.GetMethod(), Host: source.GetHost(), Path: source.GetPath(), Header: http.Header{}, Body: source.GetRawBody(),
			Pack: all.GetContextExtensions()[packExtension], Peer: all.GetSource().GetPrincipal(),
		},
		isHTTP: source != nil, size: source.GetSize(), metadata: all.GetMetadataContext(),
		text: unsafe.Slice(unsafe.StringData(source.GetBody()), len(source.GetBody())), //nolint:gosec // the engine only reads it
	}
	_, a.Transport.AnyHost = all.GetContextExtensions()[hostsExtension]
	for name, value := range source.GetHeaders() {
		a.Header.Add(name, value)
	}
	for _, raw := range source.GetHeaderMap().GetHeaders() { // filled under encode_raw_headers
		a.Header.Add(raw.GetKey(), cmp.Or(string(raw.GetRawValue()), raw.GetValue()))
	}
	maps.DeleteFunc(a.Header, func(name string, _ []string) bool { return strings.HasPrefix(name, ":") })
	return a
}

func (a *attributes) request() *engine.Request {
	request := &a.Request
	request.Claims = filters.VerifiedClaims(a.metadata)
	if !a.isHTTP { // a TCP port: a tunnel in all but name
		request.Method = http.MethodConnect
	}
	if len(request.Body) == 0 {
		request.Body = a.text
		request.Delivery = httpbody.AsText
	}
	request.Delivery = cmp.Or(shortfall(request, a.size), request.Delivery)
	return request
}

// shortfall finds a body that Envoy cut short or kept to itself. Envoy adds
// the partial-body header exactly when it has buffered a body, and says
// "false" of one that filled the buffer, so the lengths are compared too.
func shortfall(request *engine.Request, size int64) httpbody.Delivery {
	partial := request.Header.Get("X-Envoy-Auth-Partial-Body")
	declared, err := strconv.ParseInt(request.Header.Get("Content-Length"), 10, 64)
	received := int64(len(request.Body))
	switch {
	case received > 0 && (partial == "true" || declared > received):
		return httpbody.Partial
	case received > 0:
		return httpbody.Exact
	case declared > 0 || size > 0 || partial == "true":
		return httpbody.Withheld
	case err != nil && partial == "":
		return httpbody.Unstated
	}
	return httpbody.Exact
}
