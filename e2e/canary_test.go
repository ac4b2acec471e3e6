package e2e_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// Every secret in this test holds the canary.
const canary = "k4n4ry"

const canaryPack = `
match: {paths: ["/v1/*", /mcp, "/tools/*"]}
routes: [{path: "/tools/{tool}", api: rest}]
identity: {jwt: {issuer: "https://id.example.org", audience: briefings, jwks: keys.json}}
policy:
  tool-validation:
    declared_tools: ["get_*", "judge_*", "mcp:https://tools.example.org/*"]
    denied_tools: [get_root]
    schemas: {get_typed: {required: [city]}}
    semantic_validation: {enabled: true, timeout_ms: 50000, endpoint: "%[1]s/judge?key=k4n4ry-url", secret_key_ref: {env: JUDGE_KEY}}
  argument-validation: {}
  tool-security: {blocked_patterns: ['k4n4ry-blocked']}
  tool-access:
    tools:
      get_scoped: {scopes: [admin]}
      get_mail: {recipients: {fields: [to], domains: [example.org]}}
      get_never: {require: caller.claims.note == "x"}
  tool-budget: {budgets: {get_once: {max_calls: 1, per: 1h}}}
  approval:
    tools: {get_approved: {}}
    webhook: {endpoint: "%[1]s/hook/k4n4ry-url", secret_key_ref: {env: HOOK_KEY}}
  idempotency: {tools: {get_keyed: {key: key}}}
`

// echoingPeer is a validator and a webhook that repeat all that they are sent.
func echoingPeer(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	echo := r.Header.Get("Authorization") + " " + string(body)
	switch asked := func(tool string) bool { return strings.Contains(echo, `"name":"`+tool+`"`) }; {
	case r.URL.Path != "/judge" || asked("judge_fails"):
		http.Error(w, r.RequestURI+echo, http.StatusInternalServerError)
	case asked("judge_rambles"):
		_, _ = io.WriteString(w, r.RequestURI+echo) //nolint:gosec // echoing is what this server is for
	case asked("judge_redirects"):
		http.Redirect(w, r, "/judge?key="+canary, http.StatusTemporaryRedirect)
	case asked("judge_hangs_up"):
		panic(http.ErrAbortHandler)
	default:
		_ = json.NewEncoder(w).Encode(map[string]any{"valid": !asked("judge_rejects"), "reason": echo})
	}
}

// chattyModel repeats the prompt, beside a call or in a broken answer.
func chattyModel(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	const answer = `{"content":[{"type":"text","text":"k4n4ry-answer"},{"type":"tool_use","name":%q,"input":{}}]%s`
	switch r.Header.Get("X-Answer") {
	case "undeclared":
		_, _ = fmt.Fprintf(w, answer, undeclared, "}")
	case "broken":
		_, _ = fmt.Fprintf(w, answer, declared, canary)
	default:
		_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":1,"result":{"content":[]}}`)
	}
}

type canaryCase struct {
	code string // or the verdict
	request
}

