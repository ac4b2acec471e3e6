package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
	"toolgate.example/toolgate/internal/testutil/secrettest"
)

// foundPack has every policy that could quote a value. Its blanks are redaction's settings, and the peer's URL.
const foundPack = `
identity: {anonymous_state: true}
routes: [{path: "/tools/{tool}", api: rest}]
policy:
  tool-validation:
    declared_tools: ["get_*", "judge_*"]
    schemas: {get_typed: {type: object, additionalProperties: false}}
    semantic_validation: {enabled: true, timeout_ms: 50000, endpoint: "%[2]s/judge"}
  redaction: {detect: [secrets, email], %[1]s}
  argument-validation: {}
  shell-commands:
    tools: {get_shell: {command: command}}
    default: block
    allow: [ls]
  tool-access:
    tools:
      get_mail: {recipients: {fields: [to], domains: [example.org]}}
      get_page: {urls: {fields: [url], hosts: [example.org]}}
      get_file: {paths: {fields: [path], under: [/srv]}, action: ask}
  approval:
    tools: {"get_approved*": {}}
    webhook: {endpoint: "%[2]s/hook"}
  idempotency: {tools: {get_keyed: {key: key}}}
`

// foundRequests have KEY, MAIL or PASS wherever a client can put text.
func foundRequests() []request {
	calling := func(tool, arguments string) request {
		return request{Path: "/mcp", Body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + `}}`}
	}
	proposing := func(tool, arguments string) request {
		answer := `{"content":[{"type":"tool_use","id":"a","name":"` + tool + `","input":` + arguments + `}]}`
		return request{Path: "/v1/messages", Body: offer("get_any"), Header: http.Header{"X-Answer": {answer}}}
	}
	requests := []request{
		{Path: "/v1/messages", Body: offerAfter("my key is KEY", "get_any")},
		{Path: "/v1/messages", Body: offer("KEY")},
		{Path: "/v1/messages", Body: `{"messages":[{"KEY":"KEY"}],"tools":[{"name":"get_any","input_schema":{"default":"KEY"}}]}`},
		{Path: "/v1/messages", Body: `{"messages":[{"KEY":1,"KEY":2}]}`},
		{Path: "/v1/KEY/messages", Body: offer("get_any"), Header: http.Header{"X-Request-Id": {"KEY"}}},
		{Path: "/tools/KEY", Body: "{}"},
		{Path: "/mcp", Body: `{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"file:///KEY"}}`},
	}
	for _, call := range [][2]string{
		{"get_any", `{"a":"KEY","KEY":{"b":"{\"c\":\"KEY\"}"},"password":"PASS"}`},
		{"KEY", "{}"},
		{"get_typed", `{"KEY":1}`},
		{"get_typed", `{"PASS":1,"note":"db_password = 'PASS'"}`},
		{"get_shell", `{"command":"KEY --help"}`},
		{"get_shell", `{"command":"export DB_PASSWORD=PASS; $DB_PASSWORD"}`},
		{"get_mail", `{"to":"MAIL"}`},
		{"get_page", `{"url":"https://ann:PASS@other.test/KEY"}`},
		{"get_file", `{"path":"/etc/KEY"}`},
		{"get_approved", `{"a":"KEY"}`},
		{"get_approved.KEY", "{}"},
		{"get_approved", "{}"},
		{"get_keyed", `{"key":"KEY","a":"MAIL"}`},
		{"get_keyed", `{"key":"plain"}`},
		{"judge_rejects", `{"a":"KEY"}`},
	} {
		requests = append(requests, calling(call[0], call[1]), proposing(call[0], call[1]))
	}
	return requests
}

func TestAFoundValueIsNeverRepeated(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]string{
		"enforce": "where_no_edit: block",
		"report":  `where_no_edit: report, tools: {"*": {may_carry: [secrets, email]}}`,
		"shadow":  "mode: shadow",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			t.Run("ext_authz", func(t *testing.T) { wantNoFoundValue(t, settings, false) })
			t.Run("proxy", func(t *testing.T) { wantNoFoundValue(t, settings, true) })
		})
	}
}

