package httpapi

import (
	"encoding/json"
	"net/http"
	"slices"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/reply"
	"toolgate.example/toolgate/policy"
)

// call lets the application name the pack: it is the one that enforces the answer.
func (a api) call(w http.ResponseWriter, r *http.Request) {
	request, room := a.read(w, r, policy.ViaDispatch)
	defer room.Leave()
	request.Path, request.Pack = r.URL.Path, r.URL.Query().Get("pack")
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
	d.Findings = slices.Clone(d.Findings)
	for i := range d.Findings {
		d.Findings[i].Tool = dialect.Display(d.Findings[i].Tool)
	}
	d.Details.RequestedTools, d.Details.UndeclaredTools = displayed(d.Details.RequestedTools), displayed(d.Details.UndeclaredTools)
	_ = json.NewEncoder(w).Encode(d) // fails only if the caller has gone
}

// displayed keeps the secrets in a remote server's URL out of an answer, which applications log.
func displayed(names []string) []string {
	shown := slices.Clone(names)
	for i, name := range names {
		shown[i] = dialect.Display(name)
	}
	return shown
}

func setHeaders(w http.ResponseWriter, headers []reply.Header) {
	for _, header := range headers {
		w.Header().Set(header.Name, header.Value)
	}
}
