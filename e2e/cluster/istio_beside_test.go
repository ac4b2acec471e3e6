package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/cluster"
	"toolgate.example/toolgate/e2e/harness"
)

const istioStrict = `
apiVersion: security.istio.io/v1
kind: PeerAuthentication
metadata: {name: default, namespace: istio-system}
spec: {mtls: {mode: STRICT}}`

// istioSidecars limit the egress of every namespace, and let agents reach what they call.
const istioSidecars = `
apiVersion: networking.istio.io/v1
kind: Sidecar
metadata: {name: default, namespace: istio-system}
spec:
  outboundTrafficPolicy: {mode: REGISTRY_ONLY}
  egress: [{hosts: [./*, istio-system/*]}]
---
apiVersion: networking.istio.io/v1
kind: Sidecar
metadata: {name: default, namespace: agents}
spec:
  outboundTrafficPolicy: {mode: REGISTRY_ONLY}
  egress: [{hosts: [tools/*, llm-egress/*]}]`

// istioDirectEntry is how a team lets its agents call a vendor without toolgate.
const istioDirectEntry = `
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: {name: direct, namespace: agents}
spec:
  hosts: [api.openai.com]
  resolution: DNS
  ports: [{name: https, number: 443, protocol: HTTPS}]`

// istioTokens takes a token for any audience, which the pack does not.
const istioTokens = `
apiVersion: security.istio.io/v1
kind: RequestAuthentication
metadata: {name: tokens, namespace: tools}
spec:
  jwtRules: [{issuer: "https://id.example.org", jwks: %q, forwardOriginalToken: true}]`

const istioKeysProvider = `{name: keys, envoyExtAuthzHttp: {service: keys.company.svc.cluster.local, port: 8000, includeRequestHeadersInCheck: [x-key]}}`

// istioPolicy is one of the company's, on the tool server and on the gateway.
func istioPolicy(name, spec string) string {
	const policy = "apiVersion: security.istio.io/v1\nkind: AuthorizationPolicy\nmetadata: {name: %s, namespace: %s}\nspec: %s\n"
	return fmt.Sprintf(policy, name, "tools", spec) + "---\n" + fmt.Sprintf(policy, name, "llm-egress", spec)
}

var istioKeysCase = istioCase{
	manifests: []string{istioPolicy("keys", "{action: CUSTOM, provider: {name: keys}, rules: [{}]}")},
	providers: []string{istioKeysProvider},
}

// istioRows are the meshes in which the first release's files did harm. symptom is part of how check fails with those.
var istioRows = []struct {
	name    string
	there   istioCase
	check   func(*testing.T, *istioRun) error
	symptom string
}{
	{"beside a Sidecar", istioCase{manifests: []string{istioSidecars}}, istioKeepsEgressLimited, "the tool server: got 503"},
	{"beside a Sidecar and strict mTLS", istioCase{manifests: []string{istioSidecars, istioStrict}}, istioKeepsEgressLimited, "the tool server: got 503"},
	{"beside another CUSTOM provider", istioKeysCase, istioAsksBothAuthorizers, "got 403"},
	{"with peer metadata", istioCase{}, istioHidesTheMesh, "X-Envoy-Peer-Metadata-Id"},
	{"with an https client", istioCase{}, istioRefusesHTTPS, "went round"},
	{"with an https client and its own ServiceEntry", istioCase{manifests: []string{istioDirectEntry}}, istioRefusesHTTPS, "went round"},
}

// istioKeepsEgressLimited also checks that the way to toolgate is open to the filters alone.
func istioKeepsEgressLimited(t *testing.T, r *istioRun) error {
	t.Helper()
	own := harness.Client{Address: redirectOutbound(t, r.tools.IP, r.toolgateService+":9001")}
	before := istioAdmin(t, r.toolgate, "/stats?filter=^listener.*15006.downstream_cx_total")
	r.toTools.reached(t, &http.Transport{}, own.URL(), "get_weather")
	if after := istioAdmin(t, r.toolgate, "/stats?filter=^listener.*15006.downstream_cx_total"); before == "" || after != before {
		return fmt.Errorf("the tool server itself reaches toolgate: %q, then %q", before, after)
	}
	return r.judges(t)
}

