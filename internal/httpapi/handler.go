// Package httpapi is the engine's HTTP front end: forward-auth for proxies, and
// the dispatch API for applications.
package httpapi

import (
	"io"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/engine"
)

type api struct{ engine *engine.Engine }

// NewHandler serves the routes. ready says whether new requests are welcome.
func NewHandler(gate *engine.Engine, metrics http.Handler, ready func() bool) http.Handler {
	a := api{gate}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/calls", a.call)
	routes.HandleFunc("POST /v1/calls/{id}/result", a.result)
	routes.Handle("GET /metrics", metrics)
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !ready() {
			http.Error(w, "shutting down", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Not through the mux, which would redirect a respelled path and not judge it.
		if rest, found := strings.CutPrefix(r.RequestURI, "/authz"); found && (rest == "" || rest[0] == '/' || rest[0] == '?') {
			a.forwardAuth(w, r, rest)
			return
		}
		routes.ServeHTTP(w, r)
	})
}
