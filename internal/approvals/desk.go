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
	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A Service is what approvals need of the engine.
type Service struct {
	Packs   func() []*pack.Pack
	Ledger  func() *ledger.Ledger
	History func() history.Reader
	Now     func() time.Time
	Audit   audit.Sink // may be nil
	// CheckResult returns the finding that refuses a result which a person gives, or nil.
	CheckResult func(context.Context, *decision.Subject, tool.Result) *decision.Finding
}

const storeTimeout = 5 * time.Second

// A Desk is one person's view of approvals and effects. Each error of its
// methods is a [*decision.Refusal].
type Desk struct {
	service *Service
	name    string
	// identities says who the person is to each pack that verifies their token.
	identities map[string]tool.Caller
	isOperator bool
	person     *Person // nil unless they signed in with OpenID
}

// AsOperator may see and do everything. The program must have checked who asks.
func (s *Service) AsOperator() *Desk { return &Desk{service: s, name: "admin-token", isOperator: true} }

// VerifiesTokens reports whether [Service.AsBearer] can ever succeed.
func (s *Service) VerifiesTokens() bool {
	return slices.ContainsFunc(s.Packs(), (*pack.Pack).VerifiesTokens)
}

// Now is the time by the engine's clock.
func (d *Desk) Now() time.Time { return d.service.Now() }

// Name is the person as the log names them.
func (d *Desk) Name() string { return d.name }

func (d *Desk) mayAnswer(packName string, askers tool.Askers) bool {
	if d.isOperator {
		return true
	}
	p := pack.Named(d.service.Packs(), packName)
	caller, verified := d.identities[packName]
	return verified && p != nil && p.Chain().MayAnswer(askers, &caller)
}

// mayApprove goes by the tools alone, for what nobody was asked about.
func (d *Desk) mayApprove(packName string, tools ...string) bool {
	if d.isOperator {
		return true
	}
	p := pack.Named(d.service.Packs(), packName)
	caller, verified := d.identities[packName]
	if !verified || p == nil {
		return false
	}
	return !slices.ContainsFunc(tools, func(name string) bool { return !p.Chain().MayApprove(name, &caller) })
}

func (d *Desk) isApprover(call *decision.Subject, askers tool.Askers) bool {
	if askers.IsZero() {
		return d.mayApprove(call.Pack, call.Tool)
	}
	return d.mayAnswer(call.Pack, askers)
}

func (d *Desk) mayRead(call *decision.Subject, askers tool.Askers) error {
	if !d.isApprover(call, askers) {
		return &decision.Refusal{Status: http.StatusForbidden, Message: "you have no scope or group of this tool's approvers, or its pack does not verify your token"}
	}
	return nil
}

// MayAnswer reports whether the person may act on a call that they can see and, if not, why.
func (d *Desk) MayAnswer(call decision.Subject) (ok bool, why string) {
	why = d.whyOwn(&call)
	return why == "", why
}

func (d *Desk) mayAct(call *decision.Subject, askers tool.Askers) error {
	if ok, why := d.MayAnswer(*call); !ok {
		return &decision.Refusal{Status: http.StatusForbidden, Message: why}
	}
	return cmp.Or(d.checkNotOwnToBaseline(call, askers), d.mayRead(call, askers))
}

// refusalOf turns the ledger's error into a refusal. The store's own words may
// name its address, so they stay in the log.
func refusalOf[T any](value T, err error) (T, error) {
	_, isRefusal := errors.AsType[*decision.Refusal](err)
	if err == nil || isRefusal {
		return value, err
	}
	slog.Error("the store failed", "error", err)
	message := "the store is unavailable (" + store.Cause(err) + "); try again, and see toolgate's error log"
	return value, &decision.Refusal{Status: http.StatusServiceUnavailable, Message: message}
}

// statusOf is that of a refusal, and zero for nil.
func statusOf(err error) int {
	if refusal, isRefusal := errors.AsType[*decision.Refusal](err); isRefusal {
		return refusal.Status
	}
	return 0
}

func badRequest(message string) error {
	return &decision.Refusal{Status: http.StatusBadRequest, Message: message}
}
