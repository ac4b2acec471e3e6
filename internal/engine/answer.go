package engine

import (
	"net/http"

	"toolgate.example/toolgate/internal/headers"
	"toolgate.example/toolgate/policy/decision"
)

// An Answer is the decision on a request, and what a front end must do about it.
// If the request is not allowed, the front end sends the decision's Reply.
type Answer struct {
	decision.Decision
	// Exchange is what the judge of the response needs.
	Exchange Exchange
	// Body, if set, is the request as the rules have edited it. It replaces the
	// client's, and is never compressed. The front end sees to content-length.
	Body []byte
	// RunsOnce says that the proxy must not retry the request.
	RunsOnce bool
	// TokenHeader, if set, must not reach the upstream, which may be a vendor.
	TokenHeader string

	baselineTokenHeader string
	probeHeaders        []headers.Header
}

// ClientHeaders are to be added to the response to an allowed request.
func (a *Answer) ClientHeaders() []headers.Header {
	return append(headers.ForClient(&a.Decision), a.probeHeaders...)
}

// HeadersToRemove lists those of an allowed request that the upstream must not get.
func (a *Answer) HeadersToRemove(sent http.Header) []string {
	var names []string
	if a.TokenHeader != "" {
		names = append(names, a.TokenHeader)
	}
	if a.baselineTokenHeader != "" {
		names = append(names, a.baselineTokenHeader)
	}
	if a.RunsOnce {
		names = append(names, headers.Retry...)
	}
	if a.Body != nil {
		names = append(names, "content-encoding")
	}
	return append(names, headers.Forged(sent)...)
}
