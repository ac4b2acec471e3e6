package policy_test

import (
	"maps"
	"net/http"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/testutil/identitytest"
	"toolgate.example/toolgate/policy"
)

func TestOnlyABearerAccessTokenNamesACaller(t *testing.T) {
	issuer := identitytest.New(t)
	engine := engineFor(t, `
identity: {required: true, jwt: {issuer: "https://id.example.org", audience: app, jwks: keys.json}}
policy: {tool-validation: {declared_tools: [a]}}`, "keys.json", issuer.JWKS())
	for _, c := range []struct {
		claims map[string]any
		want   string
	}{
		{map[string]any{"token_use": "access", "client_id": "app"}, "allow"},
		{map[string]any{"aud": "app", "typ": "Bearer"}, "allow"},
		{map[string]any{"aud": "app", "token_use": "id"}, "unauthenticated"},
		{map[string]any{"aud": "app", "typ": "ID"}, "unauthenticated"},
		{map[string]any{"aud": "app", "typ": "Refresh"}, "unauthenticated"},
		{map[string]any{"aud": "app", "cnf": map[string]any{"jkt": "thumbprint"}}, "unauthenticated"},
	} {
		claims := map[string]any{"iss": "https://id.example.org", "sub": "ann", "exp": time.Now().Add(time.Hour).Unix()}
		maps.Copy(claims, c.claims)
		header := http.Header{"Authorization": {"Bearer " + issuer.Sign(claims)}}
		expect(t, engine.Check(t.Context(), policy.Request{Header: header, Body: []byte(offer("a"))}), c.want)
		expect(t, engine.Check(t.Context(), policy.Request{Claims: claims, Body: []byte(offer("a"))}), c.want)
	}
}
