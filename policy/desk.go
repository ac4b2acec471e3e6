package policy

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"

	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/policy/decision"
)

// A Desk is one person's view of approvals and effects. Each error of its
// methods is a [*decision.Refusal].
type Desk struct {
	engine *Engine
	name   string
	// as says who the person is to each pack that verifies their token. It is nil for the operator.
	as map[string]Caller
}

// AsOperator may see and do everything. The program must have checked who asks.
func (e *Engine) AsOperator() *Desk { return &Desk{engine: e, name: "admin-token"} }

// VerifiesTokens reports whether [Engine.AsBearer] can ever succeed.
func (e *Engine) VerifiesTokens() bool {
	return slices.ContainsFunc(e.Packs(), func(p *Pack) bool { return p.callers.VerifiesTokens() })
}

// AsBearer is for the holder of a JWT, in the packs that verify it and for the
// tools whose approvers it has a scope of.
func (e *Engine) AsBearer(ctx context.Context, token string) (*Desk, error) {
	desk := &Desk{engine: e, as: map[string]Caller{}}
	refused := &decision.Refusal{Status: http.StatusUnauthorized, Message: "the token is neither the admin token nor a valid JWT of a pack's issuer"}
	for _, pack := range e.Packs() {
		switch caller, err := pack.callers.FromToken(ctx, token, e.options.Now()); {
		case errors.Is(err, identity.ErrUnavailable):
			refused = &decision.Refusal{Status: http.StatusServiceUnavailable, Message: err.Error()}
		case err != nil || caller.ID == "":
		case pack.chain.MayApproveSome(caller.Scopes):
			desk.name = cmp.Or(desk.name, caller.ID)
			desk.as[pack.name] = caller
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
func (d *Desk) MaySee(packName, tool string) bool {
	pack := d.engine.packNamed(packName)
	caller, verified := d.as[packName]
	return d.as == nil || (verified && pack != nil && pack.chain.MayApprove(tool, caller.Scopes))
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
func (d *Desk) log(action string, call *decision.Subject, about Decision) {
	slog.Info("admin action", "action", action, "actor", d.name, "id", cmp.Or(about.ID, about.ApprovalID), "effect", about.Effect)
	about.Stage = decision.StageAdmin
	about.Pack = call.Pack
	about.Caller = call.Caller
	about.Calls = []Call{{Name: call.Tool}}
	if pack := d.engine.packNamed(call.Pack); pack != nil {
		about.Pack = pack.label
	}
	settle(&about)
	if action == "deny" {
		about.Verdict = decision.Block
		about.Code = decision.ApprovalDenied
	}
	if observe := d.engine.options.Observe; observe != nil {
		observe(Observation{
			Time: d.engine.options.Now(), Host: call.Host, Path: call.Path, Decision: about,
			Action: &decision.Action{Name: action, Actor: d.name},
		})
	}
}
