package e2e_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// proposalPack lets any tool be offered, and only the declared one be called.
const proposalPack = `
pack: {name: weather, version: "1.0.0"}
routes:
  - {path: /open, api: none}
policy:
  tool-validation: {declared_tools: [get_weather], enforce_at: proposal}
`

// heldArgument is in the arguments of every call that these tests' model makes.
const heldArgument = "held-argument"

var (
	staticStreamed = []harness.Edit{harness.Set("response_body_mode", "STREAMED"), harness.Set("allow_mode_override", "false")}
	// authzFirst is the order that Envoy Gateway gives the filters.
	authzFirst = harness.Edit{
		Pattern: `(?s)(- name: envoy.filters.http.ext_proc\n.*?)(- name: envoy.filters.http.ext_authz\n.*?)(- name: envoy.filters.http.router\n)`,
		With:    "${2}${1}${3}",
	}
)

func proposalGate(t testing.TB, upstream http.HandlerFunc, edits ...harness.Edit) *harness.Gate {
	t.Helper()
	return harness.StartGate(t, harness.Serve{Pack: harness.WritePack(t, proposalPack)}, upstream, edits...)
}

// askFor has the upstream call a tool, which it finds with askedTool.
func askFor(tool string) request {
	return request{Body: offer(tool), Header: http.Header{"X-Tool": {tool}}}
}

func askedTool(r *http.Request) string { return r.Header.Get("X-Tool") }

func wholeCall(tool string) string {
	return fmt.Sprintf(`{"object":"chat.completion","choices":[{"index":0,"finish_reason":"tool_calls","message":{"role":"assistant",`+
		`"tool_calls":[{"id":"c","type":"function","function":{"name":%q,"arguments":"{\"q\":\"%s\"}"}}]}}]}`, tool, heldArgument)
}

func answerWhole(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Request-Id", "from-upstream")
	_, _ = io.WriteString(w, wholeCall(askedTool(r)))
}

func wantBody(t *testing.T, response harness.Response, status int, body string) {
	t.Helper()
	if response.Status != status || response.Body != body {
		t.Errorf("want %d and %d bytes: %.300q\ngot %d and %d bytes: %.300q", status, len(body), body, response.Status, len(response.Body), response.Body)
	}
}

func wantNoLeak(t *testing.T, body string) {
	t.Helper()
	if strings.Contains(body, heldArgument) {
		t.Errorf("the call reached the client: %s", body)
	}
}

func wantRefused(t *testing.T, response harness.Response, status int, code string, mentions ...string) {
	t.Helper()
	verdict := fmt.Sprint(response.Header.Values("X-Toolgate-Verdict"), response.Header.Values("X-Toolgate-Code"))
	if response.Status != status || verdict != "[block] ["+code+"]" || response.Header.Get("Content-Type") != "application/json" {
		t.Errorf("want a block with %d %s, got %+v", status, code, response)
	}
	harness.WantMentions(t, response.Body, append(mentions, decisionID(response))...)
	wantNoLeak(t, response.Body)
}

func judgesWhole(t *testing.T, gate *harness.Gate) {
	t.Helper()
	wantBody(t, gate.Proxy.Send(t, askFor(declared)), http.StatusOK, wholeCall(declared))
	wantRefused(t, gate.Proxy.Send(t, askFor(undeclared)), http.StatusForbidden, "undeclared_tool", undeclared)
}

func TestRefusedResponseSaysBlock(t *testing.T) {
	t.Parallel()
	harness.InEachMode(t, func(t *testing.T, edits ...harness.Edit) {
		for _, edits := range [][]harness.Edit{edits, append(edits, authzFirst)} {
			gate := proposalGate(t, answerWhole, edits...)
			judgesWhole(t, gate)
			harness.WantMentions(t, gate.Proxy.Send(t, askFor(undeclared)).Header.Get("Request-Id"), "from-upstream")
		}
	})
}

func TestUnusualResponsesAreJudged(t *testing.T) {
	t.Parallel()
	padding := strings.Repeat(" ", 5<<20) // past the defaults of Envoy and gRPC
	forms := map[string]struct {
		status   int
		encoding string
		body     func(tool string) string
	}{
		"created":    {http.StatusCreated, "", wholeCall},
		"large":      {http.StatusOK, "", func(tool string) string { return padding + wholeCall(tool) }},
		"compressed": {http.StatusOK, "gzip", func(tool string) string { return gzipText(wholeCall(tool)) }},
	}
	harness.InEachMode(t, func(t *testing.T, edits ...harness.Edit) {
		gate := proposalGate(t, func(w http.ResponseWriter, r *http.Request) {
			form := forms[r.URL.RawQuery]
			w.Header().Set("Content-Type", "application/json")
			if form.encoding != "" {
				w.Header().Set("Content-Encoding", form.encoding)
			}
			w.WriteHeader(form.status)
			_, _ = io.WriteString(w, form.body(askedTool(r)))
		}, edits...)
		for name, form := range forms {
			t.Run(name, func(t *testing.T) {
				send := func(tool string) harness.Response {
					sent := askFor(tool)
					sent.Path = "/v1/chat/completions?" + name
					sent.Header.Set("Accept-Encoding", "gzip")
					response := gate.Proxy.Send(t, sent)
					harness.WantMentions(t, gate.Upstream.Take()[0].Header.Get("Accept-Encoding"), "identity")
					return response
				}
				wantBody(t, send(declared), form.status, form.body(declared))
				refused := send(undeclared)
				wantRefused(t, refused, http.StatusForbidden, "undeclared_tool")
				if encoding := refused.Header.Get("Content-Encoding"); encoding != "" {
					t.Errorf("the refusal claims to be %s", encoding)
				}
			})
		}
	})
}

func gzipText(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return packed.String()
}

func TestAnotherProcessJudgesTheResponse(t *testing.T) {
	t.Parallel()
	second := harness.StartToolgate(t, harness.Serve{Pack: harness.WritePack(t, proposalPack)})
	gate := proposalGate(t, answerWhole, harness.ResponsesTo(t, second.GRPC))
	judgesWhole(t, gate)
	id := decisionID(gate.Proxy.Send(t, askFor(undeclared)))
	if request, response := gate.Toolgate.Decision(id), second.Decision(id); request.Verdict != "allow" || response.Verdict != "block" {
		t.Errorf("the first logged %+v, and the second %+v", request, response)
	}
}
