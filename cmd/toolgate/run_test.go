package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/agents"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
)

func TestRunSendsASignedInRequestToTheOtherUpstream(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Seen-Path", r.URL.Path)
	}))
	defer upstream.Close()
	at := func(path string) *url.URL {
		return &url.URL{Scheme: "http", Host: upstream.Listener.Addr().String(), Path: path}
	}
	packs, err := pack.Load("preset:coding-agent")
	if err != nil {
		t.Fatal(err)
	}
	e, err := engine.New(packs, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	handler, err := routeHandler(&local{Engine: e}, agents.Route{Upstream: at("/v1"), SignedIn: at("/codex")}, new(runSummary))
	if err != nil {
		t.Fatal(err)
	}
	front := httptest.NewServer(handler)
	defer front.Close()

	for account, want := range map[string]string{"": "/v1/models", "a1": "/codex/models"} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, front.URL+"/v1/models", nil)
		request.Header.Set(agents.SignedInHeader, account)
		response, err := front.Client().Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if got := response.Header.Get("Seen-Path"); got != want {
			t.Errorf("account %q reached %q, want %q: %s", account, got, want, body)
		}
	}
}

func TestARunsSummaryStaysShort(t *testing.T) {
	summary := new(runSummary)
	summary.countRequest()
	for i := range maxListedStops + 5 {
		summary.addStop(strings.Repeat("x", i))
	}
	summary.addStop("x")
	var text strings.Builder
	summary.print(&text, "log")
	for _, want := range []string{"26 stopped", "  2x x\n", "and 5 more"} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("%q is missing from:\n%s", want, &text)
		}
	}
}
