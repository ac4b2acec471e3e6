package approvals

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A Person is someone who has signed in at an OpenID provider.
type Person = ledger.Person

// ErrExpired is the refusal of a token or a session that was once good.
var ErrExpired error = &decision.Refusal{Status: http.StatusUnauthorized, Message: "your sign-in has expired; sign in again"}

var errExpiredToken = &decision.Refusal{Status: http.StatusUnauthorized, Message: "your token has expired; get a new one, and sign in again"}

// AsUser is [Service.AsOperator] under the name of the account that owns the store.
func (s *Service) AsUser(name string) *Desk { return &Desk{service: s, name: name, isOperator: true} }

// AsBearer is for the holder of a JWT, in the packs that verify it and for the
// tools whose approvers it has a scope or a group of.
func (s *Service) AsBearer(ctx context.Context, token string) (*Desk, error) {
	desk := &Desk{service: s, identities: map[string]tool.Caller{}}
	refused := &decision.Refusal{Status: http.StatusUnauthorized, Message: "the token is neither the admin token nor a valid JWT of a pack's issuer"}
	for _, p := range s.Packs() {
		caller, err := s.holderOf(ctx, p, token)
		switch {
		case errors.Is(err, identity.ErrUnavailable):
			refused = &decision.Refusal{Status: http.StatusServiceUnavailable, Message: err.Error()}
		case errors.Is(err, identity.ErrExpired):
			refused = errExpiredToken
		case err != nil || tool.KnownID(&caller) == "":
			continue // another pack may verify it
		case p.Chain().MayApproveSome(&caller):
			desk.name = cmp.Or(desk.name, tool.KnownID(&caller))
			desk.identities[p.Name()] = caller
		default:
			refused = &decision.Refusal{Status: http.StatusForbidden, Message: "the token has no approver's scope, such as toolgate:approve, and no approver's group"}
		}
	}
	if len(desk.identities) == 0 {
		return nil, refused
	}
	return desk, nil
}

// asPerson is for someone whom the OpenID provider vouches for, in every pack that has them as an approver.
func (s *Service) asPerson(person *Person) (*Desk, error) {
	desk := &Desk{service: s, name: cmp.Or(person.Email, person.Subject), identities: map[string]tool.Caller{}, person: person}
	for _, p := range s.Packs() {
		caller := callerOf(p, person)
		if p.Chain().MayApproveSome(&caller) {
			desk.identities[p.Name()] = caller
		}
	}
	if len(desk.identities) == 0 {
		message := fmt.Sprintf("the provider knows you as %s, but none of your scopes or groups (%d) makes you an approver; "+
			"ask to be put in one of a pack's approver_groups, or use another account", desk.name, len(person.Groups))
		return nil, &decision.Refusal{Status: http.StatusForbidden, Message: message}
	}
	return desk, nil
}

// StartSession returns the secret for [Service.AsSession]. It refuses a person who is no approver.
func (s *Service) StartSession(ctx context.Context, person *Person, lasts time.Duration) (string, error) {
	desk, err := s.asPerson(person)
	if err != nil {
		return "", err
	}
	ctx, cancel := writeContext(ctx)
	defer cancel()
	secret := rand.Text()
	err = s.Ledger().StartSession(ctx, secret, person, lasts)
	if err == nil {
		slog.Info("signed in", "actor", desk.name, "subject", person.Subject)
	}
	return refusalOf(secret, err)
}

// AsSession is for the holder of a session's secret, with the rights that the packs now give them.
func (s *Service) AsSession(ctx context.Context, issuer, secret string) (*Desk, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	person, err := refusalOf(s.Ledger().Session(ctx, secret))
	if err != nil {
		return nil, err
	}
	if person == nil || person.Issuer != issuer {
		return nil, ErrExpired
	}
	return s.asPerson(person)
}

// EndSession makes a session's secret worthless.
func (s *Service) EndSession(ctx context.Context, secret string) error {
	ctx, cancel := writeContext(ctx)
	defer cancel()
	return s.Ledger().EndSession(ctx, secret)
}

const ownCall = "this call is your own; someone else must answer for it"

// whyOwn says why a call is the person's own, or cannot be told from their own. It is empty for someone else's.
func (d *Desk) whyOwn(call *decision.Subject) string {
	self, isKnown := d.identities[call.Pack]
	switch {
	case !isKnown:
		return ""
	case tool.KnownID(&self) == call.Caller, d.person != nil && isNamedIn(d.person, call):
		return ownCall
	case d.person != nil && !d.canTellApart(call):
		return "this call may be your own: its caller is known by a mail address, and the provider has verified none for you; " +
			"have yours verified and sign in again, or let someone else answer"
	default:
		return ""
	}
}

// isNamedIn is generous, since a match only takes a right away.
func isNamedIn(person *Person, call *decision.Subject) bool {
	own := append([]string{person.Subject, person.Email}, person.Aliases...)
	_, unprefixed, _ := strings.Cut(call.Caller, ":") // as in user:ann and mailto:ann@example.org
	return slices.ContainsFunc([]string{call.Caller, unprefixed, call.CallerEmail}, func(name string) bool {
		return name != "" && slices.ContainsFunc(own, func(mine string) bool { return strings.EqualFold(name, mine) })
	})
}

// canTellApart reports whether different names prove that the caller is someone else.
// They do among one issuer's subjects, and between verified mail addresses.
func (d *Desk) canTellApart(call *decision.Subject) bool {
	p := pack.Named(d.service.Packs(), call.Pack)
	sharesIssuer := p != nil && p.Identifier().HasIssuer(d.person.Issuer)
	isMailID := strings.Contains(call.Caller, "@")
	// Okta's subject is a mail address in an access token, and opaque in an ID token.
	areSubjectsAlike := sharesIssuer && isMailID == strings.Contains(d.person.Subject, "@")
	isKnownByMail := isMailID || call.CallerEmail != ""
	return areSubjectsAlike || !isKnownByMail || d.person.Email != ""
}
