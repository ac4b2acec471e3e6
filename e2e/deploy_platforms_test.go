package e2e_test

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"text/template"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/resource"

	"toolgate.example/toolgate/e2e/harness"
)

// startEnvoyWith runs a whole configuration in place of the shipped one.
func startEnvoyWith(t *testing.T, config string, edits ...harness.Edit) *harness.Proxy {
	t.Helper()
	const replaced = "127.0.0.1:0"
	whole := harness.Edit{Pattern: `(?s)\A.*\z`, With: strings.ReplaceAll(config, "$", "$$")}
	return harness.StartEnvoy(t, replaced, replaced, append([]harness.Edit{whole}, edits...)...)
}

// platform stands in for a control plane: its template turns manifests into Envoy's configuration.
type platform struct {
	template, file string
	edits          []harness.Edit // to the manifests
	generated      []harness.Edit // to Envoy's configuration
}

var platforms = map[string]platform{
	"Istio sidecar":                 {template: "istio", file: harness.Path("deploy", "istio", "tool-server.yaml")},
	"Istio egress":                  {template: "istio", file: harness.Path("deploy", "istio", "egress-gateway.yaml")},
	"Envoy Gateway":                 {template: "envoy-gateway", file: gatewayPolicies},
	"Envoy Gateway, ext_proc alone": {template: "envoy-gateway", file: gatewayExtProc},
}

func (p platform) start(t *testing.T, pack string, handler http.HandlerFunc) *harness.Gate {
	t.Helper()
	harness.Program(t, "envoy")
	toolgate := harness.StartToolgate(t, harness.Serve{Pack: harness.WritePack(t, pack)})
	upstream := harness.StartUpstream(t, handler)
	return &harness.Gate{Toolgate: toolgate, Upstream: upstream, Proxy: p.proxy(t, toolgate, upstream)}
}

func (p platform) proxy(t *testing.T, toolgate *harness.Toolgate, upstream *harness.Upstream) *harness.Proxy {
	t.Helper()
	all := parseManifests(t, harness.Edited(t, p.file, p.edits...))
	generate := template.Must(template.New(p.template).Funcs(template.FuncMap{
		"get":    func(kind, path, fallback string) string { return cmp.Or(all.get(kind, path).String(), fallback) },
		"fields": func(kind, path string) map[string]gjson.Result { return all.get(kind, path).Map() },
		"bytes":  func(size string) int64 { return new(resource.MustParse(size)).Value() },
		"endpoint": func(address string) (string, error) {
			host, port, err := net.SplitHostPort(address)
			return fmt.Sprintf("{cluster_name: c, endpoints: [{lb_endpoints: [{endpoint: {address: {socket_address: {address: %s, port_value: %s}}}}]}]}", host, port), err
		},
	}).Parse(harness.ReadFile(t, harness.Path("e2e", "testdata", "deploy", p.template+".yaml.tmpl"))))
	var config strings.Builder
	if err := generate.Execute(&config, struct{ Toolgate, Upstream string }{toolgate.GRPC, upstream.Address}); err != nil {
		t.Fatal(err)
	}
	return startEnvoyWith(t, config.String(), p.generated...)
}

func onEachPlatform(t *testing.T, test func(*testing.T, platform)) {
	t.Helper()
	for name, p := range platforms {
		t.Run(name, func(t *testing.T) { test(t, p) })
	}
}

func TestDeployPlatformsJudgeRequests(t *testing.T) {
	t.Parallel()
	onEachPlatform(t, func(t *testing.T, p platform) {
		gate := p.start(t, weatherPack, answerWhole)
		for _, http2 := range []bool{false, true} {
			allowed, _ := gate.Allows(t, request{Body: offerOfSize(2<<20, declared), HTTP2: http2, Header: askFor(declared).Header})
			wantBody(t, allowed, http.StatusOK, wholeCall(declared))
			gate.Denies(t, request{Body: offerOfSize(2<<20, undeclared), HTTP2: http2}, http.StatusForbidden, "undeclared_tool")
		}

		call := request{Path: "/mcp", Body: `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"run_shell"}}`}
		denied := gate.Denies(t, call, http.StatusOK, "undeclared_tool", `"isError":true`, `"id":7`)
		harness.WantMentions(t, denied.Header.Get("Content-Type"), "application/json")

		gate.Toolgate.Kill()
		if response := gate.Proxy.Send(t, plainOffer(declared)); response.Status != http.StatusServiceUnavailable {
			t.Errorf("with toolgate down: %+v", response)
		}
		gate.WantNothingUpstream(t)
	})
}

func TestDeployPlatformsJudgeStreams(t *testing.T) {
	t.Parallel()
	onEachPlatform(t, func(t *testing.T, p platform) {
		resume := make(chan struct{})
		gate := p.start(t, proposalPack, pausing(resume))
		turn := func(tool string) harness.Response {
			stream := gate.Proxy.Open(t, askFor(tool))
			stream.Await(textDelta("Hello"))
			resume <- struct{}{}
			return wholeStream(t, stream)
		}
		wantBody(t, turn(declared), http.StatusOK, textDelta("Hello")+openCall(declared)+closeCall)
		blocked := turn(undeclared)
		wantNoLeak(t, blocked.Body)
		harness.WantMentions(t, blocked.Body, "undeclared_tool", decisionID(blocked))
	})
}

func TestDeployPlatformsJudgeLargeResponses(t *testing.T) {
	t.Parallel()
	padding := strings.Repeat(" ", 2<<20)
	onEachPlatform(t, func(t *testing.T, p platform) {
		gate := p.start(t, proposalPack, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, padding+wholeCall(askedTool(r)))
		})
		for _, http2 := range []bool{false, true} {
			// With no body, max_request_bytes does not lift the buffer limit.
			for _, sent := range []request{{Body: offer(declared)}, {Method: http.MethodGet, Path: "/v1/chat/completions/stored"}} {
				sent.HTTP2 = http2
				sent.Header = http.Header{"X-Tool": {declared}}
				wantBody(t, gate.Proxy.Send(t, sent), http.StatusOK, padding+wholeCall(declared))
				sent.Header.Set("X-Tool", undeclared)
				wantRefused(t, gate.Proxy.Send(t, sent), http.StatusForbidden, "undeclared_tool")
			}
		}
	})
}
