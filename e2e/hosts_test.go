package e2e_test

import (
	"fmt"
	"net/http"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	strictByHost = "{match: {hosts: [strict.test]}, policy: {tool-validation: {declared_tools: []}}}"
	laxByHost    = "{match: {hosts: [lax.test]}, policy: {tool-validation: {allow_undeclared: true}}}"
)

func offerTo(host string) string {
	body := offer(undeclared)
	return fmt.Sprintf("POST /v1/chat/completions HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n%s", host, len(body), body)
}

func TestAClientCannotChooseItsPackByHost(t *testing.T) {
	t.Parallel()
	packs := harness.WriteFiles(t, map[string]string{"strict.yaml": strictByHost, "lax.yaml": laxByHost})
	toolgate := harness.StartToolgate(t, harness.Serve{Pack: packs, Flags: []string{"--http", "127.0.0.1:0"}})
	upstream := harness.StartUpstream(t, nil)
	overHTTP := (&desk{Gate: harness.Gate{Toolgate: toolgate, Upstream: upstream}}).behindEnvoyOverHTTP(t)
	for name, proxy := range map[string]*harness.Proxy{
		"Envoy":           harness.StartEnvoy(t, toolgate.GRPC, upstream.Address),
		"Envoy over HTTP": overHTTP.Proxy,
		"Traefik":         harness.StartTraefik(t, toolgate.Address("http"), upstream.Address),
		"Istio sidecar":   platforms["Istio sidecar"].proxy(t, toolgate, upstream),
		"Envoy Gateway":   platforms["Envoy Gateway"].proxy(t, toolgate, upstream),
	} {
		t.Run(name, func(t *testing.T) {
			gate := harness.Gate{Toolgate: toolgate, Proxy: proxy, Upstream: upstream}
			gate.WantDenied(t, proxy.SendRaw(t, offerTo("lax.test")), http.StatusForbidden, "no_pack", "name the pack on the route")
		})
	}
}

func TestALonePackMayMatchHosts(t *testing.T) {
	t.Parallel()
	gate := harness.StartGate(t, harness.Serve{Pack: harness.WritePack(t, laxByHost)}, nil)
	gate.WantAllowed(t, gate.Proxy.SendRaw(t, offerTo("lax.test")))
	gate.WantDenied(t, gate.Proxy.SendRaw(t, offerTo("other.test")), http.StatusForbidden, "no_pack")
}
