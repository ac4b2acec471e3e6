package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestAloneTakesTheCallerFromEnvoysJWTFilter(t *testing.T) {
	t.Parallel()
	issuer := harness.NewIssuer(t)
	filter := jwtAuthn(issuer.JWKS)[0]
	filter.Pattern = strings.Replace(filter.Pattern, "ext_authz", "ext_proc", 1)
	// The pack has no keys, so only Envoy can say who calls.
	gate := aloneGate(t, "identity: {required: true}\npolicy: {tool-access: {tools: {send: {scopes: [send]}}}}", answerNothing, filter)
	call := mcpCall("send", "{}")

	response, _ := gate.Allows(t, mcpPost(issuer.Token(t, harness.Claims{"sub": "ada", "scope": "send"}), call))
	if got := gate.Toolgate.Decision(decisionID(response)).Caller; got != "ada" {
		t.Errorf("the log names %q", got)
	}
	gate.Denies(t, mcpPost(issuer.Token(t, harness.Claims{"sub": "bo"}), call), http.StatusOK, "missing_scope")
	gate.Denies(t, mcpPost("", call), http.StatusUnauthorized, "unauthenticated")
}

func TestCallerFromAClientCertificate(t *testing.T) {
	t.Parallel()
	ca := harness.NewCertificate(t, "ca", nil)
	own := harness.NewCertificate(t, "agent", ca) // its DNS name is localhost
	const socket = `transport_socket: {name: envoy.transport_sockets.tls, typed_config: {` +
		`"@type": type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext, common_tls_context: {` +
		`tls_certificates: [{certificate_chain: {inline_string: %q}, private_key: {inline_string: %q}}], ` +
		`validation_context: {trusted_ca: {inline_string: %q}}}}}`
	listener := harness.Edit{Pattern: `(?m)^( *)- filters:$`, With: "${1}- " + fmt.Sprintf(socket, own.Cert, own.Key, ca.Cert) + "\n${1}  filters:"}
	pack := harness.WritePack(t, "identity: {required: true, peers: [localhost]}\npolicy: {tool-validation: {declared_tools: [get_weather]}}")

	for _, way := range []harness.Way{harness.TwoFilters, harness.ExtProcAlone} {
		gate := way.Start(t, harness.Serve{Pack: pack}, nil, listener)
		for shown, want := range map[*harness.Certificate]string{own: "localhost", nil: ""} {
			client := http.Client{Transport: &http.Transport{TLSClientConfig: ca.Trusted(shown), DisableKeepAlives: true}}
			response, err := client.Post("https://"+gate.Proxy.Address+"/v1/chat/completions", "application/json", strings.NewReader(offer(declared)))
			if err != nil {
				t.Fatal(err)
			}
			_ = response.Body.Close()
			logged := gate.Toolgate.Decision(response.Header.Get("X-Toolgate-Decision-Id"))
			if logged.Caller != want || (logged.Verdict == "allow") != (shown != nil) {
				t.Errorf("%s: want the caller %q, got %+v", way, want, logged)
			}
		}
	}
}
