package httpapi_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpapi"
	"toolgate.example/toolgate/internal/pack"
)

func serve(t *testing.T, text string, ready bool) http.Handler {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pack.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	packs, err := pack.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	gate, err := engine.New(packs, engine.Options{MaxBody: 200})
	if err != nil {
		t.Fatal(err)
	}
	return httpapi.NewHandler(gate, http.NotFoundHandler(), func() bool { return ready })
}

func TestRoutes(t *testing.T) {
	handler := serve(t, `
routes: [{path: /open, api: none}, {path: "/v1/*", api: none}, {path: "/tools/{tool}", api: rest}]
policy: {tool-validation: {declared_tools: [a]}}`, false)
	const denied = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"b"}}`
	for _, c := range []struct {
		request, headers, body string
		status                 int
		code                   string
	}{
		{"POST /v1/calls", "", `{"name":"a"}`, 200, ""},
		{"POST /v1/calls", "", `{"name":"b","arguments":{}}`, 200, "undeclared_tool"},
		{"POST /v1/calls", "", `{"name":"a"}` + strings.Repeat(" ", 200), 200, "too_large"},
		{"POST /v1/calls?pack=other", "", `{"name":"a"}`, 200, "no_pack"},
		{"POST /v1/calls/made-up/result", "", `{"result":{}}`, 200, "unknown_call"},
		{"GET /authz", "X-Forwarded-Uri: /mcp", denied, 403, "undeclared_tool"},
		{"GET /authz", "X-Forwarded-Uri: /open", denied, 200, ""},
		{"GET /authz", "X-Forwarded-Uri: /mcp|X-Forwarded-Method: POST|Content-Type: application/json", "", 500, "body_unavailable"},
		{"GET /authz", "X-Forwarded-Uri: /ws|Sec-Websocket-Key: a", "", 426, "unsupported_body"},
		{"POST /authz", "", "{}", 500, "body_unavailable"},
		{"POST /authz/mcp", "", denied, 403, "undeclared_tool"},
		{"POST /authz/mcp", "X-Forwarded-Uri: /open", denied, 400, ""},
		{"POST /authz/mcp", "X-Envoy-Auth-Partial-Body: true", "{}", 413, "too_large"},
		{"GET /authz//x/../tools/b", "Content-Length: 0", "", 403, "undeclared_tool"},
		{"GET /authz", "X-Forwarded-Uri: /mcp", "", 500, "body_unavailable"},
		{"GET /authz", "X-Forwarded-Uri: /mcp|X-Forwarded-Method: POST", "", 500, "body_unavailable"},
		{"GET /authz", "X-Forwarded-Uri: /tools/a|X-Forwarded-Method: DELETE", "", 500, "body_unavailable"},
		{"POST /authz", "X-Forwarded-Uri: /mcp|X-Forwarded-Method: POST", "", 500, "body_unavailable"},
		{"GET /authz/mcp", "", "", 500, "body_unavailable"},
		{"GET /authz", "X-Forwarded-Uri: /mcp|X-Forwarded-Method: GET", "", 200, ""},
		{"GET /authz", "X-Forwarded-Uri: /mcp|X-Forwarded-Method: GET|Via: 1.1 Caddy|X-Forwarded-Server: traefik", "", 200, ""},
		{"GET /authz", "X-Forwarded-Uri: /mcp|X-Forwarded-Method: GET|Via: 1.1 Caddy", "", 500, "body_unavailable"},
		{"GET /authz", "X-Forwarded-Uri: /mcp|X-Forwarded-Method: GET|X-Original-URI: /mcp", "", 500, "body_unavailable"},
		{"GET /authz/mcp", "X-Envoy-Auth-Partial-Body: false|X-Original-URI: /mcp", "", 500, "body_unavailable"},
		{"POST /authz", "X-Forwarded-Uri: /jobs/1|X-Forwarded-Method: POST|Content-Length: 0", "", 200, ""},
		{"GET /healthz", "", "", 200, ""},
		{"GET /readyz", "", "", 503, ""},
	} {
		method, target, _ := strings.Cut(c.request, " ")
		request := httptest.NewRequest(method, target, strings.NewReader(c.body))
		answer := httptest.NewRecorder()
		for line := range strings.SplitSeq(c.headers, "|") {
			name, value, _ := strings.Cut(line, ": ")
			request.Header.Set(name, value)
		}
		handler.ServeHTTP(answer, request)
		if answer.Code != c.status || answer.Header().Get("X-Toolgate-Code") != c.code ||
			!strings.Contains(answer.Body.String(), c.code) {
			t.Errorf("%+v: got %d %s", c, answer.Code, answer.Body)
		}
	}
}
