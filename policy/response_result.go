package policy

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/ledger"
	"toolgate.example/toolgate/policy/internal/rules"
)

// finishResult judges an answer that is one body: a direct call's, or any call's error.
func (r *Response) finishResult(ctx context.Context, result dialect.Result, body []byte) Release {
	if r.head.Status/100 != 2 {
		result.Outcome = dialect.Failed
	}
	stored := &decision.Stored{Status: r.head.Status, ContentType: r.head.Header.Get("Content-Type"), Body: body}
	passes := r.judgeResult(ctx, r.ticket.calledTool(), result, stored)
	r.finish(ctx)
	if !passes {
		return r.denial()
	}
	return Release{Body: r.body, Header: r.effectHeader()}
}

// judgeResult notes how a call ended, and reports whether that may reach the caller.
func (r *Response) judgeResult(ctx context.Context, tool string, result dialect.Result, stored *decision.Stored) bool {
	if details := &r.decision.Details; len(details.RequestedTools) < dialect.MaxCalls {
		details.RequestedTools = append(details.RequestedTools, tool)
	}
	passes := r.judge(ctx, &rules.Input{Stage: decision.StageResult, Result: result, Request: dialect.Request{Calls: []dialect.Call{{Name: tool}}}})
	outcome := ledger.Outcome{Effect: decision.Unknown, Cause: "the tool answered with an error"}
	switch {
	case result.Outcome == dialect.Succeeded:
		outcome = ledger.Outcome{Effect: decision.Committed, Malformed: !passes, Stored: stored}
	case result.Outcome == dialect.NeedsInput:
		outcome.Effect = ""
	case result.Outcome == dialect.Deferred:
		outcome.Cause = "the tool answered with a task"
	case result.Outcome == dialect.NotRun || r.head.Unreached || (!r.head.BrokenOff && r.pack.chain.DidNotRun(ctx, tool, r.head.Status, result.Value)):
		outcome.Effect = decision.Impossible
	case r.head.Status/100 != 2:
		outcome.Cause = fmt.Sprintf("the answer was HTTP %d", r.head.Status)
	case result.Value == "timeout":
		outcome.Cause = "the call timed out"
	}
	return r.record(ctx, &outcome) && passes
}

// record enters an outcome in the ledger, if the call is in it. A result that
// cannot be entered is withheld, since its replay could not be promised.
func (r *Response) record(ctx context.Context, outcome *ledger.Outcome) (mayPass bool) {
	d := &r.decision
	e := r.engine
	storeID := r.ticket.Store
	d.Effect = outcome.Effect
	r.recorded = true
	if storeID == "" && !r.inLedger {
		return true
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	effect, err := e.ledger().Record(ctx, d.ID, storeID, outcome)
	switch id := d.ID; {
	case err == nil:
		d.Effect = effect
		return true
	case errors.Is(err, ledger.ErrNoAttempt) && storeID != "": // it was resolved long ago
		return true
	case errors.Is(err, ledger.ErrNoAttempt):
		d.Effect = ""
		r.object(unknownCall())
		return false
	case errors.Is(err, ledger.ErrOtherStore):
		r.object(dialect.Faultf(decision.StoreUnavailable, "the answer is withheld, and the action may have happened: %v", err))
		d.Effect = decision.Unknown
		return false
	default:
		slog.Error("the store failed", "decision_id", id, "error", err)
		e.persist(id, func(ctx context.Context) error {
			_, err := e.ledger().Record(ctx, id, storeID, outcome)
			return err
		})
	}
	if outcome.Effect != decision.Committed {
		d.Effect = decision.Unknown
		if storeID != "" {
			return true
		}
	}
	r.object(dialect.Faultf(decision.StoreUnavailable,
		"toolgate's store does not answer, so the call's outcome (%s) is not recorded yet; repeat the identical request later", d.Effect))
	return false
}
