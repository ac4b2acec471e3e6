package identity

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"maps"
	"math/big"
	mathrand "math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lestrrat-go/jwx/v3/jwk"
	"github.com/lestrrat-go/jwx/v3/jws/jwsbb"

	"toolgate.example/toolgate/internal/testutil/identitytest"
)

var rsaKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

func jwkOf(key any, labels object) object {
	var fields object
	must(0, json.Unmarshal(must(json.Marshal(must(jwk.Import(key)))), &fields))
	maps.Copy(fields, labels)
	return fields
}

func jwksOf(keys ...object) string { return string(must(json.Marshal(object{"keys": keys}))) }

func sign(key any, algorithm string, header object, payload any) string {
	all := object{"alg": algorithm}
	maps.Copy(all, header)
	signed := segment(all) + "." + segment(payload)
	return signed + "." + base64.RawURLEncoding.EncodeToString(must(jwsbb.Sign(key, algorithm, []byte(signed), rand.Reader)))
}

func TestRefusedTokens(t *testing.T) {
	curve := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	jwks := jwksOf(jwkOf(rsaKey().Public(), object{"kid": "r", "alg": "RS256"}), jwkOf(curve.Public(), object{"kid": "e"}))
	i := New(trusting(static(jwks)))
	with := func(changes object) string { return sign(curve, "ES256", nil, claims(changes)) }
	good := strings.Split(with(nil), ".")
	for name, c := range map[string]struct{ token, cause string }{
		"expired":         {with(object{"exp": start.Unix() - 60}), "expired"},
		"early":           {with(object{"nbf": start.Unix() + 61}), "not valid yet"},
		"no exp":          {with(object{"exp": nil}), `"exp"`},
		"exp as text":     {with(object{"exp": "9999999999"}), `"exp"`},
		"nbf as text":     {with(object{"nbf": "9999999999"}), `"nbf"`},
		"no sub":          {with(object{"sub": nil}), `"sub"`},
		"no audience":     {with(object{"aud": nil}), "audience"},
		"other audience":  {with(object{"aud": []string{"tools2"}}), "audience"},
		"alg none":        {segment(object{"alg": "none"}) + "." + good[1] + ".", "unsigned"},
		"no signature":    {good[0] + "." + good[1] + ".", "unsigned"},
		"broken header":   {"!." + good[1] + "." + good[2], "header"},
		"changed claims":  {good[0] + "." + segment(claims(object{"sub": "root"})) + "." + good[2], "no key"},
		"fourth part":     {with(nil) + ".x", "no key"},
		"wrong key":       {identitytest.New(t).Sign(claims(nil)), "no key"},
		"other key's id":  {sign(curve, "ES256", object{"kid": "r"}, claims(nil)), "no key"},
		"wrong algorithm": {sign(rsaKey(), "PS256", nil, claims(nil)), "no key"},
		"symmetric":       {sign([]byte(jwks), "HS256", nil, claims(nil)), "symmetric"},
		"extension":       {sign(curve, "ES256", object{"crit": []string{"x"}}, claims(nil)), "crit"},
		"logout token":    {sign(curve, "ES256", object{"typ": "logout+jwt"}, claims(nil)), `"typ"`},
		"security event":  {sign(curve, "ES256", object{"typ": "Application/SecEvent+JWT"}, claims(nil)), `"typ"`},
		"other client":    {with(object{"aud": nil, "token_use": "access", "client_id": "payroll"}), "audience"},
		"client, and aud": {with(object{"aud": "payroll", "token_use": "access", "client_id": "tools"}), "audience"},
		"client alone":    {with(object{"aud": nil, "client_id": "tools"}), "audience"},
		"two issuers":     {sign(curve, "ES256", nil, json.RawMessage(`{"iss":"x","iss":"`+issuerName+`"}`)), "repeats"},
	} {
		t.Run(name, func(t *testing.T) {
			for range 2 { // the second time meets the cache
				wantError(t, i, bearing(c.token), start, ErrUnauthenticated, c.cause)
			}
		})
	}
	wantCaller(t, i, bearing(sign(rsaKey(), "RS256", object{"kid": "r"}, claims(nil))), start, "ada")
	wantCaller(t, i, bearing(with(object{"exp": start.Unix() - 59, "nbf": start.Unix() + 60, "aud": []string{"x", "agents"}})), start, "ada")
}

