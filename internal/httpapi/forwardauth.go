package httpapi

import (
	"cmp"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
)

// forwardAuth answers Traefik at /authz itself, and Envoy's HTTP mode under it.
// Only Traefik replaces a client's X-Forwarded-* headers, so only there do they count.
func (a api) forwardAuth(w http.ResponseWriter, r *http.Request, rest string) {
	request, room := a.read(w, r, engine.Transport{HidesResponses: true, StatusOnly: true})
	defer room.Release()
	request.Path = rest
	forwardedURI := r.Header.Get("X-Forwarded-Uri")
	switch {
	case r.URL.Path == "/authz":
		request.Method = cmp.Or(r.Header.Get("X-Forwarded-Method"), r.Method)
		request.Host = cmp.Or(r.Header.Get("X-Forwarded-Host"), r.Host)
		request.Path = forwardedURI
		request.Pack = r.URL.Query().Get("pack")
	case forwardedURI != "" && forwardedURI != rest:
		http.Error(w, "toolgate: the path and X-Forwarded-Uri name two targets; "+
			"a proxy that sends that header must ask at /authz, with nothing after it", http.StatusBadRequest)
		return
	}
	switch partial := r.Header.Get("X-Envoy-Auth-Partial-Body"); {
	case partial == "true":
		request.Delivery = httpbody.Partial
	case len(request.Body) == 0 && request.Delivery == httpbody.Exact && (partial == "" || r.URL.Path == "/authz"):
		request.Delivery = httpbody.Unstated
	}

	answer := a.engine.Check(r.Context(), &request)
	if answer.Allowed() {
		setHeaders(w, answer.ClientHeaders())
		if names := answer.HeadersToRemove(r.Header); len(names) > 0 {
			w.Header().Set("X-Envoy-Auth-Headers-To-Remove", strings.Join(names, ","))
		}
		return
	}
	_ = answer.Reply.Write(w) // fails only if the proxy has gone
}
