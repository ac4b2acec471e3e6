package identity

import (
	"testing"

	"toolgate.example/toolgate/internal/strictjson"
)

func TestOnlyAnAddressThatTheProviderVouchesForIsVerified(t *testing.T) {
	type claims = map[string]strictjson.Tree
	const email, upn = "ann@example.org", "boss@example.org"
	for _, c := range []struct {
		name   string
		claims claims
		want   string
	}{
		{"verified", claims{"email": email, "email_verified": true, "upn": upn}, email},
		{"Cognito", claims{"email": email, "email_verified": "true"}, email},
		{"nothing said", claims{"email": email}, ""},
		{"Keycloak with a chosen name", claims{"email": email, "email_verified": false, "upn": upn}, ""},
		{"Entra with a upn", claims{"email": email, "upn": upn}, upn},
		{"Entra with a verified domain", claims{"email": email, "xms_edov": true}, email},
		{"Entra with another domain", claims{"email": email, "xms_edov": false}, ""},
	} {
		var profile Profile
		profile.Add(c.claims, "groups")
		if profile.Email != c.want {
			t.Errorf("%s: got %q, want %q", c.name, profile.Email, c.want)
		}
	}
}