func TestKeysNeedNoLabels(t *testing.T) {
	_, edwards, _ := ed25519.GenerateKey(rand.Reader)
	signers := map[string]crypto.Signer{"EdDSA": edwards, "Ed25519": edwards}
	for algorithm, curve := range map[string]elliptic.Curve{"ES256": elliptic.P256(), "ES384": elliptic.P384(), "ES512": elliptic.P521()} {
		signers[algorithm] = must(ecdsa.GenerateKey(curve, rand.Reader))
	}
	for _, algorithm := range rsaAlgorithms {
		signers[algorithm] = rsaKey()
	}
	for algorithm, signer := range signers {
		t.Run(algorithm, func(t *testing.T) {
			i := New(trusting(static(jwksOf(object{"kty": "future"}, jwkOf(signer.Public(), nil)))))
			for _, header := range []object{nil, {"kid": "any"}} {
				wantCaller(t, i, bearing(sign(signer, algorithm, header, claims(nil))), start, "ada")
			}
		})
	}
}

func TestBadKeySets(t *testing.T) {
	public := rsaKey().Public()
	short := base64.RawURLEncoding.EncodeToString(new(big.Int).Rsh(rsaKey().N, 1024).Bytes())
	for _, c := range []struct{ jwks, cause string }{
		{"<html>", "not a JWKS"},
		{`{"jwks_uri": "x"}`, "not a JWKS"},
		{`{"keys": []}`, "no usable key"},
		{jwksOf(jwkOf(public, object{"use": "enc"})), "no usable key"},
		{jwksOf(jwkOf(public, object{"key_ops": []string{"encrypt"}})), "no usable key"},
		{jwksOf(jwkOf(public, object{"alg": "HS256"})), "no usable key"},
		{jwksOf(jwkOf(public, object{"n": short})), "no usable key"},
		{jwksOf(jwkOf(public, nil), jwkOf(rsaKey(), nil)), "key 2 is private"},
		{jwksOf(jwkOf([]byte("hunter2"), nil)), "key 1 is symmetric"},
	} {
		if _, err := StaticKeys([]byte(c.jwks)); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%.60s: got %v, want %q", c.jwks, err, c.cause)
		}
	}
}

func TestNoChangeToTheSignedTextPasses(t *testing.T) {
	issuer := identitytest.New(t)
	i := New(trusting(static(issuer.JWKS())))
	token := issuer.Sign(claims(nil))
	wantCaller(t, i, bearing(token), start, "ada")
	random := mathrand.New(mathrand.NewPCG(1, 2))
	for range 500 {
		changed := []byte(token)
		changed[random.IntN(strings.LastIndex(token, "."))] ^= byte(1 + random.IntN(127))
		if caller, _ := i.Identify(t.Context(), bearing(string(changed)), start); caller.ID != "" {
			t.Fatalf("%q passed", changed)
		}
	}
}

func TestCachedTokensObeyTheClock(t *testing.T) {
	issuer := identitytest.New(t)
	i := New(trusting(static(issuer.JWKS())))
	e := bearing(issuer.Sign(claims(object{"nbf": start.Unix()})))
	wantCaller(t, i, e, start, "ada")
	wantError(t, i, e, start.Add(25*time.Hour), ErrUnauthenticated, "expired")
	wantError(t, i, e, start.Add(-time.Hour), ErrUnauthenticated, "not valid yet")
}

func TestCacheIsBounded(t *testing.T) {
	var cache tokenCache
	signers := &keySet{}
	for n := range 200 {
		cache.put(strconv.Itoa(n)+strings.Repeat("x", 50_000), &proof{}, signers)
	}
	if held := len(cache.proofs) * 50_000; held > maxCachedBytes || held < maxCachedBytes/2 {
		t.Errorf("it holds %d bytes", held)
	}
}

func BenchmarkIdentify(b *testing.B) {
	config := trusting(static(jwksOf(jwkOf(rsaKey().Public(), nil))))
	shared := New(config)
	e := bearing(sign(rsaKey(), "RS256", nil, claims(nil)))
	b.Run("first sight", func(b *testing.B) {
		for b.Loop() {
			must(New(config).Identify(b.Context(), e, start))
		}
	})
	b.Run("cached", func(b *testing.B) {
		for b.Loop() {
			must(shared.Identify(b.Context(), e, start))
		}
	})
}
