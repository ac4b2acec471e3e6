package harness

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Issuer signs tokens as the briefing pack expects them, with a key of its own
// and another library than the one with which toolgate reads them.
type Issuer struct {
	JWKS string // on one line
	key  ed25519.PrivateKey
}

// Claims are a token's.
type Claims = jwt.MapClaims

// NewIssuer makes a key. Every issuer's has the same id.
func NewIssuer(t testing.TB) Issuer {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	const set = `{"keys":[{"kty":"OKP","crv":"Ed25519","alg":"EdDSA","kid":"test","x":%q}]}`
	return Issuer{fmt.Sprintf(set, base64.RawURLEncoding.EncodeToString(public)), private}
}

// Token signs the claims, with a valid iss, aud and exp where they have none.
func (i Issuer) Token(t testing.TB, claims Claims) string {
	t.Helper()
	all := Claims{"iss": "https://id.example.org", "aud": "briefings", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, claims)
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, all)
	token.Header["kid"] = "test"
	signed, err := token.SignedString(i.key)
	must(t, err)
	return signed
}
