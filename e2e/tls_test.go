package e2e_test

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// A pki is a folder with a CA, and a server's and a client's pair from it.
type pki struct {
	dir        string
	ca, client *harness.Certificate
}

func newPKI(t *testing.T) pki {
	t.Helper()
	ca := harness.NewCertificate(t, "ca", nil)
	server := harness.NewCertificate(t, "first", ca)
	client := harness.NewCertificate(t, "client", ca)
	return pki{harness.WriteFiles(t, map[string]string{
		"ca.crt": ca.Cert, "tls.crt": server.Cert, "tls.key": server.Key, "client.crt": client.Cert, "client.key": client.Key,
	}), ca, client}
}

func (p pki) serve(t *testing.T, flags ...string) harness.Serve {
	return harness.Serve{Pack: harness.WritePack(t, proposalPack), Env: []string{"TOOLGATE_ADMIN_TOKEN=" + consoleToken}, Flags: append([]string{
		"--http", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--reload-interval", "20ms", "--tls-cert", p.dir + "/tls.crt", "--tls-key", p.dir + "/tls.key",
	}, flags...)}
}

func (p pki) mutual(t *testing.T, flags ...string) harness.Serve {
	return p.serve(t, append(flags, "--tls-client-ca", p.dir+"/ca.crt")...)
}

// envoy has both clusters trust p's CA, and show the certificate of shown if there is one.
func (p pki) envoy(shown *pki) []harness.Edit {
	own := ""
	if shown != nil {
		own = fmt.Sprintf(", tls_certificates: [{certificate_chain: {filename: %s/client.crt}, private_key: {filename: %[1]s/client.key}}]", shown.dir)
	}
	socket := `transport_socket: {name: envoy.transport_sockets.tls, typed_config: {"@type": type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext, ` +
		"common_tls_context: {validation_context: {trusted_ca: {filename: " + p.dir + "/ca.crt}, " +
		"match_typed_subject_alt_names: [{san_type: DNS, matcher: {exact: localhost}}]}" + own + "}}}"
	return []harness.Edit{inCluster("toolgate", socket), inCluster("toolgate_responses", socket)}
}

// overTLS returns no status if the connection is refused. A form makes it a POST.
func overTLS(config *tls.Config, url, form string) http.Response {
	transport := &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}
	sent, _ := http.NewRequest(http.MethodGet, "https://"+url, strings.NewReader(form))
	if form != "" {
		sent.Method = http.MethodPost
		sent.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	response, err := transport.RoundTrip(sent)
	if err != nil {
		return http.Response{}
	}
	defer response.Body.Close()
	return *response
}

func judgesProposals(t *testing.T, proxy *harness.Proxy) {
	t.Helper()
	wantBody(t, proxy.Send(t, askFor(declared)), http.StatusOK, wholeCall(declared))
	blocked := proxy.Send(t, askFor(undeclared))
	wantNoLeak(t, blocked.Body)
	harness.WantMentions(t, blocked.Body, "undeclared_tool")
}

func listApprovals(t *testing.T, status int, flags ...string) {
	t.Helper()
	harness.Command{Args: append([]string{harness.Binary(t), "approvals"}, flags...), Env: []string{"TOOLGATE_ADMIN_TOKEN=" + consoleToken}}.Run(t, status)
}

func TestTLSFromEnvoyNeedsItsCertificate(t *testing.T) {
	t.Parallel()
	p := newPKI(t)
	other := newPKI(t)
	gate := harness.StartGate(t, p.mutual(t), http.HandlerFunc(answerWhole), p.envoy(&p)...)
	judgesProposals(t, gate.Proxy)
	gate.Upstream.Take()
	for name, edits := range map[string][]harness.Edit{"no TLS": nil, "no certificate": p.envoy(nil), "another CA's": p.envoy(&other)} {
		envoy := harness.StartEnvoy(t, gate.Toolgate.GRPC, gate.Upstream.Address, edits...)
		if got := envoy.Send(t, askFor(declared)); got.Status != http.StatusServiceUnavailable {
			t.Errorf("with %s: %+v", name, got)
		}
		envoy.Kill()
	}
	gate.WantNothingUpstream(t)
}

