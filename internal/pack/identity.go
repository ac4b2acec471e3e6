package pack

import (
	"cmp"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
)

type identitySettings struct {
	Required       bool                                `key:"required" about:"Refuses anonymous callers."`
	AnonymousState bool                                `key:"anonymous_state" about:"Lets anonymous callers keep state, all as one."`
	Peers          []string                            `key:"peers" about:"Patterns for the mTLS principals that count as callers."`
	JWT            *jwtSettings                        `key:"jwt" about:"The issuer whose tokens name callers."`
	Grants         packfile.Map[[]packfile.At[string]] `key:"grants" about:"Scopes to add, by a caller's id or group:NAME."`
}

type jwtSettings struct {
	Position    packfile.Position
	Issuer      packfile.At[string]   `key:"issuer" is:"required" about:"The exact iss of the tokens to verify."`
	Audience    []packfile.At[string] `key:"audience" is:"required,lone" about:"One audience, or a list."`
	JWKS        packfile.At[string]   `key:"jwks" is:"required" about:"The issuer's public keys: a file beside the pack, or a URL."`
	Header      string                `key:"header" about:"The header with the token. By default, authorization."`
	GroupsClaim string                `key:"groups_claim" about:"The claim with the groups. By default, groups."`
}

// callers is a pack's way of telling who calls.
type callers struct {
	*identity.Identifier
	required       bool
	anonymousState bool
	hasSources     bool   // it names an issuer or peers
	tokenHeader    string // to keep from the upstream, which may be a vendor
	signInIssuer   string
}

// SignInIssuer is the URL of the issuer at which an OAuth client can get a token
// for this pack, or "". Such a client sends its token in no header but authorization.
func (p *Pack) SignInIssuer() string { return p.callers.signInIssuer }

func newCallers(file *packfile.File, settings identitySettings) callers {
	c := callers{required: settings.Required, anonymousState: settings.AnonymousState}
	c.hasSources = settings.JWT != nil || len(settings.Peers) > 0
	config := identity.Config{Peers: settings.Peers}
	for _, grant := range settings.Grants {
		config.Grants = append(config.Grants, identity.Grant{Who: grant.Key.Value, Scopes: packfile.Values(grant.Value)})
	}
	if settings.JWT != nil {
		config.JWT = newJWT(file, settings.JWT)
		config.GroupsClaim = settings.JWT.GroupsClaim
		if config.JWT.Header != "Authorization" {
			c.tokenHeader = strings.ToLower(config.JWT.Header)
		} else if isWebAddress(config.JWT.Issuer) {
			c.signInIssuer = config.JWT.Issuer
		}
	}
	c.Identifier = identity.New(config)
	return c
}

func newJWT(file *packfile.File, settings *jwtSettings) *identity.JWT {
	isIncomplete := settings.Issuer.Value == "" || len(settings.Audience) == 0
	if settings.JWKS.IsSet() && isIncomplete {
		file.Errorf(settings.Position, "jwt needs an issuer and an audience, or tokens meant for others would pass")
	}
	checkClaim(file, "issuer", settings.Issuer)
	checkClaim(file, "audience", settings.Audience...)
	return &identity.JWT{
		Issuer:    settings.Issuer.Value,
		Audiences: packfile.Values(settings.Audience),
		Header:    http.CanonicalHeaderKey(cmp.Or(settings.Header, "authorization")),
		Keys:      loadKeys(file, settings.JWKS),
	}
}

func isWebAddress(text string) bool {
	return strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")
}

// checkClaim refuses a value that no token will have, under which nobody could sign in.
func checkClaim(file *packfile.File, name string, values ...packfile.At[string]) {
	for _, written := range values {
		if tool.LooksMistyped(written.Value) {
			file.Errorf(written.Position, "the %s %+q has curly quotes, outer spaces or an invisible character; retype it", name, written.Value)
		} else if strings.Contains(written.Value, "${") {
			file.Errorf(written.Position, "the %s %q is taken as written, since a pack expands no variables; write the value", name, written.Value)
		}
	}
}

func loadKeys(file *packfile.File, source packfile.At[string]) *identity.Keys {
	if !source.IsSet() {
		return nil
	}
	if address, err := url.Parse(source.Value); err == nil && address.Host != "" {
		isSafe := address.Scheme == "https" || (address.Scheme == "http" && IsLoopback(address.Hostname()))
		if !isSafe {
			file.Errorf(source.Position, "whoever can change the keys can be anyone; use https://, or a file")
		}
		return identity.RemoteKeys(source.Value)
	}
	document, err := file.JSONBeside(source.Value)
	if err != nil {
		file.Errorf(source.Position, "jwks: %v", err)
		return nil
	}
	keys, err := identity.StaticKeys(document)
	if err != nil {
		file.Errorf(source.Position, "jwks: %v", err)
	}
	return keys
}

// IsLoopback reports whether a host's name or address is that of this machine.
func IsLoopback(hostname string) bool {
	address, _ := netip.ParseAddr(hostname) // the zero address is not loopback
	return address.IsLoopback() || hostname == "localhost"
}
