// Package approvals is a person's view of approvals and effects, and the webhooks that announce them.
package approvals

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A Service is what approvals need of the engine.
type Service struct {
	Packs  func() []*pack.Pack
	Ledger func() *ledger.Ledger
	Now    func() time.Time
	Audit  audit.Sink // may be nil
	// CheckResult returns the finding that refuses a result which a person gives, or nil.
	CheckResult func(context.Context, *decision.Subject, tool.Result) *decision.Finding
}

const storeTimeout = 5 * time.Second

// A Desk is one person's view of approvals and effects. Each error of its
// methods is a [*decision.Refusal].
type Desk struct {
	service *Service
	name    string
	// as says who the person is to each pack that verifies their token. It is nil for the operator.
	as map[string]tool.Caller
}

// AsOperator may see and do everything. The program must have checked who asks.
func (s *Service) AsOperator() *Desk { return &Desk{service: s, name: "admin-token"} }

// VerifiesTokens reports whether [Service.AsBearer] can ever succeed.
func (s *Service) VerifiesTokens() bool {
	return slices.ContainsFunc(s.Packs(), func(p *pack.Pack) bool { return p.Identifier().VerifiesTokens() })
}

// AsBearer is for the holder of a JWT, in the packs that verify it and for the
// tools whose approvers it has a scope of.
func (s *Service) AsBearer(ctx context.Context, token string) (*Desk, error) {
	desk := &Desk{service: s, as: map[string]tool.Caller{}}
	refused := &decision.Refusal{Status: http.StatusUnauthorized, Message: "the token is neither the admin token nor a valid JWT of a pack's issuer"}
	for _, p := range s.Packs() {
		switch caller, err := p.Identifier().FromToken(ctx, token, s.Now()); {
		case errors.Is(err, identity.ErrUnavailable):
			refused = &decision.Refusal{Status: http.StatusServiceUnavailable, Message: err.Error()}
		case err != nil || caller.ID == "":
		case p.Chain().MayApproveSome(caller.Scopes):
			desk.name = cmp.Or(desk.name, caller.ID)
			desk.as[p.Name()] = caller
		default:
			refused = &decision.Refusal{Status: http.StatusForbidden, Message: "the token has no approver's scope, such as toolgate:approve"}
		}
	}
	if len(desk.as) == 0 {
		return nil, refused
	}
	return desk, nil
}

// Name is the person as the log names them.
func (d *Desk) Name() string { return d.name }

// MaySee reports whether the person is an approver of a tool.
func (d *Desk) MaySee(packName, toolName string) bool {
	p := pack.Named(d.service.Packs(), packName)
	caller, verified := d.as[packName]
	return d.as == nil || (verified && p != nil && p.Chain().MayApprove(toolName, caller.Scopes))
}

func (d *Desk) mayRead(call *decision.Subject) error {
	if !d.MaySee(call.Pack, call.Tool) {
		return &decision.Refusal{Status: http.StatusForbidden, Message: "your token lacks the scope of this tool's approvers, or its pack does not verify it"}
	}
	return nil
}

func (d *Desk) mayAct(call *decision.Subject) error {
	if caller, verified := d.as[call.Pack]; verified && caller.ID == call.Caller {
		return &decision.Refusal{Status: http.StatusForbidden, Message: "this call is your own; someone else must answer for it"}
	}
	return d.mayRead(call)
}

// refusalOf keeps the store's own words, which may name its address, in the log.
func refusalOf[T any](value T, err error) (T, error) {
	if _, worded := errors.AsType[*decision.Refusal](err); err != nil && !worded {
		slog.Error("the store failed", "error", err)
		err = &decision.Refusal{Status: http.StatusServiceUnavailable, Message: "the store does not answer; try again, and see toolgate's error log"}
	}
	return value, err
}

func badRequest(message string) error {
	return &decision.Refusal{Status: http.StatusBadRequest, Message: message}
}

// log writes to the error log too, since the decision log may be off.
func (d *Desk) log(action string, call *decision.Subject, about decision.Decision) {
	slog.Info("admin action", "action", action, "actor", d.name, "id", cmp.Or(about.ID, about.ApprovalID), "effect", about.Effect)
	if d.service.Audit == nil {
		return
	}
	about.Stage = decision.StageAdmin
	about.Pack = call.Pack
	about.Caller = call.Caller
	about.Calls = []decision.Call{{Name: call.Tool}}
	about.Findings = []decision.Finding{}
	about.Details = decision.Details{RequestedTools: []string{}, UndeclaredTools: []string{}}
	if p := pack.Named(d.service.Packs(), call.Pack); p != nil {
		about.Pack = p.Label()
	}
	about.Verdict = decision.Allow
	if action == "deny" {
		about.Verdict = decision.Block
		about.Code = decision.ApprovalDenied
	}
	d.service.Audit(&audit.Event{Observation: decision.Observation{
		Time: d.service.Now(), Host: call.Host, Path: call.Path, Decision: about,
		Action: &decision.Action{Name: action, Actor: d.name},
	}})
}