func TestTLSLetsOnlyProbesInWithoutACertificate(t *testing.T) {
	t.Parallel()
	p := newPKI(t)
	toolgate := harness.StartToolgate(t, p.mutual(t))
	api := toolgate.Address("http")
	admin := toolgate.Address("admin")
	for url, want := range map[string]int{
		api + "/healthz": 200, api + "/readyz": 200, api + "/metrics": 403, api + "/v1/calls": 403, api + "/authz/../readyz": 403,
		api + "/authz/readyz": 403, admin + "/readyz": 0, admin + "/api/approvals": 0,
	} {
		if got := overTLS(p.ca.Trusted(nil), url, "").StatusCode; got != want {
			t.Errorf("%s: %d, want %d", url, got, want)
		}
	}
	if got := overTLS(p.ca.Trusted(p.client), api+"/metrics", "").StatusCode; got != http.StatusOK {
		t.Errorf("with a certificate: %d", got)
	}
	if got := overTLS(p.ca.Trusted(p.client), admin+"/signin", "token="+consoleToken); !strings.Contains(got.Header.Get("Set-Cookie"), "; Secure") {
		t.Errorf("signing in gave %d %v", got.StatusCode, got.Header)
	}
	listApprovals(t, 0, "--admin", admin, "--admin-ca", p.dir+"/ca.crt", "--admin-cert", p.dir+"/client.crt", "--admin-key", p.dir+"/client.key")
	listApprovals(t, 2, "--admin", admin, "--admin-ca", p.dir+"/ca.crt")
	listApprovals(t, 2, "--admin", admin, "--admin-cert", p.dir+"/client.crt", "--admin-key", p.dir+"/client.key")
}

func TestTLSOnSomeListeners(t *testing.T) {
	t.Parallel()
	p := newPKI(t)
	toolgate := harness.StartToolgate(t, p.serve(t, "--tls-on", "grpc,admin"))
	wantBody(t, harness.Client{Address: toolgate.Address("http")}.Send(t, request{Method: http.MethodGet, Path: "/readyz"}), http.StatusOK, "ok\n")
	listApprovals(t, 0, "--admin", "https://"+toolgate.Address("admin"), "--admin-ca", p.dir+"/ca.crt")
	listApprovals(t, 2, "--admin", toolgate.Address("admin"))
}

func TestTLSRotates(t *testing.T) {
	t.Parallel()
	p := newPKI(t)
	next := newPKI(t)
	gate := harness.StartGate(t, p.mutual(t), http.HandlerFunc(answerWhole), p.envoy(&p)...)
	judgesProposals(t, gate.Proxy)
	metrics := gate.Toolgate.Address("http") + "/metrics"
	admits := func(want bool, trusted, shown pki) {
		t.Helper()
		if got := overTLS(trusted.ca.Trusted(shown.client), metrics, "").StatusCode; (got == http.StatusOK) != want {
			t.Errorf("got %d, want admitted: %v", got, want)
		}
	}
	rotate := func(name string) { harness.Replace(t, p.dir+"/"+name, harness.ReadFile(t, next.dir+"/"+name)) }

	rotate("tls.crt")
	gate.Toolgate.Says("the last good certificates go on serving", 1)
	admits(true, p, p)
	rotate("tls.key")
	gate.Toolgate.Says("reloaded the certificates", 1)
	admits(true, next, p)
	admits(false, next, next)
	rotate("ca.crt")
	gate.Toolgate.Says("reloaded the certificates", 2)
	admits(true, next, next)
	admits(false, next, p)
	judgesProposals(t, gate.Proxy) // on the connections that it has
	judgesProposals(t, harness.StartEnvoy(t, gate.Toolgate.GRPC, gate.Upstream.Address, next.envoy(&next)...))
}