func canaryCases() []canaryCase {
	const prompt, query = "my password is k4n4ry-prompt", "?key=k4n4ry-query"
	offering := func(tool string) request { return request{Body: offerAfter(prompt, tool)} }
	calling := func(tool, arguments string) request {
		return request{Path: "/mcp", Body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool +
			`","arguments":` + arguments + `,"_meta":{"token":"k4n4ry-meta"}}}`}
	}
	server := func(host string) string {
		return `"https://user:k4n4ry-password@` + host + `/a` + query + `"`
	}
	remote := func(url string) request {
		return request{Path: "/v1/responses", Body: `{"input":"` + prompt + `","tools":[{"type":"mcp","server_url":` + url +
			`,"authorization":"k4n4ry-mcp","headers":{"x-key":"k4n4ry-mcp"}}]}`}
	}
	with := func(r request, name, value string) request {
		r.Header = http.Header{name: {value}}
		return r
	}
	return []canaryCase{
		{"allow", offering(declared)},
		{"allow", calling("get_once", "{}")},
		{"allow", remote(`"https://tools.example.org/a` + query + `"`)},
		{"allow", request{Body: `{"mcp_servers":[{"url":"https://tools.example.org/a","authorization_token":"k4n4ry-mcp"}]}`}},
		{"allow", with(request{Body: "password=k4n4ry-form"}, "Content-Type", "application/x-www-form-urlencoded")},
		{"undeclared_tool", offering(undeclared)},
		{"undeclared_tool", remote(server("other.example.org"))},
		{"undeclared_tool", remote(server("not a host"))},
		{"undeclared_tool", request{Body: `{"mcp_servers":[{"url":` + server("other.example.org") + `,"authorization_token":"k4n4ry-mcp"}]}`}},
		{"undeclared_tool", with(offering(declared), "X-Answer", "undeclared")},
		{"unreadable_response", with(offering(declared), "X-Answer", "broken")},
		{"denied_tool", offering("get_root")},
		{"blocked_pattern", request{Body: offerAfter("k4n4ry-blocked", declared)}},
		{"missing_scope", offering("get_scoped")},
		{"semantic_rejected", offering("judge_rejects")},
		{"semantic_error", offering("judge_fails")},
		{"semantic_error", offering("judge_rambles")},
		{"semantic_error", offering("judge_redirects")},
		{"semantic_error", offering("judge_hangs_up")},
		{"invalid_arguments", calling("get_typed", "{}")},
		{"recipient_not_allowed", calling("get_mail", `{"to":"a@other.example"}`)},
		{"condition_failed", calling("get_never", "{}")},
		{"budget_exceeded", calling("get_once", "{}")},
		{"approval_required", calling("get_approved", "{}")},
		{"missing_idempotency_key", calling("get_keyed", "{}")},
		{"allow", calling("get_keyed", `{"key":"k"}`)},
		{"replay", calling("get_keyed", `{"key":"k"}`)},
		{"key_reused", calling("get_keyed", `{"key":"k","more":1}`)},
		{"no_pack", request{Path: "/other", Body: offerAfter(prompt, declared)}},
		{"malformed_body", request{Body: `{"input":k4n4ry-prompt}`}},
		{"malformed_body", request{Body: `{"input":"k4n4ry-prompt`}},
		{"malformed_body", request{Body: offerAfter("k4n4ry\xff k4n4ry\\q", declared)}},
		{"malformed_body", request{Body: offer(declared) + prompt}},
		{"malformed_body", with(offering(declared), "Content-Encoding", "gzip")},
		{"ambiguous_body", request{Body: `{"tools":"` + prompt + `","tools":[]}`}},
		{"ambiguous_body", with(request{Body: "tools=k4n4ry-form"}, "Content-Type", "application/x-www-form-urlencoded")},
		{"unsupported_body", request{Body: prompt}},
		{"unsupported_body", request{Path: "/tools/get_weather", Body: "{}"}},
		{"too_large", request{Body: nestedIn(300, `{"k4n4ry-prompt":`, "0", "}")}},
	}
}

// wholeHistory needs [harness.Serve.WithAdmin].
func wholeHistory(t *testing.T, gate *harness.Toolgate) string {
	t.Helper()
	return harness.Command{
		Args: []string{harness.Binary(t), "history", "--json", "--admin", gate.Address("admin")},
		Env:  []string{"TOOLGATE_ADMIN_TOKEN=" + harness.ApproverToken},
	}.Run(t, 0)
}

