package e2e_test

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// startTLSUpstream serves HTTP/2 under a certificate for localhost.
func startTLSUpstream(t *testing.T, certificate *harness.Certificate, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2 = true
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate.Pair}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func TestProxyHasTLSOnBothSides(t *testing.T) {
	t.Parallel()
	ca := harness.NewCertificate(t, "ca", nil)
	own := harness.NewCertificate(t, "own", ca)
	files := harness.WriteFiles(t, map[string]string{"ca": ca.Cert, "cert": own.Cert, "key": own.Key})
	upstream := startTLSUpstream(t, own, func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Protocol", r.Proto) })
	pack := harness.WritePack(t, "identity: {required: true, peers: [localhost]}\n"+weatherPack)
	process, proxy := serveProxy(t, pack, nil, "--upstream", upstream.URL, "--upstream-ca", files+"/ca",
		"--tls-cert", files+"/cert", "--tls-key", files+"/key", "--tls-client-ca", files+"/ca")
	post := func(certificate *harness.Certificate, http2 bool) (*http.Response, error) {
		client := http.Client{Transport: &http.Transport{TLSClientConfig: ca.Trusted(certificate), ForceAttemptHTTP2: http2}}
		return client.Post("https://"+proxy.Address+"/v1/chat/completions", "application/json", strings.NewReader(offer(declared)))
	}
	for _, http2 := range []bool{false, true} {
		response, err := post(own, http2)
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		if response.StatusCode != http.StatusOK || (response.ProtoMajor == 2) != http2 || response.Header.Get("Protocol") != "HTTP/2.0" {
			t.Errorf("with HTTP/2 %v: %+v", http2, response)
		}
	}
	process.Await("the caller in the log", func() bool { return strings.Contains(process.Stdout(), `"caller":"localhost"`) })
	if response, err := post(nil, false); err == nil {
		_ = response.Body.Close()
		t.Error("a client with no certificate was served")
	}

	_, distrustful := serveProxy(t, harness.WritePack(t, weatherPack), nil, "--upstream", upstream.URL)
	harness.WantMentions(t, distrustful.Send(t, plainOffer(declared)).Body, "upstream_unavailable", "not trusted")
}

func TestProxyGoesThroughHTTPSProxy(t *testing.T) {
	t.Parallel()
	// The test's own forward proxy leads this name to the test's own server, whose certificate has it.
	const vendor = "example.com"
	upstream := httptest.NewTLSServer(http.HandlerFunc(answerWhole))
	defer upstream.Close()
	forwarder := harness.StartUpstream(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		server, err := net.Dial("tcp", upstream.Listener.Addr().String())
		if err != nil {
			t.Error(err)
			return
		}
		defer server.Close()
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, server) }()
		_, _ = io.Copy(server, client)
	}))
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: upstream.Certificate().Raw})
	files := harness.WriteFiles(t, map[string]string{"ca": string(authority)})
	env := []string{"HTTPS_PROXY=http://" + forwarder.Address, "NO_PROXY=", "no_proxy="}
	_, proxy := serveProxy(t, harness.WritePack(t, proposalPack), env, "--upstream", "https://"+vendor, "--upstream-ca", files+"/ca")
	wantBody(t, proxy.Send(t, askFor(declared)), http.StatusOK, wholeCall(declared))
	if got := forwarder.Take(); len(got) != 1 || got[0].Path != vendor+":443" {
		t.Errorf("the forward proxy got %+v", got)
	}
}
