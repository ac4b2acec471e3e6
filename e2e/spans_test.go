package e2e_test

import (
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	tracev1 "go.opentelemetry.io/proto/otlp/trace/v1"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	tracedPack = `
pack: {name: traced}
routes:
  - {path: "/tools/{tool}", api: rest}
policy:
  tool-validation: {declared_tools: [get_weather]}
  result-validation:
    schemas: {get_weather: {type: object}}
  resource-validation: {declared_resources: ["file:///docs/*"]}
`
	tracedResult = `{"jsonrpc":"2.0","id":"r1","result":{"content":[],"structuredContent":{"sky":"private"}}}`

	messageTrace  = "11111111111111111111111111111111"
	httpTrace     = "22222222222222222222222222222222"
	messageParent = "aaaaaaaaaaaaaaaa"
	httpParent    = "bbbbbbbbbbbbbbbb"
	tracedMeta    = `"_meta":{"traceparent":"00-` + messageTrace + `-` + messageParent + `-01","tracestate":"agent=1","baggage":"user=private"}`
)

func startCollector(t *testing.T) (spans *collector, env []string) {
	t.Helper()
	spans = &collector{}
	server := httptest.NewServer(spans)
	t.Cleanup(server.Close)
	return spans, []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + server.URL, "OTEL_BSP_SCHEDULE_DELAY=10"}
}

