package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// An authorizationServer grants whatever scopes it is asked for, and notes them.
type authorizationServer struct {
	*httptest.Server
	issuer harness.Issuer

	mu      sync.Mutex
	granted []string
}

func startAuthorizationServer(t *testing.T) *authorizationServer {
	t.Helper()
	s := &authorizationServer{issuer: harness.NewIssuer(t)}
	answer := func(w http.ResponseWriter, body map[string]any) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(body)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, map[string]any{
			"issuer": s.URL, "authorization_endpoint": s.URL + "/authorize", "token_endpoint": s.URL + "/token",
			"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
		})
	})
	mux.HandleFunc("GET /authorize", func(w http.ResponseWriter, r *http.Request) {
		back := url.Values{"code": {"for " + r.FormValue("scope")}, "state": {r.FormValue("state")}}
		http.Redirect(w, r, "/back?"+back.Encode(), http.StatusFound)
	})
	mux.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		scope := r.FormValue("scope") + strings.TrimPrefix(r.FormValue("code"), "for ")
		s.mu.Lock()
		defer s.mu.Unlock()
		s.granted = append(s.granted, scope)
		token := s.issuer.Token(t, harness.Claims{"iss": s.URL, "sub": "ann", "scope": scope})
		answer(w, map[string]any{"access_token": token, "token_type": "Bearer", "expires_in": 3600, "scope": scope})
	})
	s.Server = httptest.NewServer(mux)
	t.Cleanup(s.Close)
	return s
}

// takeGranted returns the scopes of each token since the last time.
func (s *authorizationServer) takeGranted() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	granted := s.granted
	s.granted = nil
	return granted
}

// gate guards the reference server, which has no OAuth metadata of its own.
func (s *authorizationServer) gate(t *testing.T, transport, more string) *harness.Gate {
	t.Helper()
	const pack = `
identity: {required: true, jwt: {issuer: %q, audience: briefings, jwks: keys.json}}
policy:
  tool-access: {tools: {echo: {scopes: [talk]}}}
%s`
	dir := harness.WriteFiles(t, map[string]string{"pack.yaml": fmt.Sprintf(pack, s.URL, more), "keys.json": s.issuer.JWKS})
	return harness.StartGate(t, harness.Serve{Pack: filepath.Join(dir, "pack.yaml")}, harness.StartEverything(t, transport))
}

func TestAClientFindsWhereToSignInAndStepsUp(t *testing.T) {
	t.Parallel()
	server := startAuthorizationServer(t)
	gate := server.gate(t, "streamableHttp", "match: {paths: [/mcp]}")
	plan := sessionPlan{transport: "http", url: gate.Proxy.URL() + "/mcp", issuer: server.URL, tools: []string{"echo", "echo"}}
	for _, name := range []string{"Go", "Python", "TypeScript 2"} {
		t.Run(name, func(t *testing.T) {
			server.takeGranted()
			wantLines(t, sessionClients[name](t, plan), echoed, echoed)
			if granted := server.takeGranted(); !slices.Equal(granted, []string{"", "talk"}) {
				t.Errorf("want a token with no scope and then one with talk, got %q", granted)
			}
		})
	}
}

func TestAClientAsksAtOnceForTheScopesThatHideTools(t *testing.T) {
	t.Parallel()
	for transport, plan := range map[string]sessionPlan{"streamableHttp": {transport: "http", url: "/mcp"}, "sse": {transport: "sse", url: "/sse"}} {
		t.Run(transport, func(t *testing.T) {
			server := startAuthorizationServer(t)
			plan.url = server.gate(t, transport, "  tool-listing: {}").Proxy.URL() + plan.url
			plan.issuer = server.URL
			plan.tools = []string{"echo"}
			wantLines(t, pythonSession(t, plan), echoed)
			if granted := server.takeGranted(); !slices.Equal(granted, []string{"talk"}) {
				t.Errorf("want one token, with talk, got %q", granted)
			}
		})
	}
}

func TestACallThatWasReportedAsFailedDoesNotRunAfterALateSignIn(t *testing.T) {
	t.Parallel()
	server := startAuthorizationServer(t)
	gate := server.gate(t, "sse", "")
	signedIn := http.Header{"Authorization": {"Bearer " + server.issuer.Token(t, harness.Claims{"iss": server.URL, "sub": "ann", "scope": "talk"})}}
	events := gate.Proxy.Open(t, request{Method: http.MethodGet, Path: "/sse", Header: signedIn})
	events.Await("\n\n")
	_, endpoint, _ := strings.Cut(events.Body, "data: ")
	call := func(id string, header http.Header, want int) {
		t.Helper()
		body := `{"jsonrpc":"2.0","id":"` + id + `","method":"tools/call","params":{"name":"echo","arguments":{"message":"` + id + `"}}}`
		if got := gate.Proxy.Send(t, request{Path: strings.TrimSpace(endpoint), Header: header, Body: body}); got.Status != want {
			t.Fatalf("want %d, got %+v", want, got)
		}
	}

	call("late", nil, http.StatusUnauthorized)
	events.Await("unauthenticated")
	call("late", signedIn, http.StatusAccepted)
	call("fresh", signedIn, http.StatusAccepted)
	events.Await("Echo: fresh")
	if count := callsReceived(gate.Upstream, "late"); count != 0 {
		t.Errorf("the late call reached the server %d times", count)
	}
}
