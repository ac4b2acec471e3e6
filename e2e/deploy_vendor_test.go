package e2e_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/e2e/harness"
)

var vendorConfig = harness.Path("envoy", "vendor.yaml")

// selfSigned returns a certificate for the name and its key, as PEM.
func selfSigned(t *testing.T, name string) (certificate, key string) {
	t.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	fields := &x509.Certificate{DNSNames: []string{name}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	fields.Subject.CommonName = "test"
	signed, signErr := x509.CreateCertificate(rand.Reader, fields, fields, private.Public(), private)
	encoded, keyErr := x509.MarshalPKCS8PrivateKey(private)
	if err := errors.Join(signErr, keyErr); err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
}

// vendorGate runs vendor.yaml, with a TLS server on localhost as the vendor.
func vendorGate(t *testing.T, certificate, key, trusted string) (*harness.Proxy, <-chan *http.Request) {
	t.Helper()
	harness.Program(t, "envoy")
	pair, err := tls.X509KeyPair([]byte(certificate), []byte(key))
	if err != nil {
		t.Fatal(err)
	}
	received := make(chan *http.Request, 16)
	vendor := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		received <- r
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"choices":[{"message":{"role":"assistant","content":"Sunny."}}]}`)
	}))
	vendor.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	vendor.Config.ErrorLog = log.New(io.Discard, "", 0)
	vendor.StartTLS()
	t.Cleanup(vendor.Close)

	_, vendorPort, _ := net.SplitHostPort(vendor.Listener.Addr().String())
	_, toolgatePort, _ := net.SplitHostPort(harness.StartToolgate(t, harness.Serve{Pack: harness.WritePack(t, weatherPack)}).GRPC)
	return startEnvoyWith(t, harness.Edited(t, vendorConfig,
		harness.Edit{Pattern: `api\.openai\.com`, With: "localhost"},
		harness.Edit{Pattern: `port_value: 443\b`, With: "port_value: " + vendorPort},
		harness.Edit{Pattern: `port_value: 9001\b`, With: "port_value: " + toolgatePort},
		harness.Edit{Pattern: `0\.0\.0\.0, port_value: 10000`, With: "127.0.0.1, port_value: 0"},
		harness.Edit{Pattern: `/etc/ssl/certs/ca-certificates\.crt`, With: filepath.Join(harness.WriteFiles(t, map[string]string{"ca": trusted}), "ca")},
	)), received
}

func TestDeployVendorNeedsOnlyTheBaseURL(t *testing.T) {
	t.Parallel()
	certificate, key := selfSigned(t, "localhost")
	proxy, received := vendorGate(t, certificate, key, certificate)

	if text, err := openAIChat(t.Context(), http.DefaultClient, proxy.URL(), declared); err != nil || text != "Sunny." {
		t.Fatalf("text %q, error %v", text, err)
	}
	r := <-received
	if r.Host != "localhost" || r.TLS.ServerName != "localhost" || r.Header.Get("Authorization") != "Bearer test" || strings.Contains(fmt.Sprint(r.Header), "127.0.0.1") {
		t.Errorf("the vendor got host %q, SNI %q and %v", r.Host, r.TLS.ServerName, r.Header)
	}

	_, err := openAIChat(t.Context(), http.DefaultClient, proxy.URL(), undeclared)
	harness.WantMentions(t, vendorMessage(t, err), undeclared)
	if len(received) > 0 {
		t.Error("the vendor got the denied request")
	}
}

func TestDeployVendorWithAWrongCertificate(t *testing.T) {
	t.Parallel()
	trusted, _ := selfSigned(t, "localhost")
	forged, forgedKey := selfSigned(t, "localhost")
	other, otherKey := selfSigned(t, "other.example.org")
	for name, files := range map[string][3]string{"unknown signer": {forged, forgedKey, trusted}, "another name": {other, otherKey, other}} {
		t.Run(name, func(t *testing.T) {
			proxy, received := vendorGate(t, files[0], files[1], files[2])
			response := proxy.Send(t, plainOffer(declared))
			if response.Status != http.StatusServiceUnavailable || len(received) > 0 {
				t.Errorf("the vendor got %d requests, and the client %+v", len(received), response)
			}
		})
	}
}

func TestDeployVendorFollowsTheShippedEnvoy(t *testing.T) {
	t.Parallel()
	without := func(path string, edits ...harness.Edit) gjson.Result {
		upstream := harness.Edit{Pattern: `(?s)\n    - name: upstream\n.*`}
		return parseManifests(t, harness.Edited(t, path, append(edits, upstream)...))[0]
	}
	wantSameBut(t,
		without(vendorConfig, harness.Edit{Pattern: `host_rewrite_literal: .*`}, harness.Edit{Pattern: `request_headers_to_remove: .*`},
			harness.Edit{Pattern: `suppress_envoy_headers: .*`}),
		without(harness.Path("envoy", "envoy.yaml")))
}
