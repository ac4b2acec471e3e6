package identity

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/lestrrat-go/jwx/v3/jwk"
	"github.com/lestrrat-go/jwx/v3/jws/jwsbb"
)

// The key decides which algorithms count, never the token.
var (
	rsaAlgorithms     = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512"}
	curveAlgorithms   = map[string][]string{"P-256": {"ES256"}, "P-384": {"ES384"}, "P-521": {"ES512"}}
	edwardsAlgorithms = []string{"EdDSA", "Ed25519"}
	allAlgorithms     = slices.Concat(rsaAlgorithms, []string{"ES256", "ES384", "ES512"}, edwardsAlgorithms)
)

// A keySet is one version of a JWKS. It never changes.
type keySet struct {
	keys   []key
	digest [sha256.Size]byte
}

type key struct {
	id         string
	algorithms []string
	public     crypto.PublicKey
}

// keyLabels is what a JWK says about itself.
type keyLabels struct {
	Type       string   `json:"kty"`
	ID         string   `json:"kid"`
	Algorithm  string   `json:"alg"`
	Use        string   `json:"use"`
	Operations []string `json:"key_ops"`
	Private    string   `json:"d"`
}

// parseKeySet skips the keys that it cannot use, since issuers publish keys
// for encryption, and of new kinds, beside those that they sign with.
func parseKeySet(jwks []byte) (*keySet, error) {
	var document struct{ Keys []json.RawMessage }
	if json.Unmarshal(jwks, &document) != nil || document.Keys == nil {
		return nil, errors.New(`it is not a JWKS, a JSON object with a "keys" list; use what the issuer serves at its jwks_uri`)
	}
	set := &keySet{digest: sha256.Sum256(jwks)}
	for at, raw := range document.Keys {
		var labels keyLabels
		err := json.Unmarshal(raw, &labels)
		switch {
		case labels.Type == "oct":
			return nil, fmt.Errorf("its key %d is symmetric, so whoever reads it can sign; list only public keys", at+1)
		case labels.Private != "":
			return nil, fmt.Errorf("its key %d is private; list only public keys", at+1)
		case err == nil && labels.allowVerifying():
			if parsed := parseKey(raw, labels); len(parsed.algorithms) > 0 {
				set.keys = append(set.keys, parsed)
			}
		}
	}
	if len(set.keys) == 0 {
		return nil, errors.New("it has no usable key; list a public signing key: RSA of 2048 bits or more, P-256, P-384, P-521 or Ed25519")
	}
	return set, nil
}

func (l keyLabels) allowVerifying() bool {
	return l.Use != "enc" && (len(l.Operations) == 0 || slices.Contains(l.Operations, "verify"))
}

// parseKey gives an unusable key no algorithms.
func parseKey(raw []byte, labels keyLabels) key {
	public, err := publicKey(raw)
	if err != nil {
		return key{}
	}
	parsed := key{id: labels.ID, public: public}
	switch public := public.(type) {
	case *rsa.PublicKey:
		parsed.algorithms = rsaAlgorithms
	case *ecdsa.PublicKey:
		parsed.algorithms = curveAlgorithms[public.Params().Name]
	case ed25519.PublicKey:
		parsed.algorithms = edwardsAlgorithms
	}
	if labels.Algorithm != "" {
		parsed.algorithms = slices.DeleteFunc(slices.Clone(parsed.algorithms), func(name string) bool { return name != labels.Algorithm })
	}
	return parsed
}

// publicKey shows jwk only the key itself. It would refuse one for a member
// that is of no use here, such as a certificate that Go cannot parse.
func publicKey(raw []byte) (crypto.PublicKey, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(raw, &members); err != nil {
		return nil, err
	}
	maps.DeleteFunc(members, func(name string, _ json.RawMessage) bool {
		return !slices.Contains([]string{"kty", "n", "e", "crv", "x", "y"}, name)
	})
	bare, err := json.Marshal(members)
	if err != nil {
		return nil, err
	}
	described, err := jwk.ParseKey(bare)
	if err != nil {
		return nil, err
	}
	return jwk.PublicRawKeyOf(described)
}

type signature struct {
	algorithm, keyID string
	signed, value    []byte
}

func (set *keySet) verifies(s signature) bool {
	return slices.ContainsFunc(set.keys, func(k key) bool {
		return (k.id == s.keyID || k.id == "" || s.keyID == "") &&
			slices.Contains(k.algorithms, s.algorithm) &&
			jwsbb.Verify(k.public, s.algorithm, s.signed, s.value) == nil
	})
}

func (set *keySet) knows(keyID string) bool {
	return keyID != "" && slices.ContainsFunc(set.keys, func(k key) bool { return k.id == keyID })
}
