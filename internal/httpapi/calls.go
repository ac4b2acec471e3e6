package httpapi

import (
	"encoding/json"
	"net/http"

	"toolgate.example/toolgate/internal/reply"
	"toolgate.example/toolgate/policy"
)

// call lets the application name the pack: it is the one that enforces the answer.
func (a api) call(w http.ResponseWriter, r *http.Request) {
	request, room := a.read(w, r, policy.ViaDispatch)
	defer room.Leave()
	request.Path = r.URL.Path
	request.Pack = r.URL.Query().Get("pack")
	writeDecision(w, a.engine.Check(r.Context(), request))
}

func (a api) result(w http.ResponseWriter, r *http.Request) {
	request, room := a.read(w, r, policy.ViaDispatch)
	defer room.Leave()
	request.Path = r.URL.Path
	writeDecision(w, a.engine.Report(r.Context(), r.PathValue("id"), request))
}

func writeDecision(w http.ResponseWriter, d policy.Decision) {
	setHeaders(w, reply.ClientHeaders(&d))
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply.ForApplication(d)) // fails only if the caller has gone
}

func setHeaders(w http.ResponseWriter, headers []reply.Header) {
	for _, header := range headers {
		w.Header().Set(header.Name, header.Value)
	}
}
