package e2e_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/e2e/harness"
)

const replayPack = `
identity: {anonymous_state: true}
policy:
  idempotency: {tools: {export: {key: key}}}
`

// exporter speaks 2026-07-28, but leaves resultType out for a client that does not.
func exporter(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := gjson.ParseBytes(body)
	result := `"ttlMs":0,"cacheScope":"private",`
	switch request.Get("method").Str {
	case "server/discover":
		result += `"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}`
	case "tools/list":
		result += `"tools":[{"name":"export","inputSchema":{"type":"object"},"outputSchema":{"type":"object"}}]`
	case "tools/call":
		result = fmt.Sprintf(`"content":[],"structuredContent":{"rows":%q}`, strings.Repeat("x", int(request.Get("params.arguments.size").Int())))
	}
	if r.Header.Get("Mcp-Method") != "" {
		result += `,"resultType":"complete"`
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{%s}}`, request.Get("id").Raw, result)
}

// This client holds a result to the tool's outputSchema, and to its own revision.
func TestThePythonClientTakesEveryReplay(t *testing.T) {
	t.Parallel()
	python := harness.Python(t)
	gate := harness.StartGate(t, harness.Serve{Pack: harness.WritePack(t, replayPack)}, http.HandlerFunc(exporter))
	url := gate.Proxy.URL() + "/mcp"
	var calls []string
	for _, size := range []int{1, 2 << 20} {
		call := fmt.Sprintf(`"name":"export","arguments":{"key":"k%d","size":%[1]d}`, size)
		calls = append(calls, `{"token":"none",`+call+`}`)
		first, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{`+call+`}}`))
		if err != nil {
			t.Fatal(err)
		}
		response, err := http.DefaultClient.Do(first)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
	}
	runs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") }))
	defer runs.Close()
	var outcomes []json.RawMessage
	args := []string{python, harness.Path("e2e", "python", "mcp_calls.py"), url, runs.URL, "[" + strings.Join(calls, ",") + "]"}
	decode(t, command{Args: args}.Run(t, 0), &outcomes)
	harness.WantMentions(t, string(outcomes[0]), "2026-07-28", `"rows": "x"`)
	harness.WantMentions(t, string(outcomes[1]), "did happen", `"replay"`)
}
