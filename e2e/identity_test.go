package e2e_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/e2e/harness"
)

func TestRefusedTokens(t *testing.T) {
	t.Parallel()
	d := openDesk(t, deskOptions{serverFlags: plainServer}).behindEnvoy(t)
	call := sample(t, "valid").rpc(t)
	withClaim := func(name string, value any) string {
		return d.issuer.Token(t, harness.Claims{"sub": "editor", "scope": sendScope, name: value})
	}
	good := d.token(t, "editor", sendScope)
	d.Allows(t, mcpPost(good, call))

	const algNone = "eyJhbGciOiJub25lIn0"
	for name, token := range map[string]string{
		"none":             "",
		"a vendor's key":   "sk-123",
		"another key":      forgedToken(t),
		"unsigned":         algNone + "." + strings.Split(good, ".")[1] + ".",
		"expired":          withClaim("exp", time.Now().Add(-time.Hour).Unix()),
		"another audience": withClaim("aud", "payroll"),
		"another issuer":   withClaim("iss", "https://id.elsewhere.test"),
	} {
		t.Run(name, func(t *testing.T) {
			response := d.Denies(t, mcpPost(token, call), http.StatusUnauthorized, "unauthenticated")
			want := `Bearer realm="toolgate"`
			if !slices.Contains([]string{"none", "a vendor's key", "another issuer"}, name) { // those are no token of the issuer
				want += `, error="invalid_token"`
			}
			want += `, scope="` + sendScope + `", resource_metadata="` + d.Proxy.URL() + `/.well-known/oauth-protected-resource/mcp"`
			if got := response.Header.Get("Www-Authenticate"); got != want {
				t.Errorf("the challenge is %s, want %s", got, want)
			}
		})
	}
}

// jwtAuthn has Envoy verify tokens, and pass their claims on to toolgate.
func jwtAuthn(jwks string) []harness.Edit {
	const filter = `${1}- {name: envoy.filters.http.jwt_authn, typed_config: {` +
		`"@type": type.googleapis.com/envoy.extensions.filters.http.jwt_authn.v3.JwtAuthentication, ` +
		`providers: {id: {issuer: "https://id.example.org", audiences: [briefings], ` +
		`local_jwks: {inline_string: %q}, payload_in_metadata: claims}}, ` +
		`rules: [{match: {prefix: /}, requires: {requires_any: {requirements: [{provider_name: id}, {allow_missing: {}}]}}}]}}` + "\n${0}"
	return []harness.Edit{
		{Pattern: `(?m)^( *)- name: envoy.filters.http.ext_authz$`, With: fmt.Sprintf(filter, jwks)},
		harness.Before("failure_mode_allow", "metadata_context_namespaces: [envoy.filters.http.jwt_authn]"),
	}
}

func TestCallerFromEnvoysJWTFilter(t *testing.T) {
	t.Parallel()
	// The pack has no keys, so only Envoy can say who calls.
	grantOnly := harness.Edit{Pattern: `(?s)  jwt:.*keys\.json`, With: `  grants: {"group:editors": ["briefings:send"]}`}
	d := openDesk(t, deskOptions{packEdits: []harness.Edit{grantOnly}, serverFlags: plainServer})
	d.behindEnvoy(t, jwtAuthn(d.issuer.JWKS)...)
	call := sample(t, "valid").rpc(t)

	for caller, claims := range map[string]harness.Claims{"ada": {"scope": sendScope}, "bo": {"groups": []string{"editors"}}} {
		claims["sub"] = caller
		response, _ := d.Allows(t, mcpPost(d.issuer.Token(t, claims), call))
		if got := d.Toolgate.Decision(response.Header.Get("X-Toolgate-Decision-Id")).Caller; got != caller {
			t.Errorf("the log names %q, want %q", got, caller)
		}
	}
	d.Denies(t, mcpPost(d.token(t, "intern", "briefings:read"), call), http.StatusOK, "missing_scope")
	d.Denies(t, mcpPost("", call), http.StatusUnauthorized, "unauthenticated")
}

func TestOwnTokenHeaderStopsAtTheProxy(t *testing.T) {
	t.Parallel()
	const header = "X-Agent-Token"
	for name, addProxy := range map[string]func(*desk, *testing.T) *desk{
		"Envoy":           func(d *desk, t *testing.T) *desk { return d.behindEnvoy(t) },
		"Envoy over HTTP": (*desk).behindEnvoyOverHTTP,
		"Traefik": func(d *desk, t *testing.T) *desk {
			return d.behindTraefik(t, harness.Edit{Pattern: `authResponseHeaders: \[`, With: "${0}" + header + ", "})
		},
	} {
		t.Run(name, func(t *testing.T) {
			ownHeader := harness.Before("jwks", "header: x-agent-token")
			d := addProxy(openDesk(t, deskOptions{packEdits: []harness.Edit{ownHeader}, serverFlags: plainServer}), t)
			call := mcpPost("sk-vendor", sample(t, "valid").rpc(t))
			d.Denies(t, call, http.StatusUnauthorized, "unauthenticated")

			call.Header.Set(header, d.token(t, "editor", sendScope))
			d.Proxy.Send(t, call)
			got := d.Upstream.Take()
			if len(got) != 1 || got[0].Header.Get("Authorization") != "Bearer sk-vendor" || got[0].Header[header] != nil {
				t.Errorf("want the vendor's key upstream and not the token, got %+v", got)
			}
		})
	}
}