func tracedMessage(id, method, params string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"method":"` + method + `","params":{` + params + `}}`
}

// want finds a span by its name and JSON-RPC id, and checks that its description has each mention.
func (c *collector) want(t *testing.T, name, id string, mentions ...string) string {
	t.Helper()
	found := c.await(t, name+" "+id, func(span *tracev1.Span) bool {
		hasID := id == "" || strings.Contains(describeSpan(span), " jsonrpc.request.id="+id+" ")
		return span.GetName() == name && hasID
	})
	description := describeSpan(found)
	for _, mention := range mentions {
		harness.WantMentions(t, description, " "+mention+" ")
	}
	if strings.Contains(found.String(), "private") || len(description) > 2048 {
		t.Errorf("the span is too large, or holds an argument, a result or a secret: %.4000s", description)
	}
	return description
}

func describeSpan(span *tracev1.Span) string {
	words := []string{
		"", span.GetKind().String(), span.GetStatus().GetCode().String(), "state=" + span.GetTraceState(),
		fmt.Sprintf("parent=%x/%x links=%d", span.GetTraceId(), span.GetParentSpanId(), len(span.GetLinks())),
	}
	for _, link := range span.GetLinks() {
		words = append(words, "link="+hex.EncodeToString(link.GetSpanId()))
	}
	for _, attribute := range span.GetAttributes() {
		words = append(words, attribute.GetKey()+"="+attribute.GetValue().GetStringValue())
	}
	return strings.Join(words, " ") + " "
}

// wantMCPSpans is what holds on every way in. It returns the description of the first call's span.
func wantMCPSpans(t *testing.T, spans *collector, send func(message string)) string {
	t.Helper()
	joined := "parent=" + messageTrace + "/" + messageParent
	send(tracedMessage(`"r1"`, "tools/call", `"name":"get_weather","arguments":{"city":"private"},`+tracedMeta))
	call := spans.want(t, "tools/call get_weather", "r1", joined, "state=agent=1", "SPAN_KIND_SERVER", "STATUS_CODE_UNSET",
		"mcp.method.name=tools/call", "gen_ai.operation.name=execute_tool", "gen_ai.tool.name=get_weather",
		"toolgate.stage=call", "toolgate.verdict=allow")

	send(tracedMessage("2", "tools/call", `"name":"run_shell",`+tracedMeta))
	spans.want(t, "tools/call run_shell", "2", joined, "STATUS_CODE_ERROR", "error.type=tool_error", "toolgate.code=undeclared_tool")

	send(tracedMessage("3", "resources/read", `"uri":"https://me:private@a.test/private?private",`+tracedMeta))
	read := spans.want(t, "resources/read", "3", joined, "STATUS_CODE_ERROR", "toolgate.code=undeclared_resource")
	if !strings.Contains(read, "a.test") || strings.Contains(read, "gen_ai.") {
		t.Errorf("a read's span is %s", read)
	}
	return call
}

func TestSpansFollowTheConventionsOverHTTP(t *testing.T) {
	t.Parallel()
	harness.OnEachWay(t, func(t *testing.T, way harness.Way) {
		spans, env := startCollector(t)
		gate := way.Start(t, harness.Serve{Pack: harness.WritePack(t, tracedPack), Env: env}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, tracedResult)
		}))
		header := http.Header{
			"Traceparent": {"00-" + httpTrace + "-" + httpParent + "-01"}, "Tracestate": {"edge=1"},
			"Mcp-Session-Id": {"s1"}, "Mcp-Protocol-Version": {"2025-11-25"}, "Authorization": {"Bearer private"},
		}
		send := func(message string) { gate.Proxy.Send(t, request{Path: "/mcp", Header: header, Body: message}) }
		harness.WantMentions(t, wantMCPSpans(t, spans, send),
			"link="+httpParent, "mcp.session.id=s1", "mcp.protocol.version=2025-11-25", "network.transport=tcp")
		spans.want(t, "toolgate result", "r1", "parent="+messageTrace+"/"+messageParent, "state=agent=1", "gen_ai.tool.name=get_weather")
		spans.want(t, "resources/read", "3", "error.type=-32600", "rpc.response.status_code=-32600")

		overHTTP := "parent=" + httpTrace + "/" + httpParent + " links=0"
		huge := strings.Repeat("a", 100_000)
		for i, meta := range []string{`{}`, `7`, `{"traceparent":"private"}`, `{"traceparent":["00"]}`, `{"traceparent":"` + huge + `"}`} {
			send(tracedMessage(fmt.Sprint(10+i), "tools/call", `"name":"get_weather","_meta":`+meta))
			spans.want(t, "tools/call get_weather", fmt.Sprint(10+i), overHTTP, "state=edge=1", "toolgate.verdict=allow")
		}
		send(tracedMessage(`"`+huge+`"`, "prompts/get", `"name":"greet",`+strings.Replace(tracedMeta, "agent=1", "agent="+huge, 1)))
		spans.want(t, "prompts/get greet", "", "parent="+messageTrace+"/"+messageParent, "state=", "gen_ai.prompt.name=greet")

		send("[" + tracedMessage("20", "ping", "") + "," + tracedMessage("21", "tools/list", tracedMeta) + "]")
		spans.want(t, "ping", "20", overHTTP)
		spans.want(t, "tools/list", "21", "parent="+messageTrace+"/"+messageParent)

		gate.Proxy.Send(t, request{Path: "/tools/run_shell", Header: header, Body: `{"command":"private"}`})
		spans.want(t, "execute_tool run_shell", "", overHTTP, "SPAN_KIND_INTERNAL", "STATUS_CODE_ERROR",
			"gen_ai.operation.name=execute_tool", "gen_ai.tool.name=run_shell", "error.type=undeclared_tool")

		header.Set("Mcp-Session-Id", "s\xff")
		send(tracedMessage("30", "ping", ""))
		spans.want(t, "ping", "30")
	})
}

func TestSpansFollowTheConventionsOverStdio(t *testing.T) {
	spans, env := startCollector(t)
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	session := startStdioSession(t, harness.WritePack(t, tracedPack))
	call := wantMCPSpans(t, spans, func(message string) { session.exchange(message, tracedResult) })
	harness.WantMentions(t, call, "network.transport=pipe", "links=0")
	spans.want(t, "toolgate result", "r1", "parent="+messageTrace+"/"+messageParent)
}

func TestSpansFollowTheConventionsOverForwardAuth(t *testing.T) {
	t.Parallel()
	spans, env := startCollector(t)
	pack := strings.Replace(tracedPack, "  result-validation:\n    schemas: {get_weather: {type: object}}\n", "", 1)
	toolgate := harness.StartToolgate(t, harness.Serve{Pack: harness.WritePack(t, pack), Env: env, Flags: []string{"--http", "127.0.0.1:0"}})
	client := harness.Client{Address: toolgate.Address("http")}
	joined := "parent=" + messageTrace + "/" + messageParent
	client.Send(t, request{Path: "/authz/mcp", Body: tracedMessage("1", "tools/call", `"name":"run_shell",`+tracedMeta)})
	spans.want(t, "tools/call run_shell", "1", joined, "error.type=-32600")
}

func TestASpanHoldsNothingThatRedactionFinds(t *testing.T) {
	t.Parallel()
	spans, env := startCollector(t)
	pack := harness.WritePack(t, tracedPack+"  redaction: {patterns: {ticket: 'private-\\d+'}}\n")
	gate := harness.BuiltInProxy.Start(t, harness.Serve{Pack: pack, Env: env}, nil)
	params := `"uri":"file:///docs/private-1",` + strings.Replace(tracedMeta, "agent=1", "agent=private-2", 1)
	gate.Proxy.Send(t, request{Path: "/mcp", Body: tracedMessage(`"private-3"`, "resources/read", params)})
	spans.want(t, "resources/read", "", "parent="+messageTrace+"/"+messageParent)
}
