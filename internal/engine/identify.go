package engine

import (
	"context"
	"errors"
	"time"

	"toolgate.example/toolgate/internal/deadline"
	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

var errNoIdentity = tool.Errorf(decision.Unauthenticated, "the caller has no identity, and the pack requires one; send a token of its issuer")

// identify finds the caller of a request. Beside an error, it is anonymous.
func identify(ctx context.Context, p *pack.Pack, request *Request, needsNone bool, now time.Time) (tool.Caller, error) {
	if p.Baseline() != nil {
		return identifyLayers(p, func(layer *pack.Pack) (tool.Caller, error) { return identify(ctx, layer, request, needsNone, now) })
	}
	identifier := p.Identifier()
	if request.Caller != nil {
		return identifier.Grant(*request.Caller), nil
	}
	if needsNone {
		return tool.Caller{}, nil
	}
	if identifier.VerifiesTokens() { // whose keys may have to be fetched
		var cancel context.CancelFunc
		ctx, cancel = deadline.Before(ctx)
		defer cancel()
	}
	evidence := identity.Evidence{Header: request.Header, Claims: request.Claims, Peer: request.Peer}
	caller, err := identifier.Identify(ctx, evidence, now)
	switch {
	case errors.Is(err, identity.ErrUnauthenticated):
		return tool.Caller{}, tool.Errorf(decision.Unauthenticated, "%w", err)
	case err != nil:
		return tool.Caller{}, tool.Errorf(decision.IdentityUnavailable, "%w", err)
	case caller.ID == "" && p.RequiresIdentity():
		return caller, errNoIdentity
	}
	return caller, nil
}
