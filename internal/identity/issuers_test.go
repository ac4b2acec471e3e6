package identity

import (
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"math/big"
	"slices"
	"testing"
)

// certificate is for rsaKey. Go parses none whose serial number is negative.
func certificate(serial byte) []string {
	const mark = 0x5a
	template := &x509.Certificate{SerialNumber: big.NewInt(mark)}
	der := must(x509.CreateCertificate(rand.Reader, template, template, rsaKey().Public(), rsaKey()))
	der[slices.Index(der[12:], mark)+12] = serial
	return []string{base64.StdEncoding.EncodeToString(der)}
}

// Each case has the shape of that issuer's keys and tokens, signed with a key of the test's.
func TestShapesOfIssuers(t *testing.T) {
	sig := object{"use": "sig", "alg": "RS256"}
	for issuer, c := range map[string]struct {
		key, header, claims object
		groupsClaim         string
	}{
		"Auth0": {
			key: object{"use": "sig", "alg": "RS256", "x5t": "a", "x5c": certificate(1)}, header: object{"typ": "at+jwt"},
			claims:      object{"aud": []string{"tools", issuerName + "/userinfo"}, "scope": "openid send", "https://example.org/groups": []string{"editors"}},
			groupsClaim: "https://example.org/groups",
		},
		"Cognito": {
			key:         sig,
			claims:      object{"aud": nil, "client_id": "tools", "token_use": "access", "scope": "send", "cognito:groups": []string{"editors"}},
			groupsClaim: "cognito:groups",
		},
		"Entra": {
			key: object{"use": "sig", "x5t": "a", "x5c": certificate(1), "issuer": issuerName}, header: object{"typ": "JWT", "x5t": "a"},
			claims: object{"nbf": start.Unix(), "scp": "read send", "roles": []string{"editors"}}, groupsClaim: "roles",
		},
		"Google": {key: sig, header: object{"typ": "JWT"}, claims: object{"azp": "1", "hd": "editors"}, groupsClaim: "hd"},
		"Keycloak": {
			key: object{"use": "sig", "alg": "RS256", "x5t#S256": "a", "x5c": certificate(1)}, header: object{"typ": "JWT"},
			claims:      object{"typ": "Bearer", "nbf": 0, "aud": []string{"account", "tools"}, "scope": "send", "realm_access": object{"roles": []string{"editors"}}},
			groupsClaim: "realm_access.roles",
		},
		"Kubernetes": {
			key: sig, claims: object{"aud": []string{"tools"}, "nbf": start.Unix(), "kubernetes.io": object{"namespace": "editors"}},
			groupsClaim: "kubernetes.io.namespace",
		},
		"Okta":   {key: sig, claims: object{"scp": []string{"send"}, "groups": []string{"editors"}}},
		"SPIFFE": {key: object{"use": "jwt-svid"}, header: object{"typ": "JOSE"}, claims: object{"groups": "editors"}},
		"an old certificate": {
			key: object{"x5c": certificate(0x80)}, claims: object{"exp": float64(start.Unix()) + 0.5, "groups": "editors"},
		},
		"members that are empty or unknown": {
			key: object{"alg": "", "use": "", "x5c": nil, "key_ops": []string{"verify", "future"}}, claims: object{"groups": "editors"},
		},
	} {
		t.Run(issuer, func(t *testing.T) {
			keys, err := StaticKeys([]byte(jwksOf(jwkOf(rsaKey().Public(), c.key))))
			if err != nil {
				t.Fatal(err)
			}
			config := trusting(keys)
			config.GroupsClaim = c.groupsClaim
			caller := wantCaller(t, New(config), bearing(sign(rsaKey(), "RS256", c.header, claims(c.claims))), start, "ada")
			hasScopes := c.claims["scope"] != nil || c.claims["scp"] != nil
			if !slices.Equal(caller.Groups, []string{"editors"}) || slices.Contains(caller.Scopes, "send") != hasScopes {
				t.Errorf("got %+v", caller)
			}
		})
	}
}

func TestOnlyASpaceSeparatesScopes(t *testing.T) {
	caller := callerOf(object{"scope": " a\u00a0admin  b\tadmin"}, "groups")
	if want := []string{"a\u00a0admin", "b\tadmin"}; !slices.Equal(caller.Scopes, want) {
		t.Errorf("got %q, want %q", caller.Scopes, want)
	}
}
