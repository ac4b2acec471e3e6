package identity

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/strictjson"
)

// otherKinds are JWTs that an issuer signs with the same keys, and that admit
// nobody. Most access tokens say only "JWT", so no "typ" can be required.
var otherKinds = []string{"logout+jwt", "secevent+jwt", "token-introspection+jwt", "oauth-id-jag+jwt", "id_token+jwt", "dpop+jwt"}

// A token is a JWT of which nothing is proven yet.
type token struct {
	header, signature string // still encoded
	signed            string // the text that the signature covers
	payload           strictjson.Value
}

// tokenOf reports whether text is a JWT that claims to be from issuer.
func tokenOf(issuer, text string) (token, bool) {
	header, rest, _ := strings.Cut(text, ".")
	body, signature, found := strings.Cut(rest, ".")
	if !found {
		return token{}, false
	}
	payload := parseSegment(body)
	for name, claim := range payload.Members() {
		if name == "iss" && claim.Text() == issuer {
			return token{header, signature, text[:len(header)+1+len(body)], payload}, true
		}
	}
	return token{}, false
}

// decodeSegment returns nil for what is not base64url. Some issuers pad.
func decodeSegment(segment string) []byte {
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(segment, "="))
	if err != nil {
		return nil
	}
	return data
}

// parseSegment returns the absent Value for what is not a JSON object.
func parseSegment(segment string) strictjson.Value {
	value, err := strictjson.Parse(decodeSegment(segment))
	if err != nil || !value.IsObject() {
		return strictjson.Value{}
	}
	return value
}

func decodeObject(value strictjson.Value) (map[string]strictjson.Tree, bool) {
	budget := len(value.Raw)
	tree, err := value.Decode(&budget)
	object, ok := tree.(map[string]strictjson.Tree)
	return object, ok && err == nil
}

// verify checks the signature, and returns the key set that vouches for it.
func (t token) verify(ctx context.Context, keys *Keys, now time.Time) (*keySet, error) {
	s, err := t.readSignature()
	if err != nil {
		return nil, err
	}
	set, err := keys.current(ctx, now)
	if err != nil {
		return nil, err
	}
	if set.verifies(s) {
		return set, nil
	}
	if !set.knows(s.keyID) {
		newer, err := keys.refreshed(ctx, now)
		if err != nil {
			return nil, err
		}
		if newer != set && newer.verifies(s) {
			return newer, nil
		}
	}
	return nil, refusal("no key of the issuer fits its signature and algorithm; get a new token, or check identity.jwt.jwks in the pack")
}

func (t token) readSignature() (signature, error) {
	header, ok := decodeObject(parseSegment(t.header))
	if !ok {
		return signature{}, refusal("its header cannot be read; send the token as it was issued")
	}
	if _, critical := header["crit"]; critical {
		return signature{}, refusal(`its header lists extensions under "crit"; have the issuer leave them out`)
	}
	algorithm, _ := header["alg"].(string)
	keyID, _ := header["kid"].(string)
	kind, _ := header["typ"].(string)
	switch {
	case slices.Contains(otherKinds, strings.TrimPrefix(strings.ToLower(kind), "application/")):
		return signature{}, refusal(`its "typ" says that it is not for calling an API; get an access token`)
	case t.signature == "" || strings.EqualFold(algorithm, "none"):
		return signature{}, refusal("it is unsigned; get a signed token from the issuer")
	case !slices.Contains(allAlgorithms, algorithm):
		return signature{}, refusal("its algorithm is symmetric or unknown; have the issuer sign with one of " + strings.Join(allAlgorithms, ", "))
	}
	return signature{algorithm, keyID, []byte(t.signed), decodeSegment(t.signature)}, nil
}
