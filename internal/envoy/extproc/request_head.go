package extproc

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/envoy/filters"
)

// What a filter or a route says in the gRPC call's metadata, which no client can write.
const (
	packKey  = "toolgate-pack"  // names the pack
	hostsKey = "toolgate-hosts" // "any" says that the route takes every host
)

// requestOf reads all of a request but its body.
func requestOf(ctx context.Context, message *procv3.ProcessingRequest) (*engine.Request, error) {
	annotated, err := packOfRoute(message)
	if err != nil {
		return nil, err
	}
	anyHost := filters.CallMetadata(ctx, hostsKey) != "" || routeTakesAnyHost(message)
	fields := message.GetRequestHeaders().GetHeaders().GetHeaders()
	request := &engine.Request{
		Header:    make(http.Header, len(fields)),
		Transport: engine.Transport{Edits: true, AnyHost: anyHost},
		Pack:      cmp.Or(filters.CallMetadata(ctx, packKey), annotated),
		Trace:     filters.Trace(ctx),
		Peer:      peerOf(message),
		Claims:    filters.VerifiedClaims(message.GetMetadataContext()),
	}
	for _, field := range fields {
		name := field.GetKey()
		value := cmp.Or(string(field.GetRawValue()), field.GetValue())
		switch {
		case name == ":method":
			request.Method = value
		case name == ":authority":
			request.Host = value
		case name == ":path":
			request.Path = value
		case !strings.HasPrefix(name, ":"):
			request.Header.Add(name, value)
		}
	}
	return request, nil
}

// peerOf names the client's certificate as ext_authz does.
func peerOf(message *procv3.ProcessingRequest) string {
	attributes := attributesOf(message)
	return cmp.Or(
		attributes["connection.uri_san_peer_certificate"].GetStringValue(),
		attributes["connection.dns_san_peer_certificate"].GetStringValue(),
		attributes["connection.subject_peer_certificate"].GetStringValue(),
	)
}
