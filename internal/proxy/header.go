package proxy

import (
	"maps"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/headers"
)

const forwardedProto = "X-Forwarded-Proto"

// hopByHop are the headers that concern only the connection to the proxy. Upgrade stays for the engine to judge.
var hopByHop = []string{"Connection", "Proxy-Connection", "Keep-Alive", "Proxy-Authorization", "Http2-Settings", "Trailer", "Expect"}

// endToEndHeader is the request's header without what is for this hop alone.
func endToEndHeader(r *http.Request) http.Header {
	header := maps.Clone(r.Header)
	for _, names := range r.Header["Connection"] {
		for name := range strings.SplitSeq(names, ",") {
			name = http.CanonicalHeaderKey(strings.TrimSpace(name))
			if name != "Upgrade" {
				delete(header, name)
			}
		}
	}
	for _, name := range hopByHop {
		delete(header, name)
	}
	if header[forwardedProto] == nil { // the engine writes the proxy's own URL for OAuth clients
		header.Set(forwardedProto, schemeOf(r))
	}
	return header
}

func schemeOf(r *http.Request) string {
	if r.TLS != nil {
		return "https"
	}
	return "http"
}

// prepareForUpstream turns the header of an allowed request into the upstream's.
func prepareForUpstream(request *engine.Request, answer *engine.Answer) {
	header := request.Header
	if answer.WantsUncompressed(request) {
		header.Set("Accept-Encoding", "identity")
	}
	for _, name := range answer.HeadersToRemove(header) {
		header.Del(name)
	}
	maps.DeleteFunc(header, func(name string, _ []string) bool { return describesClient(name) })
	setAll(header, headers.ForUpstream(&answer.Decision))

	// Any other upgrade, such as h2c, would carry requests for paths that are judged.
	if strings.EqualFold(header.Get("Upgrade"), "websocket") {
		header.Set("Connection", "Upgrade")
		header["Upgrade"] = header["Upgrade"][:1]
	} else {
		delete(header, "Upgrade")
	}
}

// describesClient finds the headers that would tell a vendor about the client's
// network, or that an upstream would take for the proxy's word.
func describesClient(name string) bool {
	return strings.HasPrefix(name, "X-Forwarded-") || name == "Forwarded" || name == "X-Real-Ip"
}

// removeOwn drops toolgate's headers from a response, so that an upstream cannot forge a verdict or an effect.
func removeOwn(header http.Header) {
	maps.DeleteFunc(header, func(name string, _ []string) bool { return strings.HasPrefix(name, ownPrefix) })
}

var ownPrefix = http.CanonicalHeaderKey(headers.Prefix)

func setAll(header http.Header, list []headers.Header) {
	for _, one := range list {
		header.Set(one.Name, one.Value)
	}
}
