package approvals

import (
	"cmp"
	"context"
	"net/http"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// holderOf says who holds a token. Under a baseline, it is enough that one of the two packs verifies it.
func (s *Service) holderOf(ctx context.Context, p *pack.Pack, token string) (tool.Caller, error) {
	own, err := p.Identifier().FromToken(ctx, token, s.Now())
	if p.Baseline() == nil {
		return own, err
	}
	baseline, baselineErr := s.holderOf(ctx, p.Baseline(), token)
	if own.ID == "" && baseline.ID == "" {
		return tool.Caller{}, cmp.Or(err, baselineErr)
	}
	return p.JoinCallers(baseline, own), nil
}

// callerOf says who a person is to a pack.
func callerOf(p *pack.Pack, person *Person) tool.Caller {
	caller := tool.Caller{ID: person.Subject, Scopes: person.Scopes, Groups: person.Groups}
	// A pack's grants speak of its own issuer's subjects and groups.
	if p.Identifier().HasIssuer(person.Issuer) {
		caller = p.Identifier().Grant(caller)
	}
	if p.Baseline() == nil {
		return caller
	}
	return p.JoinCallers(callerOf(p.Baseline(), person), caller)
}

// checkNotOwnToBaseline refuses a person whom the baseline knows as the caller, whatever name the matching pack gave.
func (d *Desk) checkNotOwnToBaseline(call *decision.Subject, askers tool.Askers) error {
	self := d.identities[call.Pack]
	for _, asking := range askers.Entries {
		if asking.Caller == "" {
			continue
		}
		isNamed := d.person != nil && isNamedIn(d.person, &decision.Subject{Caller: asking.Caller})
		if isNamed || tool.BaselineCaller(&self).ID == asking.Caller {
			return &decision.Refusal{Status: http.StatusForbidden, Message: ownCall}
		}
	}
	return nil
}
