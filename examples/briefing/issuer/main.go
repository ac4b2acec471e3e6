// Command issuer plays the identity provider of the briefing example. It makes
// a key, and writes its public half and three tokens into a folder. The private
// half is never saved.
package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log"
	"os"
	"time"

	"github.com/lestrrat-go/jwx/v3/jwa"
	"github.com/lestrrat-go/jwx/v3/jwk"
	"github.com/lestrrat-go/jwx/v3/jwt"
)

var scopeOf = map[string]string{"editor": "briefings:send", "intern": "briefings:read", "approver": "toolgate:approve"}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: issuer FOLDER")
	}
	if err := issue(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func issue(path string) error {
	folder, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	key, err := newKey()
	if err != nil {
		return err
	}
	for subject, scope := range scopeOf {
		token, err := sign(key, subject, scope)
		if err != nil {
			return err
		}
		if err := folder.WriteFile(subject+".jwt", token, 0o600); err != nil {
			return err
		}
	}
	public, err := key.PublicKey()
	if err != nil {
		return err
	}
	keys, err := json.MarshalIndent(map[string][]jwk.Key{"keys": {public}}, "", "  ")
	if err != nil {
		return err
	}
	return folder.WriteFile("keys.json", append(keys, '\n'), 0o600)
}

func newKey() (jwk.Key, error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	key, err := jwk.Import(private)
	if err != nil {
		return nil, err
	}
	return key, errors.Join(jwk.AssignKeyID(key), key.Set(jwk.AlgorithmKey, jwa.ES256()))
}

func sign(key jwk.Key, subject, scope string) ([]byte, error) {
	token, err := jwt.NewBuilder().
		Issuer("https://id.example.org").Audience([]string{"briefings"}).
		Subject(subject).Claim("scope", scope).
		Expiration(time.Now().Add(12 * time.Hour)).
		Build()
	if err != nil {
		return nil, err
	}
	return jwt.Sign(token, jwt.WithKey(jwa.ES256(), key))
}
