package e2e_test

import (
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/e2e/harness"
)

// packWithKeys fetches the issuer's keys, padded to a size.
func packWithKeys(t *testing.T, issuer harness.Issuer, size int) string {
	t.Helper()
	keys := answering(t, issuer.JWKS+strings.Repeat(" ", max(0, size-len(issuer.JWKS))))
	return weatherPack + "identity: {required: true, jwt: {issuer: https://id.example.org, audience: briefings, jwks: '" + keys + "'}}"
}

func offerWithToken(path, token string) request {
	return request{Path: path, Header: http.Header{"Authorization": {"Bearer " + token}}, Body: offer(declared)}
}

// tokenOfSize is at most size bytes long, and nearly that.
func tokenOfSize(t *testing.T, issuer harness.Issuer, subject string, size int) string {
	t.Helper()
	claims := harness.Claims{"sub": subject, "scope": "toolgate:approve", "pad": ""}
	claims["pad"] = strings.Repeat("a", (size-len(issuer.Token(t, claims))-1)*3/4)
	return issuer.Token(t, claims)
}

func wantStatus(t *testing.T, response harness.Response, status int, mentions ...string) {
	t.Helper()
	if response.Status != status {
		t.Fatalf("want %d, got %d: %.600s", status, response.Status, response.Body)
	}
	harness.WantMentions(t, response.Body, mentions...)
}

func TestLimitOnAKeySet(t *testing.T) {
	t.Parallel()
	issuer := harness.NewIssuer(t)
	sent := offerWithToken("/authz/v1/messages", issuer.Token(t, harness.Claims{"sub": "ann"}))
	wantAnswer(t, startLimited(t, packWithKeys(t, issuer, 1<<20)).Send(t, sent), "allow")
	wantAnswer(t, startLimited(t, packWithKeys(t, issuer, 10<<20)).Send(t, sent), "identity_unavailable", "1 MiB")
}

func TestLimitsOnAToken(t *testing.T) {
	t.Parallel()
	issuer := harness.NewIssuer(t)
	gate := startLimited(t, packWithKeys(t, issuer, 0), "--admin", "127.0.0.1:0")
	const path = "/authz/v1/messages"

	t.Run("clock skew", func(t *testing.T) {
		for late, want := range map[time.Duration]string{30 * time.Second: "allow", 10 * time.Minute: "unauthenticated"} {
			wantAnswer(t, gate.Send(t, offerWithToken(path, issuer.Token(t, harness.Claims{"sub": "ann", "exp": time.Now().Add(-late).Unix()}))), want)
		}
	})
	t.Run("HTTP port", func(t *testing.T) {
		for i := range 41 { // ten times what is remembered
			wantAnswer(t, gate.Send(t, offerWithToken(path, tokenOfSize(t, issuer, strings.Repeat("a", 1+i), 1<<20-1000))), "allow")
		}
		// The server reads no further than this, so a longer write could fail before its answer is read.
		head := "GET " + path + " HTTP/1.1\r\nHost: llm.test\r\nAuthorization: Bearer " + tokenOfSize(t, issuer, "ann", 10<<20)
		wantStatus(t, gate.SendRaw(t, head[:1<<20+16<<10]), http.StatusRequestHeaderFieldsTooLarge)
	})
	t.Run("console", func(t *testing.T) {
		signIn := func(size int) harness.Response {
			form := url.Values{"token": {tokenOfSize(t, issuer, "ann", size)}}.Encode()
			return harness.Client{Address: gate.Toolgate.Address("admin")}.SendRaw(t, "POST /signin HTTP/1.1\r\nHost: console.test\r\n"+
				"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: "+strconv.Itoa(len(form))+"\r\n\r\n"+form)
		}
		wantStatus(t, signIn(4000), http.StatusSeeOther)
		wantStatus(t, signIn(4100), http.StatusBadRequest, "4000 bytes")
		wantStatus(t, signIn(40_000), http.StatusRequestEntityTooLarge, "The body is over")
	})
	t.Run("Envoy", func(t *testing.T) {
		upstream := harness.StartUpstream(t, nil)
		envoy := harness.StartEnvoy(t, gate.GRPC, upstream.Address)
		wantAnswer(t, envoy.Send(t, offerWithToken("/v1/messages", tokenOfSize(t, issuer, "ann", 59<<10))), "allow")
		over, err := http.NewRequestWithContext(t.Context(), http.MethodGet, envoy.URL()+"/v1/models", nil)
		if err != nil {
			t.Fatal(err)
		}
		over.Header.Set("Authorization", "Bearer "+tokenOfSize(t, issuer, "ann", 600<<10))
		// Envoy may hang up while its own 431 still waits for ext_proc.
		if response, err := (&http.Client{Timeout: time.Minute}).Do(over); os.IsTimeout(err) {
			t.Error(err)
		} else if err == nil {
			defer response.Body.Close()
			wantStatus(t, harness.Response{Status: response.StatusCode}, http.StatusRequestHeaderFieldsTooLarge)
		}
		if arrived := len(upstream.Take()); arrived != 1 {
			t.Errorf("the upstream got %d requests", arrived)
		}
	})
}