func wantNoFoundValue(t *testing.T, settings string, throughProxy bool) {
	key := secrettest.AWS(4).Value
	const mail, password = "k4n4ry@other.test", "Zq8k4n4ryW3x7Lp2"
	plant := strings.NewReplacer("KEY", key, "MAIL", mail, ":PASS", ":"+password, "=PASS", "="+password, `"PASS`, `"`+password, "'PASS", "'"+password).Replace
	wantNone := func(place, text string) {
		t.Helper()
		for _, value := range []string{strings.ToLower(key), canary} {
			if at := strings.Index(strings.ToLower(text), value); at >= 0 {
				t.Errorf("%s holds a value: %.400q", place, text[max(0, at-250):])
			}
		}
	}

	var spans collector
	var hooks sync.Map
	traces := httptest.NewServer(&spans)
	t.Cleanup(traces.Close)
	peer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/hook" {
			echoingPeer(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		hooks.Store(string(body), true)
	}))
	t.Cleanup(peer.Close)
	answer := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if proposal := r.Header.Get("X-Answer"); proposal != "" {
			_, _ = io.WriteString(w, proposal) //nolint:gosec // echoing is what this server is for
			return
		}
		_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"`+key+`"}]}}`)
	})
	upstream := httptest.NewServer(answer)
	t.Cleanup(upstream.Close)

	dir := t.TempDir()
	pack := harness.WritePack(t, fmt.Sprintf(foundPack, settings, peer.URL))
	recording := filepath.Join(dir, "traffic.jsonl")
	store := filepath.Join(dir, "store.db")
	gate := harness.StartGate(t, harness.Serve{
		Pack: pack, Env: []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + traces.URL},
		Flags: []string{
			"--http", "127.0.0.1:0", "--record", recording, "--store", store,
			"--listen", "127.0.0.1:0", "--upstream", upstream.URL,
		},
	}.WithAdmin(), answer)
	client := gate.Proxy.Client
	if throughProxy {
		client = listenerOf(gate.Toolgate.Process, "proxy")
	}
	for _, r := range foundRequests() {
		r.Path = plant(r.Path)
		r.Body = plant(r.Body)
		for _, values := range r.Header {
			values[0] = plant(values[0])
		}
		response := client.Send(t, r)
		response.Header.Del("X-Request-Id")
		wantNone("the headers for "+r.Path, fmt.Sprint(response.Header))
		if strings.Contains(response.Body, "decision") {
			wantNone("a denial", response.Body)
		}
	}

	wantNone("the metrics", harness.Client{Address: gate.Toolgate.Address("http")}.Send(t, request{Method: http.MethodGet, Path: "/metrics"}).Body)
	harness.Eventually(t, "a webhook", func() (came bool) {
		for range hooks.Range {
			came = true
		}
		return came
	})
	approver := gate.Toolgate.Approver()
	for _, approval := range approver.List(t, "pending") {
		approver.Answer(t, approval, "approve")
	}
	history := wholeHistory(t, gate.Toolgate)
	wantNone("the history", history)
	harness.WantMentions(t, history, `"arguments":`, "[redacted:")
	gate.Toolgate.Stop()
	for body := range hooks.Range {
		wantNone("a webhook", fmt.Sprint(body))
	}
	spans.mu.Lock()
	defer spans.mu.Unlock()
	wantNone("the traces", fmt.Sprint(spans.spans))
	wantNone("the decision log", gate.Toolgate.Stdout())
	wantNone("the error log", gate.Toolgate.Stderr())
	wantNone("the store", harness.ReadFile(t, store))
	wantNone("the recording", harness.ReadFile(t, recording))
	harness.WantMentions(t, harness.ReadFile(t, recording), "[redacted:", `"rests_on":"values"`)

	report, err := exec.CommandContext(t.Context(), harness.Binary(t), "replay", "--pack", pack, recording).Output() //nolint:gosec // The test's own command.
	if err != nil || !strings.HasPrefix(string(report), "0 of") {
		t.Errorf("the same pack decides otherwise (%v): %s", err, report)
	}
}
