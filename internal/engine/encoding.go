package engine

import (
	"net/url"
	"slices"
	"strings"
)

// WantsUncompressed reports whether the upstream is to get accept-encoding: identity,
// since a compressed stream would have to wait for its end to be judged.
func (a *Answer) WantsUncompressed(request *Request) bool {
	return a.Exchange.ReadsResponse() && !signsEncoding(request)
}

// signsEncoding reports whether an AWS signature covers accept-encoding, so
// that the upstream would refuse the request if that header changed.
func signsEncoding(request *Request) bool {
	_, signed, found := strings.Cut(request.Header.Get("Authorization"), "SignedHeaders=")
	signed, _, _ = strings.Cut(signed, ",")
	if _, query, _ := strings.Cut(request.Path, "?"); !found && query != "" {
		presigned, _ := url.ParseQuery(query) // keeps the pairs that it can read
		signed = presigned.Get("X-Amz-SignedHeaders")
	}
	return slices.Contains(strings.Split(strings.TrimSpace(signed), ";"), "accept-encoding")
}
