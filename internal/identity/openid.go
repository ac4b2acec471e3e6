package identity

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// A Profile is what an OpenID provider says of a person.
type Profile struct {
	Email                   string   // empty unless the provider has verified it
	Aliases, Scopes, Groups []string // an alias is any name by which a caller could be the same person
}

// aliasClaims are where providers put a person's other names. oid is Entra's, whose subjects differ between clients.
var aliasClaims = []string{"email", "preferred_username", "upn", "oid"}

// Add takes in the claims of an ID token or of a UserInfo response, which the caller has verified.
func (p *Profile) Add(claims map[string]strictjson.Tree, groupsClaim string) {
	caller := callerOf(claims, groupsClaim)
	p.Scopes = union(p.Scopes, caller.Scopes)
	p.Groups = union(p.Groups, caller.Groups)
	for _, name := range aliasClaims {
		p.Aliases = union(p.Aliases, texts(claims[name]))
	}
	if p.Email == "" {
		p.Email = verifiedEmail(claims)
	}
}

// verifiedEmail allows for Cognito, which writes true as a string, and for Entra, which has
// xms_edov in place of email_verified, and whose upn only an administrator sets.
// Keycloak has email_verified, and its upn is a name that people may choose.
func verifiedEmail(claims map[string]strictjson.Tree) string {
	email, _ := claims["email"].(string)
	upn, _ := claims["upn"].(string)
	switch {
	case isTrue(claims["email_verified"]):
		return email
	case claims["email_verified"] != nil:
		return ""
	case upn == "" && isTrue(claims["xms_edov"]):
		return email
	default:
		return upn
	}
}

func isTrue(claim strictjson.Tree) bool { return claim == true || claim == "true" }

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// maxEmail is the length of the longest mail address.
const maxEmail = 254

// EmailOf returns the mail address that a caller's token gives, verified or not, or nothing.
func EmailOf(caller *tool.Caller) string {
	for _, name := range aliasClaims {
		if address, _ := caller.Claims[name].(string); strings.Contains(address, "@") && len(address) <= maxEmail {
			return strings.Clone(address)
		}
	}
	return ""
}

// HasIssuer reports whether callers' tokens are verified here, and come from that issuer.
func (i *Identifier) HasIssuer(issuer string) bool { return i.jwt != nil && i.jwt.Issuer == issuer }
