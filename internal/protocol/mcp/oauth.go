package mcp

import (
	"encoding/json"
	"fmt"
	"strings"
)

// metadataPrefix comes before a resource's path in that of its metadata (RFC 9728).
const metadataPrefix = "/.well-known/oauth-protected-resource"

// ResourcePath returns the path of the resource whose metadata is at path, and
// reports whether any is.
func ResourcePath(path string) (string, bool) {
	rest, isMetadata := strings.CutPrefix(path, metadataPrefix)
	return rest, isMetadata && (rest == "" || rest[0] == '/')
}

// A Resource is an MCP server as its OAuth clients address it. Its host and its
// path are the client's own words, and may hold anything.
type Resource struct{ Scheme, Host, Path string }

func (r Resource) url(prefix string) string {
	return r.Scheme + "://" + escape(r.Host, ":[]") + prefix + escape(r.Path, "/%:@+!$&'()*;")
}

// escape percent-encodes all but unreserved characters and those to keep.
// Clients search a challenge with patterns, so quoting alone would not do.
func escape(text, keep string) string {
	var escaped strings.Builder
	for _, c := range []byte(text) {
		isLetter := ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
		isDigit := '0' <= c && c <= '9'
		if isLetter || isDigit || strings.IndexByte("-._~"+keep, c) >= 0 {
			escaped.WriteByte(c)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", c)
		}
	}
	return escaped.String()
}

// Metadata is the JSON that tells a client where to sign in, and which scopes to ask for.
func (r Resource) Metadata(issuer string, scopes []string) string {
	document, _ := json.Marshal(struct { // strings always encode
		Resource             string   `json:"resource"`
		AuthorizationServers []string `json:"authorization_servers"`
		BearerMethods        []string `json:"bearer_methods_supported"`
		Scopes               []string `json:"scopes_supported,omitempty"`
	}{r.url(""), []string{issuer}, []string{"header"}, scopes})
	return string(document)
}

// A Challenge asks a client to sign in, or to get more scopes.
type Challenge struct {
	Resource Resource
	Error    string // invalid_token, insufficient_scope, or none
	Scopes   []string
}

// String is the value of WWW-Authenticate.
func (c Challenge) String() string {
	text := `Bearer realm="toolgate"`
	if c.Error != "" {
		text += `, error="` + c.Error + `"`
	}
	var scopes []string
	for _, scope := range c.Scopes {
		if isScopeToken(scope) {
			scopes = append(scopes, scope)
		}
	}
	if len(scopes) > 0 {
		text += `, scope="` + strings.Join(scopes, " ") + `"`
	}
	return text + `, resource_metadata="` + c.Resource.url(metadataPrefix) + `"`
}

// isScopeToken reports whether OAuth lets a client ask for the scope.
func isScopeToken(scope string) bool {
	isBarred := func(c rune) bool { return c <= ' ' || c > '~' || c == '"' || c == '\\' }
	return scope != "" && !strings.ContainsFunc(scope, isBarred)
}
