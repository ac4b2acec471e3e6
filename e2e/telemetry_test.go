package e2e_test

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	tracev1 "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"toolgate.example/toolgate/e2e/harness"
)

const watchedPack = `
pack: {name: watched, version: "1"}
policy:
  tool-validation:
    declared_tools: [get_weather, trial]
    denied_tools: [{name: trial, mode: shadow}]
  argument-validation: {}
`

func offerOf(tool string) harness.Request {
	return harness.Request{Body: `{"messages":[{"content":"a private prompt"}],"tools":[{"name":"` + tool + `"}]}`}
}

func proposing(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, `{"content":[{"type":"tool_use","name":"get_weather","input":{"city":"a private place"}}]}`)
}

func TestMetricsCountKnownTraffic(t *testing.T) {
	pack := harness.WritePack(t, watchedPack)
	gate := harness.StartGate(t, harness.Serve{Pack: pack, Flags: []string{"--http", "127.0.0.1:0"}}, http.HandlerFunc(proposing))
	scrape := func() string {
		return harness.Client{Address: gate.Toolgate.Address("http")}.Send(t, harness.Request{Method: http.MethodGet, Path: "/metrics"}).Body
	}
	for _, tool := range []string{"get_weather", "get_weather", "trial", "a_private_name"} {
		gate.Proxy.Send(t, offerOf(tool))
	}
	metrics := scrape()
	harness.WantMentions(t, metrics,
		`toolgate_decisions_total{code="",pack="watched@1",shadow="false",stage="offer",verdict="allow"} 2`+"\n",
		`toolgate_decisions_total{code="denied_tool",pack="watched@1",shadow="true",stage="offer",verdict="allow"} 1`+"\n",
		`toolgate_decisions_total{code="undeclared_tool",pack="watched@1",shadow="false",stage="offer",verdict="block"} 1`+"\n",
		`toolgate_decisions_total{code="",pack="watched@1",shadow="false",stage="proposal",verdict="allow"} 3`+"\n",
		`toolgate_check_duration_seconds_count{stage="offer"} 4`+"\n", "toolgate_reload_failures_total 0\n", "toolgate_in_flight_bytes 0\n")
	if strings.Contains(metrics, "private") {
		t.Error("a label holds a client's text")
	}

	harness.Replace(t, pack, "policy: [")
	harness.Eventually(t, "the metric that only a broken file has", func() bool {
		metrics = scrape()
		return strings.Contains(metrics, "toolgate_pack_file_broken{")
	})
	for _, file := range []string{"deploy/monitoring/dashboard.json", "deploy/monitoring/alerts.yaml", "docs/monitoring.md"} {
		names := regexp.MustCompile(`\b(toolgate|process)_\w+`).FindAllString(harness.ReadFile(t, harness.Path(file)), -1)
		if len(names) == 0 {
			t.Errorf("%s names no metric", file)
		}
		for _, name := range names {
			if !regexp.MustCompile(`(?m)^(# TYPE )?` + name + `[ {]`).MatchString(metrics) {
				t.Errorf("%s names %s, which is not served", file, name)
			}
		}
	}
}

// A collector takes OTLP over HTTP.
type collector struct {
	mu    sync.Mutex
	spans []*tracev1.Span
}

func (c *collector) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	var traces tracev1.TracesData
	if body, err := io.ReadAll(r.Body); err != nil || proto.Unmarshal(body, &traces) != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range traces.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			c.spans = append(c.spans, scope.GetSpans()...)
		}
	}
}

func (c *collector) await(t *testing.T, what string, is func(*tracev1.Span) bool) (span *tracev1.Span) {
	t.Helper()
	harness.Eventually(t, what, func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		if at := slices.IndexFunc(c.spans, is); at >= 0 {
			span = c.spans[at]
		}
		return span != nil
	})
	return span
}

func TestASpanHasEnvoysAsItsParent(t *testing.T) {
	var spans collector
	server := httptest.NewServer(&spans)
	t.Cleanup(server.Close)
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	gate := harness.StartGate(t,
		harness.Serve{Pack: harness.WritePack(t, watchedPack), Env: []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + server.URL, "OTEL_BSP_SCHEDULE_DELAY=20"}},
		http.HandlerFunc(proposing),
		harness.Before("use_remote_address", `tracing: {provider: {name: otel, typed_config: {`+
			`"@type": type.googleapis.com/envoy.config.trace.v3.OpenTelemetryConfig, service_name: envoy, `+
			`http_service: {http_uri: {uri: "`+server.URL+`/v1/traces", cluster: collector, timeout: 5s}}}}}`),
		harness.Edit{Pattern: `(?m)^  clusters:\n`, With: "  clusters:\n    - {name: collector, load_assignment: {cluster_name: collector, " +
			"endpoints: [{lb_endpoints: [{endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: " + port + "}}}}]}]}}\n"},
		harness.Edit{Pattern: `(?m)^static_resources:`, With: "layered_runtime: {layers: [{name: test, static_layer: {tracing.opentelemetry.min_flush_spans: 1}}]}\nstatic_resources:"})
	response, _ := gate.Allows(t, offerOf("get_weather"))

	for _, name := range []string{"toolgate offer", "toolgate proposal"} {
		ours := spans.await(t, name, func(span *tracev1.Span) bool { return span.GetName() == name })
		parent := spans.await(t, "the parent of "+name, func(span *tracev1.Span) bool { return bytes.Equal(span.GetSpanId(), ours.GetParentSpanId()) })
		if !bytes.Equal(parent.GetTraceId(), ours.GetTraceId()) || !strings.Contains(parent.GetName(), "Authorization.Check") {
			t.Errorf("the parent of %s is %v", name, parent)
		}
		harness.WantMentions(t, ours.String(), response.Header.Get("X-Toolgate-Decision-Id"), "get_weather")
		if strings.Contains(ours.String(), "private") {
			t.Errorf("the span holds a prompt or an argument: %v", ours)
		}
	}
}
