package extauthz

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"unsafe"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"

	"toolgate.example/toolgate/policy"
)

func newRequest(attributes *authv3.AttributeContext) policy.Request {
	source := attributes.GetRequest().GetHttp()
	request := policy.Request{
		Method: source.GetMethod(),
		Host:   source.GetHost(),
		Path:   source.GetPath(),
		Header: headersOf(source),
		Body:   source.GetRawBody(),
		Pack:   attributes.GetContextExtensions()["pack"],
		Peer:   attributes.GetSource().GetPrincipal(),
		Claims: verifiedClaims(attributes),
	}
	if source == nil { // a TCP port: a tunnel in all but name
		request.Method = http.MethodConnect
	}
	if text := source.GetBody(); len(request.Body) == 0 {
		request.Body = unsafe.Slice(unsafe.StringData(text), len(text)) //nolint:gosec // the engine only reads it
		request.Delivery = policy.BodyAsText
	}
	request.Delivery = cmp.Or(shortfall(&request, source.GetSize()), request.Delivery)
	return request
}

// headersOf reads both forms: header_map is filled under encode_raw_headers.
func headersOf(source *authv3.AttributeContext_HttpRequest) http.Header {
	header := make(http.Header, len(source.GetHeaders()))
	for name, value := range source.GetHeaders() {
		header.Add(name, value)
	}
	for _, raw := range source.GetHeaderMap().GetHeaders() {
		header.Add(raw.GetKey(), cmp.Or(string(raw.GetRawValue()), raw.GetValue()))
	}
	return header
}

// shortfall finds a body that Envoy cut short or kept to itself. Envoy adds
// the partial-body header exactly when it has buffered a body, and says
// "false" of one that filled the buffer, so the lengths are compared too.
func shortfall(request *policy.Request, size int64) policy.Delivery {
	partial := request.Header.Get("X-Envoy-Auth-Partial-Body")
	declared, err := strconv.ParseInt(request.Header.Get("Content-Length"), 10, 64)
	received := int64(len(request.Body))
	switch {
	case received > 0 && (partial == "true" || declared > received):
		return policy.BodyPartial
	case received > 0:
		return policy.BodyExact
	case declared > 0 || size > 0 || partial == "true":
		return policy.BodyWithheld
	case err != nil && partial == "":
		return policy.BodyUnstated
	}
	return policy.BodyExact
}

// verifiedClaims returns the token that Envoy's jwt_authn filter passed. Each
// provider writes under a key of its own, so the first with a subject is taken.
func verifiedClaims(attributes *authv3.AttributeContext) map[string]any {
	payloads := attributes.GetMetadataContext().GetFilterMetadata()["envoy.filters.http.jwt_authn"].GetFields()
	if len(payloads) == 0 {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(payloads)) {
		if claims := payloads[key].GetStructValue(); claims.GetFields()["sub"].GetStringValue() != "" {
			return claims.AsMap()
		}
	}
	return nil
}
