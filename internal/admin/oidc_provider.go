package admin

import (
	"context"
	"crypto/hmac"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/strictjson"
)

const (
	providerTimeout   = 10 * time.Second // for all that one step of a sign-in asks of the provider
	discoveryLasts    = time.Minute
	maxProviderAnswer = 1 << 20
)

// OpenID is the provider at which people sign in. Nothing is asked of it until
// someone does, so one that is down stops nothing else.
type OpenID struct {
	Issuer, ClientID string
	ClientSecret     string   // empty for a public client
	Scopes           []string // to ask for, beside openid
	GroupsClaim      string
	SessionTime      time.Duration

	discovered atomic.Pointer[discovery]
}

type discovery struct {
	provider *oidc.Provider
	expires  time.Time
}

// A boundedTransport ends a long answer with an error, since go-oidc reads any to its end.
type boundedTransport struct{}

func (boundedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxProviderAnswer)
	return response, nil
}

// providerContext gives the libraries a client that does not wait for ever.
func providerContext(r *http.Request) (context.Context, context.CancelFunc) {
	client := &http.Client{Transport: boundedTransport{}, Timeout: providerTimeout}
	return context.WithTimeout(oidc.ClientContext(r.Context(), client), providerTimeout)
}

// signInFailure keeps the provider's own words to the log, since anyone can see a sign-in page.
func signInFailure(status int, causeAndCure string, err error) error {
	slog.Warn("a sign-in with OpenID Connect failed", "cause", causeAndCure, "error", err)
	return refuse(status, "%s; toolgate's error log has more", causeAndCure)
}

func (o *OpenID) discover(ctx context.Context) (*oidc.Provider, error) {
	if known := o.discovered.Load(); known != nil && time.Now().Before(known.expires) {
		return known.provider, nil
	}
	provider, err := oidc.NewProvider(ctx, o.Issuer)
	if err != nil {
		return nil, signInFailure(http.StatusServiceUnavailable, "the provider cannot be reached, or is not the one in --oidc-issuer; try again, or sign in with a token", err)
	}
	o.discovered.Store(&discovery{provider: provider, expires: time.Now().Add(discoveryLasts)})
	return provider, nil
}

func (o *OpenID) client(provider *oidc.Provider, callback string) *oauth2.Config {
	endpoint := provider.Endpoint()
	if o.ClientSecret == "" {
		endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	scopes := slices.Compact(slices.Sorted(slices.Values(append([]string{oidc.ScopeOpenID}, o.Scopes...))))
	return &oauth2.Config{ClientID: o.ClientID, ClientSecret: o.ClientSecret, Endpoint: endpoint, RedirectURL: callback, Scopes: scopes}
}

// redeem turns the code of a flow into the person who signed in. No token is kept.
func (o *OpenID) redeem(ctx context.Context, callback, code string, f flow) (*approvals.Person, error) {
	provider, err := o.discover(ctx)
	if err != nil {
		return nil, err
	}
	tokens, err := o.client(provider, callback).Exchange(ctx, code, oauth2.VerifierOption(f.verifier))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// Its body may repeat the code or the secret.
		cause := fmt.Errorf("HTTP %d, %.100q", refused.Response.StatusCode, refused.ErrorCode)
		return nil, signInFailure(http.StatusBadGateway, "the provider refused to finish the sign-in; try again, or check --oidc-client-id and TOOLGATE_OIDC_CLIENT_SECRET", cause)
	}
	if err != nil {
		return nil, signInFailure(http.StatusServiceUnavailable, "the provider cannot be reached; try again, or sign in with a token", err)
	}
	subject, claims, err := o.verify(ctx, provider, tokens, f)
	if err != nil {
		return nil, signInFailure(http.StatusUnauthorized, "the provider's ID token is not valid for this sign-in; try again", err)
	}

	// A response with no scope means "as asked" to OAuth, and nothing here: asking gives no right.
	granted, _ := tokens.Extra("scope").(string)
	profile := identity.Profile{Scopes: strings.Fields(granted)}
	profile.Add(claims, o.GroupsClaim)
	more, err := userInfo(ctx, provider, tokens, subject)
	if err != nil {
		// Entra refuses a token that has an API's scope, and its ID token says all.
		slog.Warn("the provider's UserInfo cannot be read, so only the ID token counts", "error", err)
	}
	profile.Add(more, o.GroupsClaim)
	return &approvals.Person{
		Issuer: o.Issuer, Subject: subject, Email: profile.Email, Aliases: profile.Aliases, Scopes: profile.Scopes, Groups: profile.Groups,
	}, nil
}

type claimSet = map[string]strictjson.Tree

func (o *OpenID) verify(ctx context.Context, provider *oidc.Provider, tokens *oauth2.Token, f flow) (subject string, claims claimSet, err error) {
	raw, _ := tokens.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: o.ClientID}).Verify(ctx, raw)
	if err != nil {
		return "", nil, err
	}
	if err := token.Claims(&claims); err != nil {
		return "", nil, err
	}
	switch {
	case !hmac.Equal([]byte(token.Nonce), []byte(f.nonce())):
		return "", nil, errors.New("its nonce is that of another sign-in")
	case claims["azp"] != nil && claims["azp"] != o.ClientID:
		return "", nil, errors.New("it was issued to another client")
	case token.Subject == "":
		return "", nil, errors.New("it names no subject")
	}
	return token.Subject, claims, nil
}

// userInfo returns the claims that many providers leave out of an ID token.
func userInfo(ctx context.Context, provider *oidc.Provider, tokens *oauth2.Token, subject string) (claims claimSet, err error) {
	if provider.UserInfoEndpoint() == "" {
		return nil, nil
	}
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		status, _, _ := strings.Cut(err.Error(), ": ") // the body that follows may repeat the token
		return nil, errors.New(status)
	}
	if info.Subject != subject {
		return nil, errors.New("it is about another subject")
	}
	err = info.Claims(&claims)
	return claims, err
}
