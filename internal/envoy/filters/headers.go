// Package filters has what ext_authz and ext_proc do alike with a request.
package filters

import (
	"slices"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/headers"
)

// maxRetries outranks a route's retry_policy. Envoy's router keeps it from the upstream.
const maxRetries = "x-envoy-max-retries"

// UpstreamHeaders are to be set on an allowed request.
func UpstreamHeaders(answer *engine.Answer, request *engine.Request) []headers.Header {
	list := headers.ForUpstream(&answer.Decision)
	if answer.WantsUncompressed(request) {
		list = append(list, headers.Header{Name: "accept-encoding", Value: "identity"})
	}
	if answer.RunsOnce {
		list = append(list, headers.Header{Name: maxRetries, Value: "0"})
	}
	return list
}

// HeadersToRemove are to be taken off an allowed request. They leave out
// maxRetries, since ext_authz removes after it sets.
func HeadersToRemove(answer *engine.Answer, request *engine.Request) []string {
	return slices.DeleteFunc(answer.HeadersToRemove(request.Header), func(name string) bool { return name == maxRetries })
}