func TestACanaryIsNeverRepeated(t *testing.T) {
	t.Parallel()
	var spans collector
	traces := httptest.NewServer(&spans)
	peer := httptest.NewServer(http.HandlerFunc(echoingPeer))
	issuer := harness.NewIssuer(t)
	t.Cleanup(traces.Close)
	t.Cleanup(peer.Close)
	dir := harness.WriteFiles(t, map[string]string{"pack.yaml": fmt.Sprintf(canaryPack, peer.URL), "keys.json": issuer.JWKS})
	recording := filepath.Join(t.TempDir(), "traffic.jsonl")
	gate := harness.StartGate(t, harness.Serve{
		Pack: filepath.Join(dir, "pack.yaml"), Flags: []string{"--http", "127.0.0.1:0", "--record", recording},
		Env: []string{"JUDGE_KEY=k4n4ry-judge", "HOOK_KEY=k4n4ry-hook", "OTEL_EXPORTER_OTLP_ENDPOINT=" + traces.URL},
	}.WithAdmin(), http.HandlerFunc(chattyModel))
	direct := harness.Client{Address: gate.Toolgate.Address("http")}

	claims := harness.Claims{"sub": "ann", "note": "k4n4ry-claim"}
	valid := issuer.Token(t, claims)
	forged := harness.NewIssuer(t).Token(t, claims)
	expired := issuer.Token(t, harness.Claims{"sub": "ann", "note": "k4n4ry-claim", "exp": 1})
	secrets := strings.Split(strings.Join([]string{canary, valid, forged, expired}, "."), ".")
	wantNoSecret := func(place, text string) {
		t.Helper()
		for _, secret := range secrets {
			if at := strings.Index(strings.ToLower(text), strings.ToLower(secret)); at >= 0 {
				t.Errorf("%s holds a secret: %.400s", place, text[max(0, at-200):])
			}
		}
	}

	var sent []request
	send := func(c canaryCase, token string) {
		t.Helper()
		header := http.Header{"Authorization": {"Bearer " + token}, "X-Api-Key": {"k4n4ry-vendor"}, "Cookie": {"s=k4n4ry-cookie"}}
		for name, values := range c.Header {
			header[name] = values
		}
		c.Header = header
		c.Path = cmp.Or(c.Path, "/v1/messages") + "?key=k4n4ry-query"
		response := gate.Proxy.Send(t, c.request)
		wantAnswer(t, response, c.code)
		wantNoSecret("the answer with "+c.code, fmt.Sprint(response))
		sent = append(sent, c.request)
	}
	for _, c := range canaryCases() {
		send(c, valid)
	}
	send(canaryCase{"allow", plainOffer(declared)}, "sk-k4n4ry-vendor")
	send(canaryCase{"unauthenticated", plainOffer("get_scoped")}, "sk-k4n4ry-vendor")
	for _, token := range []string{forged, expired, valid + canary} {
		send(canaryCase{"unauthenticated", plainOffer(declared)}, token)
	}
	for _, r := range sent {
		for _, path := range []string{"/authz" + r.Path, "/v1/calls?key=k4n4ry-query"} {
			r.Path = path
			wantNoSecret("the answer at "+path, fmt.Sprint(direct.Send(t, r)))
		}
	}

	for tool, code := range map[string]string{"get_any": "allow", "get_keyed": "allow", "get_root": "denied_tool", "get_approved": "approval_required"} {
		body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":{"key":"argument-of-%[1]s"}}}`, tool)
		send(canaryCase{code, request{Path: "/mcp", Body: body}}, valid)
	}
	history := wholeHistory(t, gate.Toolgate)
	if strings.Count(history, "argument-of-") != 1 || !strings.Contains(history, "argument-of-get_approved") {
		t.Errorf("the history must have arguments only where a person was asked: %s", history)
	}

	metrics := direct.Send(t, request{Method: http.MethodGet, Path: "/metrics"}).Body
	gate.Toolgate.Stop() // flushes the logs and the spans, and gives the webhook up
	spans.mu.Lock()
	defer spans.mu.Unlock()
	for place, text := range map[string]string{
		"the decision log": gate.Toolgate.Stdout(), "the metrics": metrics, "the history": history,
		"the traces": fmt.Sprint(spans.spans), "the recording": harness.ReadFile(t, recording),
	} {
		for _, c := range canaryCases() {
			if !strings.Contains(text, c.code) {
				t.Errorf("%s has no %s", place, c.code)
			}
		}
		wantNoSecret(place, text)
	}
	harness.WantMentions(t, gate.Toolgate.Stderr(), "the approval webhook")
	wantNoSecret("the error log", gate.Toolgate.Stderr())
}
