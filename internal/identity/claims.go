package identity

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// ErrExpired is the refusal of a token that has passed every other check.
var ErrExpired = refusal("it has expired; get a new one")

const clockSkew = 60 * time.Second

// A proof is a token that has passed every check but the clock's.
type proof struct {
	caller             tool.Caller
	notBefore, expires float64 // in seconds since 1970
}

func (i *Identifier) readClaims(payload strictjson.Value) (*proof, error) {
	claims, ok := decodeObject(payload)
	if !ok {
		return nil, refusal("it repeats a claim or holds a huge number; have the issuer correct it")
	}
	if err := checkIsBearerToken(claims); err != nil {
		return nil, err
	}
	expires, ok := seconds(claims["exp"])
	if !ok {
		return nil, refusal(`it has no numeric "exp" claim; have the issuer set an expiry`)
	}
	notBefore, ok := seconds(claims["nbf"])
	if !ok && claims["nbf"] != nil {
		return nil, refusal(`its "nbf" claim is not a number; have the issuer correct it`)
	}
	if !slices.ContainsFunc(audiences(claims), func(audience string) bool { return slices.Contains(i.jwt.Audiences, audience) }) {
		return nil, refusal(fmt.Sprintf("it is not meant for this audience; get a token for one of %q", i.jwt.Audiences))
	}
	if subject(claims) == "" {
		return nil, refusal(`it has no "sub" claim; get a token that names its subject`)
	}
	return &proof{i.Grant(callerOf(claims, i.groupsClaim)), notBefore, expires}, nil
}

// otherUses are what issuers call the tokens that are not for an API: Cognito
// in the claim token_use, and Keycloak in the claim typ.
var otherUses = []string{"id", "refresh", "offline", "logout"}

// checkIsBearerToken refuses a token that says that holding it is not enough to call an API.
func checkIsBearerToken(claims map[string]strictjson.Tree) error {
	for _, name := range []string{"token_use", "typ"} {
		if use, _ := claims[name].(string); slices.Contains(otherUses, strings.ToLower(use)) {
			return refusal(fmt.Sprintf("its %q claim says that it is not for calling an API; send an access token", name))
		}
	}
	if claims["cnf"] != nil {
		return refusal(`its "cnf" claim binds it to a key, whose possession toolgate cannot check; send a bearer token`)
	}
	return nil
}

// audiences allows for Cognito, whose access tokens name the client and no audience.
func audiences(claims map[string]strictjson.Tree) []string {
	if use, _ := claims["token_use"].(string); use == "access" && claims["aud"] == nil {
		return texts(claims["client_id"])
	}
	return texts(claims["aud"])
}

func seconds(claim strictjson.Tree) (float64, bool) {
	number, _ := claim.(json.Number)
	value, err := number.Float64()
	return value, err == nil
}

// at returns the caller if the token is valid at that time.
func (p *proof) at(now time.Time) (tool.Caller, error) {
	switch {
	case float64(now.Add(-clockSkew).Unix()) >= p.expires:
		return tool.Caller{}, ErrExpired
	case float64(now.Add(clockSkew).Unix()) < p.notBefore:
		return tool.Caller{}, refusal("it is not valid yet; wait, or check the clocks of the issuer and the gateway")
	}
	return p.caller, nil
}
