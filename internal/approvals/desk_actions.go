package approvals

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const maxReason = 1000

var (
	answers = []string{decision.ActionApprove, decision.ActionDeny, decision.ActionWithdraw}
	// A form sends each line break as CRLF.
	lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// writeContext outlives the request, or an action could be stored and not logged.
func writeContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
}

func (d *Desk) newAct(id, action, reason string) ledger.Act {
	return ledger.Act{
		ID:     id,
		Action: decision.Action{Name: action, Actor: d.name},
		Reason: strings.TrimSpace(lineBreaks.Replace(reason)),
		Guard:  d.mayAct,
	}
}

func checkReason(act *ledger.Act) error {
	if len(act.Reason) > maxReason {
		return badRequest("the reason is over 1000 bytes; shorten it")
	}
	return nil
}

func checkAnswer(act *ledger.Act) error {
	if !slices.Contains(answers, act.Name) {
		return badRequest("the answer must be approve, deny or withdraw")
	}
	return checkReason(act)
}

// Approve lets the identical call through, once.
func (d *Desk) Approve(ctx context.Context, id, reason string) (decision.Approval, error) {
	return d.answer(ctx, d.newAct(id, decision.ActionApprove, reason))
}

// Deny refuses the call until the approval expires, and withdraws an approval
// that is not spent. Its caller is told the reason.
func (d *Desk) Deny(ctx context.Context, id, reason string) (decision.Approval, error) {
	act := d.newAct(id, decision.ActionDeny, reason)
	act.MayWithdraw = true
	return d.answer(ctx, act)
}

// Withdraw takes back an approval that is not spent. The call is then denied.
func (d *Desk) Withdraw(ctx context.Context, id, reason string) (decision.Approval, error) {
	return d.Answer(ctx, id, decision.ActionWithdraw, reason)
}

// Answer is for a person who acts on what a page showed them, which may be out
// of date. So a denial never replaces an approval, and a second tap does no harm.
func (d *Desk) Answer(ctx context.Context, id, action, reason string) (decision.Approval, error) {
	act := d.newAct(id, action, reason)
	act.MayRepeat = true
	return d.answer(ctx, act)
}

// An Outcome is what became of one of several answers.
type Outcome struct {
	ID       string
	Approval decision.Approval
	Err      error
}

// AnswerAll is [Desk.Answer] for several approvals. One that is refused does not stop the others.
func (d *Desk) AnswerAll(ctx context.Context, ids []string, action, reason string) ([]Outcome, error) {
	if len(ids) == 0 || len(ids) > maxPage {
		return nil, badRequest("choose from 1 to 1000 calls to answer")
	}
	if err := checkAnswer(new(d.newAct("", action, reason))); err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(ids))
	var outage error // after which the rest are not tried, or each would wait for the store in turn
	for i, id := range ids {
		outcome := Outcome{ID: id, Err: outage}
		if outage == nil {
			outcome.Approval, outcome.Err = d.Answer(ctx, id, action, reason)
		}
		if statusOf(outcome.Err) == http.StatusServiceUnavailable {
			outage = outcome.Err
		}
		outcomes[i] = outcome
	}
	return outcomes, nil
}

func (d *Desk) answer(ctx context.Context, act ledger.Act) (decision.Approval, error) {
	if err := checkAnswer(&act); err != nil {
		return decision.Approval{}, err
	}
	ctx, cancel := writeContext(ctx)
	defer cancel()
	event := d.witness(&act)
	answered, isNew, err := d.service.Ledger().Answer(ctx, &act)
	if err == nil && isNew {
		d.log(event)
	}
	return refusalOf(answered, err)
}

// Resolve says what an unknown effect was. A result, which may be left out, is
// what repeats of a committed call are then answered with.
func (d *Desk) Resolve(ctx context.Context, id string, effect decision.Effect, result json.RawMessage, reason string) (decision.Attempt, error) {
	return d.resolve(ctx, d.newAct(id, decision.ActionResolve, reason), effect, result)
}

// ResolveIdempotent is [Desk.Resolve] for a page, where a second tap must do no harm.
func (d *Desk) ResolveIdempotent(ctx context.Context, id string, effect decision.Effect, result json.RawMessage, reason string) (decision.Attempt, error) {
	act := d.newAct(id, decision.ActionResolve, reason)
	act.MayRepeat = true
	return d.resolve(ctx, act, effect, result)
}

func (d *Desk) resolve(ctx context.Context, act ledger.Act, effect decision.Effect, result json.RawMessage) (decision.Attempt, error) {
	if effect != decision.Committed && effect != decision.Impossible {
		return decision.Attempt{}, badRequest("effect must be committed or impossible")
	}
	if err := checkReason(&act); err != nil {
		return decision.Attempt{}, err
	}
	attempt, err := d.Attempt(ctx, act.ID)
	if err != nil {
		return decision.Attempt{}, err
	}
	var stored *tool.StoredResult
	if len(result) > 0 && string(result) != "null" {
		if err := d.checkResult(ctx, &attempt.Subject, effect, result); err != nil {
			return decision.Attempt{}, err
		}
		stored = &tool.StoredResult{Status: http.StatusOK, ContentType: "application/json", Body: result}
	}
	ctx, cancel := writeContext(ctx)
	defer cancel()
	event := d.witness(&act)
	attempt, isNew, err := d.service.Ledger().Resolve(ctx, &act, decision.State(effect), stored)
	if err == nil && isNew {
		d.log(event)
	}
	return refusalOf(attempt, err)
}

// checkResult holds a person's result to what the handler's would have to be.
func (d *Desk) checkResult(ctx context.Context, call *decision.Subject, effect decision.Effect, text []byte) error {
	result := tool.ParseResult(string(text))
	switch {
	case effect != decision.Committed:
		return badRequest("only a committed call has a result")
	case len(text) > ledger.MaxStored:
		return badRequest("the result is over 1 MiB; leave it out")
	case result.Broken != "":
		return badRequest("the result " + result.Broken)
	}
	if finding := d.service.CheckResult(ctx, call, result); finding != nil {
		return badRequest("the result does not fit the schema at " + finding.Rule + ", at " + cmp.Or(finding.Path, "its top") + "; mend it or leave it out")
	}
	return nil
}
