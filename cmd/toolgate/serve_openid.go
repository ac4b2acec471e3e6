package main

import (
	"errors"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/admin"
)

type openIDFlags struct {
	OIDCIssuer      string        `name:"oidc-issuer" placeholder:"URL" help:"The OpenID provider at which people sign in to the console (off)."`
	OIDCClientID    string        `name:"oidc-client-id" placeholder:"ID" help:"The console's id at that provider. Its secret is read from TOOLGATE_OIDC_CLIENT_SECRET."`
	OIDCScopes      []string      `name:"oidc-scopes" default:"email,profile" placeholder:"SCOPE" help:"What to ask the provider for, beside openid (${default})."`
	OIDCGroupsClaim string        `name:"oidc-groups-claim" default:"groups" placeholder:"CLAIM" help:"The claim, or dotted path, that has a person's groups (${default})."`
	OIDCSession     time.Duration `name:"oidc-session" default:"8h" placeholder:"DURATION" help:"How long such a sign-in lasts (${default})."`
}

// openID returns nil without --oidc-issuer. console is where people reach the console.
func (f *openIDFlags) openID(console *url.URL) (*admin.OpenID, error) {
	issuer, isWeb := parseWebURL(f.OIDCIssuer)
	switch {
	case f.OIDCIssuer == "" && f.OIDCClientID == "":
		return nil, nil
	case f.OIDCIssuer == "" || f.OIDCClientID == "":
		return nil, errors.New("--oidc-issuer and --oidc-client-id go together; give both")
	case !isWeb || (issuer.Scheme != "https" && !isLoopbackName(issuer.Hostname())):
		return nil, errors.New("--oidc-issuer: give an https URL, exactly as the provider's tokens have it; http is only for loopback")
	case console.Host == "":
		return nil, errors.New("--oidc-issuer needs --admin-url, the console's address to which the provider sends people back")
	case f.OIDCSession < time.Second:
		return nil, errors.New("--oidc-session must be at least 1s")
	}
	return &admin.OpenID{
		Issuer:       f.OIDCIssuer,
		ClientID:     f.OIDCClientID,
		ClientSecret: strings.TrimSpace(os.Getenv("TOOLGATE_OIDC_CLIENT_SECRET")),
		Scopes:       strings.Fields(strings.Join(f.OIDCScopes, " ")), // OAuth writes them with spaces
		GroupsClaim:  f.OIDCGroupsClaim,
		SessionTime:  f.OIDCSession,
	}, nil
}

func isLoopbackName(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || (err == nil && address.IsLoopback())
}
