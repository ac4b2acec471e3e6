// Package identity finds out who is calling: from a JWT, from claims that the
// proxy verified, or from an mTLS principal.
package identity

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// The kinds of error that Identify wraps.
var (
	ErrUnauthenticated = errors.New("the token is refused")
	ErrUnavailable     = errors.New("the token cannot be checked")
)

// Config is a pack's identity block.
type Config struct {
	Peers       []string // patterns for the mTLS principals that count as callers
	Grants      []Grant
	JWT         *JWT
	GroupsClaim string // "groups" if empty
}

// A Grant gives scopes to the callers that the pattern Who names.
type Grant struct {
	Who    string
	Scopes []string
}

// JWT says which tokens are verified here.
type JWT struct {
	Issuer    string
	Audiences []string
	Header    string // in canonical form
	Keys      *Keys
}

// Evidence is what a request shows of its sender.
type Evidence struct {
	Header http.Header
	Claims map[string]strictjson.Tree // verified by the proxy, or nil; numbers may be float64
	Peer   string
}

// An Identifier turns Evidence into a Caller. It is safe for concurrent use.
type Identifier struct {
	jwt         *JWT
	groupsClaim string
	peers       glob.Table[struct{}]
	grants      []compiledGrant
	anonymous   tool.Caller
	verified    tokenCache
}

type compiledGrant struct {
	who    glob.Pattern
	scopes []string
}

// New does no I/O.
func New(config Config) *Identifier {
	i := &Identifier{jwt: config.JWT, groupsClaim: cmp.Or(config.GroupsClaim, "groups")}
	for _, peer := range config.Peers {
		i.peers.Add(peer, struct{}{})
	}
	for _, grant := range config.Grants {
		i.grants = append(i.grants, compiledGrant{glob.New(grant.Who), grant.Scopes})
	}
	i.anonymous = i.Grant(tool.Caller{})
	return i
}

// Identify returns the caller, with its grants. An error's text may be shown
// and logged: it quotes neither the token nor the address of the keys.
func (i *Identifier) Identify(ctx context.Context, e Evidence, now time.Time) (tool.Caller, error) {
	if i.jwt != nil {
		if caller, err := i.fromHeader(ctx, e.Header[i.jwt.Header], now); err != nil || caller.ID != "" {
			return caller, err
		}
	}
	if subject(e.Claims) != "" {
		if err := checkIsBearerToken(e.Claims); err != nil {
			return tool.Caller{}, err
		}
		return i.Grant(callerOf(copyClaims(e.Claims), i.groupsClaim)), nil
	}
	if e.Peer != "" && i.peers.Has(e.Peer) {
		return i.Grant(tool.Caller{ID: strings.Clone(e.Peer)}), nil
	}
	return i.anonymous, nil
}

// VerifiesTokens reports whether there is an issuer.
func (i *Identifier) VerifiesTokens() bool { return i.jwt != nil }

// FromToken is Identify for a token by itself.
func (i *Identifier) FromToken(ctx context.Context, token string, now time.Time) (tool.Caller, error) {
	if i.jwt == nil {
		return tool.Caller{}, nil
	}
	return i.fromHeader(ctx, []string{"Bearer " + token}, now)
}

// Grant returns c with its granted scopes added, all sorted and each once.
func (i *Identifier) Grant(c tool.Caller) tool.Caller {
	scopes := slices.Clone(c.Scopes)
	for _, grant := range i.grants {
		if c.Is(grant.who) {
			scopes = append(scopes, grant.scopes...)
		}
	}
	slices.Sort(scopes)
	c.Scopes = slices.Clip(slices.Compact(scopes))
	return c
}