func istioAsksBothAuthorizers(t *testing.T, r *istioRun) error {
	t.Helper()
	keys := harness.StartUpstream(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch request.Header.Get("X-Key") {
		case "right":
		case "expired":
			http.Error(w, "sign in again", http.StatusFound)
		default:
			http.Error(w, "no key", http.StatusUnauthorized)
		}
	}))
	cluster.Forward(t, r.keys+":8000", keys.Address)
	call := istioCall("get_weather")
	return errors.Join(
		r.judges(t),
		r.refuses(t, call, http.StatusUnauthorized, "no key"),
		r.refuses(t, istioWith(call, "X-Key", "expired"), http.StatusFound, "sign in again"))
}

// istioHidesTheMesh sends the headers that Istio's own build of Envoy would add.
func istioHidesTheMesh(t *testing.T, r *istioRun) error {
	t.Helper()
	request := istioWith(istioOffer("", "get_weather"), "X-Envoy-Peer-Metadata", "ChMKCU5BTUVTUEFDRRIGYWdlbnRz")
	request = istioWith(request, "X-Envoy-Peer-Metadata-Id", "sidecar~"+r.agent.IP+"~proxied.agents~agents.svc.cluster.local")
	response, received := r.toVendor.send(t, istioWith(request, "Authorization", "Bearer key"))
	if len(received) != 1 || received[0].Header.Get("Authorization") != "Bearer key" {
		return fmt.Errorf("the vendor got %+v, and the client %+v", received, response)
	}
	var leaks []error
	for name, values := range received[0].Header {
		line := name + ": " + strings.Join(values, ", ")
		namesTheMesh := strings.Contains(line, "Peer-Metadata") || strings.Contains(line, "cluster.local") || strings.Contains(line, "10.244.")
		if namesTheMesh {
			leaks = append(leaks, errors.New("the vendor got "+line))
		}
	}
	return errors.Join(leaks...)
}

func istioRefusesHTTPS(t *testing.T, r *istioRun) error {
	t.Helper()
	transport := &http.Transport{
		TLSClientConfig: r.ca.Trusted(nil),
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, r.toHTTPS.Address)
		},
	}
	if r.toVendor.reached(t, transport, "https://"+istioVendorHost+"/mcp", "run_shell") {
		return errors.New("a denied call went round the gateway")
	}
	return r.toVendor.judges(t)
}

// istioBesidePolicies checks that what the mesh refused is still refused, and before toolgate is asked.
func istioBesidePolicies(t *testing.T, m *istioMesh, setUp istioSetUp) {
	t.Helper()
	r := m.start(t, setUp.beside(t, istioCase{manifests: []string{
		istioStrict,
		fmt.Sprintf(istioTokens, m.issuer.JWKS),
		istioPolicy("allow", `{action: ALLOW, rules: [{when: [{key: "request.headers[x-key]", values: [right]}]}]}`),
		istioPolicy("deny", `{action: DENY, rules: [{to: [{operation: {paths: [/mcp/admin], ports: ["8080", "443"]}}]}]}`),
	}}))
	istioMust(t, r.judges(t))
	for _, tool := range []string{"get_weather", "run_shell"} {
		admin := istioKeyed(istioCall(tool))
		admin.Path = "/mcp/admin"
		istioMust(t, r.refuses(t, istioCall(tool), http.StatusForbidden, "RBAC"), r.refuses(t, admin, http.StatusForbidden, "RBAC"))
	}
	callWith := func(issuer harness.Issuer, audience string) harness.Request {
		token := issuer.Token(t, harness.Claims{"sub": "ada", "aud": audience})
		return istioWith(istioKeyed(istioCall("get_weather")), "Authorization", "Bearer "+token)
	}
	istioMust(t,
		r.toTools.answers(t, callWith(m.issuer, "briefings"), http.StatusOK, "Sunny.", 1),
		r.toTools.answers(t, callWith(m.issuer, "payroll"), http.StatusUnauthorized, "unauthenticated", 0),
		r.toTools.answers(t, callWith(harness.NewIssuer(t), "briefings"), http.StatusUnauthorized, "Jwt verification fails", 0))
	if r.runsInPlainText(t, "get_weather") {
		t.Error("a call without mTLS ran")
	}
}
