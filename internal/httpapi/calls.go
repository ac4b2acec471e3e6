package httpapi

import (
	"encoding/json"
	"net/http"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/headers"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// call lets the application name the pack: it is the one that enforces the answer.
func (a api) call(w http.ResponseWriter, r *http.Request) {
	request, reservation := a.read(w, r, engine.Transport{Dispatch: true})
	defer reservation.Release()
	request.Path = r.URL.Path
	request.Pack = r.URL.Query().Get("pack")
	writeDecision(w, a.engine.Check(r.Context(), &request).Decision)
}

func (a api) result(w http.ResponseWriter, r *http.Request) {
	request, reservation := a.read(w, r, engine.Transport{Dispatch: true})
	defer reservation.Release()
	request.Path = r.URL.Path
	writeDecision(w, a.engine.Report(r.Context(), r.PathValue("id"), &request))
}

func writeDecision(w http.ResponseWriter, d decision.Decision) {
	setHeaders(w, headers.ForClient(&d))
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(tool.Displayed(d)) // fails only if the caller has gone
}

func setHeaders(w http.ResponseWriter, list []headers.Header) {
	for _, header := range list {
		w.Header().Set(header.Name, header.Value)
	}
}
