// Package identitytest issues JWTs for tests.
package identitytest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"testing"

	"github.com/lestrrat-go/jwx/v3/jwa"
	"github.com/lestrrat-go/jwx/v3/jwk"
	"github.com/lestrrat-go/jwx/v3/jws"
)

// An Issuer has one ES256 key, with an id of its own.
type Issuer struct {
	tb  testing.TB
	key jwk.Key
}

// New generates the key.
func New(tb testing.TB) *Issuer {
	tb.Helper()
	i := &Issuer{tb: tb}
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	i.check(err)
	i.key, err = jwk.Import(private)
	i.check(err)
	i.check(jwk.AssignKeyID(i.key))
	i.check(i.key.Set(jwk.AlgorithmKey, jwa.ES256()))
	return i
}

// JWKS returns the public key set, as one line of JSON.
func (i *Issuer) JWKS() string {
	public, err := i.key.PublicKey()
	i.check(err)
	jwks, err := json.Marshal(map[string][]jwk.Key{"keys": {public}})
	i.check(err)
	return string(jwks)
}

// Sign returns a JWT with exactly these claims: it adds no iss, aud or exp.
func (i *Issuer) Sign(claims map[string]any) string {
	payload, err := json.Marshal(claims)
	i.check(err)
	token, err := jws.Sign(payload, jws.WithKey(jwa.ES256(), i.key))
	i.check(err)
	return string(token)
}

func (i *Issuer) check(err error) {
	i.tb.Helper()
	if err != nil {
		i.tb.Fatal(err)
	}
}
