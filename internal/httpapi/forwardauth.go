package httpapi

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/headers"
	"toolgate.example/toolgate/internal/httpbody"
)

// hostsHeader is for a proxy that cannot put hosts=any in a query. A client
// that sends it gains nothing: it only keeps the host from choosing a pack.
const hostsHeader = headers.Prefix + "hosts"

// forwardAuth answers Traefik at /authz itself, and Envoy's HTTP mode under it.
// Only Traefik replaces a client's X-Forwarded-* headers, so only there do they count.
func (a api) forwardAuth(w http.ResponseWriter, r *http.Request, rest string) {
	request, reservation := a.read(w, r, engine.Transport{HidesResponses: true, StatusOnly: true})
	defer reservation.Release()
	request.Path = rest
	request.Transport.AnyHost = r.Header.Get(hostsHeader) != ""
	forwardedURI := r.Header.Get("X-Forwarded-Uri")
	switch {
	case r.URL.Path == "/authz":
		query := r.URL.Query()
		request.Method = cmp.Or(r.Header.Get("X-Forwarded-Method"), r.Method)
		request.Host = cmp.Or(r.Header.Get("X-Forwarded-Host"), r.Host)
		request.Path = forwardedURI
		request.Pack = query.Get("pack")
		request.Transport.AnyHost = request.Transport.AnyHost || query.Has("hosts")
	case forwardedURI != "" && forwardedURI != rest:
		http.Error(w, "toolgate: the path and X-Forwarded-Uri name two targets; "+
			"a proxy that sends that header must ask at /authz, with nothing after it", http.StatusBadRequest)
		return
	}
	if r.Header.Get("X-Envoy-Auth-Partial-Body") == "true" {
		request.Delivery = httpbody.Partial
	} else if len(request.Body) == 0 && request.Delivery == httpbody.Exact {
		request.Delivery = deliveryOfEmpty(r)
	}

	answer := a.engine.Check(r.Context(), &request)
	if !answer.Allowed() {
		_ = answer.Reply.Write(w) // fails only if the proxy has gone
		return
	}
	setHeaders(w, headersOfAllow(r, &answer))
	if names := answer.HeadersToRemove(r.Header); len(names) > 0 {
		w.Header().Set("X-Envoy-Auth-Headers-To-Remove", strings.Join(names, ","))
	}
}

// headersOfAllow leaves out the client's headers for a proxy that asks with
// headers=upstream. Traefik can strip all of a client's x-toolgate-* only by
// copying all of the answer's to the upstream, which may be a vendor.
func headersOfAllow(check *http.Request, answer *engine.Answer) []headers.Header {
	all := answer.ClientHeaders()
	if check.URL.Path != "/authz" || check.URL.Query().Get("headers") != "upstream" {
		return all
	}
	others := slices.DeleteFunc(all, func(header headers.Header) bool { return strings.HasPrefix(header.Name, headers.Prefix) })
	return append(others, headers.ForUpstream(&answer.Decision)...)
}

// deliveryOfEmpty says whether a check with no body shows that the request has
// none. nginx and Caddy never send one, and ask with a GET that states no
// length. A proxy that would send one asks with the request's own method.
func deliveryOfEmpty(check *http.Request) httpbody.Delivery {
	statesLength := check.Header.Get("Content-Length") != ""
	if !statesLength && comesFromNginxOrCaddy(check) {
		return httpbody.Withheld
	}
	switch {
	case check.URL.Path == "/authz":
		if check.Header.Get("X-Forwarded-Method") != check.Method {
			return httpbody.Withheld
		}
	case check.Header.Get("X-Envoy-Auth-Partial-Body") != "": // Envoy has buffered it
		return httpbody.Exact
	case !statesLength:
		return httpbody.Withheld
	}
	if statesLength && check.Header.Get("Content-Type") == "" {
		return httpbody.Exact
	}
	return httpbody.Unstated
}

// comesFromNginxOrCaddy goes by the headers that each adds. The method alone
// does not tell: a GET may have a body, and nginx passes on a client's own X-Forwarded-Method.
func comesFromNginxOrCaddy(check *http.Request) bool {
	if check.Header.Get("X-Original-Uri") != "" {
		return true
	}
	lastHopIsCaddy := strings.HasSuffix(strings.Join(check.Header["Via"], ","), " Caddy")
	isTraefik := check.Header.Get("X-Forwarded-Server") != "" // which may stand behind a Caddy, and adds no Via
	return lastHopIsCaddy && !isTraefik
}
