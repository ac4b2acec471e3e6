package e2e_test

import (
	"fmt"
	"net/http"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func upgradeTo(path string) string {
	return "GET " + path + " HTTP/1.1\r\nHost: llm.test\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dG9vbGdhdGUgZTJlIGtleQ==\r\n\r\n"
}

func TestWebSocketUpgrade(t *testing.T) {
	t.Parallel()
	inEachEncoding(t, func(t *testing.T, gate *harness.Gate) {
		refused := gate.Proxy.SendRaw(t, upgradeTo("/v1/responses"))
		gate.WantDenied(t, refused, http.StatusUpgradeRequired, "unsupported_body", "api: none")
	})
}

// Java's HttpClient adds this offer to its ordinary requests.
func TestOfferToUpgradeToHTTP2IsNoWebSocket(t *testing.T) {
	t.Parallel()
	header := http.Header{"Connection": {"Upgrade, HTTP2-Settings"}, "Upgrade": {"h2c"}, "Http2-Settings": {"AAEAAEAA"}}
	judges(t, weatherGate(t), func(tool string) request { return request{Header: header, Body: offer(tool)} })
}

func TestRouteThatIsNotInspected(t *testing.T) {
	t.Parallel()
	upstream := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") == "websocket" {
			w.Header().Set("Connection", "Upgrade")
			w.Header().Set("Upgrade", "websocket")
			w.WriteHeader(http.StatusSwitchingProtocols)
		}
	})
	gate := harness.StartGate(t, harness.Serve{Pack: harness.WritePack(t, weatherPack)}, upstream)

	gate.Allows(t, request{Path: "/v1/realtime?model=m", Body: offer(undeclared)})
	gate.Allows(t, request{Path: "/v1/realtime", Body: "\xff\x00 raw audio"})
	upgraded := gate.Proxy.SendRaw(t, upgradeTo("/v1/realtime"))
	gate.WantAllowed(t, upgraded)
	if upgraded.Status != http.StatusSwitchingProtocols {
		t.Errorf("want 101, got %+v", upgraded)
	}

	// The upstream may take any of these for another route.
	for _, path := range []string{"/v1/realtime/../responses", "/v1/responses/../realtime", "/v1//realtime", "/v1%2Frealtime", "/v1/responses?/v1/realtime"} {
		t.Run(path, func(t *testing.T) {
			gate.Denies(t, request{Path: path, Body: offer(undeclared)}, http.StatusForbidden, "undeclared_tool")
		})
	}
}

// routeToPack adds an Envoy route whose checks name a pack.
func routeToPack(prefix, pack string) harness.Edit {
	return harness.Edit{
		Pattern: `(?m)^( *)- match: \{prefix: /\}$`,
		With: fmt.Sprintf(`${1}- {match: {prefix: %s}, route: {cluster: upstream}, typed_per_filter_config: {envoy.filters.http.ext_authz: {`+
			`"@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthzPerRoute, `+
			"check_settings: {context_extensions: {pack: %s}}}}}\n${0}", prefix, pack),
	}
}

func TestChoosingAPack(t *testing.T) {
	t.Parallel()
	const pack = `
pack: {name: %s, version: "1"}
match: {hosts: [%[1]s.test]}
policy: {tool-validation: {declared_tools: [%s]}}
`
	packs := harness.WriteFiles(t, map[string]string{
		"weather.yaml": fmt.Sprintf(pack, "weather", declared),
		"ops.yaml":     fmt.Sprintf(pack, "ops", undeclared),
	})
	routesByHost := harness.Set("domains", `[weather.test, "ops.test:10000", other.test]`)
	hostsAreListed := harness.Set("context_extensions", "{}")
	gate := harness.StartGate(t, harness.Serve{Pack: packs}, nil, routesByHost, hostsAreListed, routeToPack("/ops/", "ops"), routeToPack("/typo/", "opps"))

	t.Run("by host", func(t *testing.T) {
		judges(t, gate, func(tool string) request { return request{Host: "weather.test", Body: offer(tool)} })
		gate.Allows(t, request{Host: "ops.test:10000", Body: offer(undeclared)})
		gate.Denies(t, request{Host: "other.test", Body: offer(declared)}, http.StatusForbidden, "no_pack")
	})
	t.Run("by context extension", func(t *testing.T) {
		response, _ := gate.Allows(t, request{Host: "weather.test", Path: "/ops/chat", Body: offer(undeclared)})
		harness.WantMentions(t, response.Header.Get("X-Toolgate-Pack"), "ops@1")
		gate.Denies(t, request{Host: "weather.test", Path: "/ops/chat", Body: offer(declared)}, http.StatusForbidden, "undeclared_tool")
		gate.Denies(t, request{Host: "weather.test", Path: "/typo/chat", Body: offer(declared)}, http.StatusForbidden, "no_pack")
	})
	t.Run("never by a client's header", func(t *testing.T) {
		sent := request{Host: "weather.test", Header: http.Header{"Pack": {"ops"}, "X-Toolgate-Pack": {"ops"}}, Body: offer(undeclared)}
		gate.Denies(t, sent, http.StatusForbidden, "undeclared_tool")
	})
}
