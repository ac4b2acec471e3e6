package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// resultPart is a result that came with no envelope of a protocol's.
func resultPart(toolName string, result tool.Result, stored *tool.StoredResult) *protocol.Part {
	message := tool.Message{Calls: []tool.Call{{Name: toolName}}, Result: result}
	return &protocol.Part{Stage: decision.StageResult, Message: message, Stored: stored}
}

// judgeResult judges a call's result, enters in the ledger how the call ended,
// and reports whether the result may reach the caller.
func (r *Response) judgeResult(ctx context.Context, part *protocol.Part) bool {
	details := &r.decision.Details
	if len(details.RequestedTools) < tool.MaxCalls {
		details.RequestedTools = append(details.RequestedTools, part.Calls[0].Name)
	}
	passes := r.judge(ctx, part)
	isFirstAnswer := !r.callClosed
	if part.Result.Status == tool.NeedsInput && passes && isFirstAnswer {
		r.allowRound(ctx)
	}
	outcome := r.outcomeOf(ctx, part, passes)
	isEntered := r.closeCall(ctx, &outcome)
	return passes && isEntered
}

// outcomeOf says what an answer proves of the call's action.
func (r *Response) outcomeOf(ctx context.Context, part *protocol.Part, isValid bool) ledger.Outcome {
	head := &r.head
	result := &part.Result
	switch {
	case result.Status == tool.Succeeded:
		return ledger.Committed(r.redactStored(ctx, part.Stored), isValid)
	case result.Status == tool.NeedsInput:
		return ledger.Outcome{}
	case result.Status == tool.Deferred:
		return ledger.Unknown("the tool answered with a task")
	case result.Status == tool.NotRun, head.Unreached:
		return ledger.Outcome{Effect: decision.Impossible}
	case !head.BrokenOff && r.pack.Chain().DidNotRun(ctx, part.Calls[0].Name, head.Status, result.Value):
		return ledger.Outcome{Effect: decision.Impossible}
	case !head.succeeded():
		return ledger.Unknown(fmt.Sprintf("the answer was HTTP %d", head.Status))
	case result.Value == "timeout":
		return ledger.Unknown("the call timed out")
	default:
		return ledger.Unknown("the tool answered with an error")
	}
}

// allowRound makes the next round of a call with no key free. The write is not
// retried: if only its answer was lost, a second one could admit a second round.
func (r *Response) allowRound(ctx context.Context) {
	if r.exchange.Round == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	if err := r.engine.state.ledger().AllowRound(ctx, r.decision.ID, r.exchange.Round); err != nil {
		slog.Error("the store failed, so this call's next round will count as a new call", "decision_id", r.decision.ID, "error", err)
	}
}

// closeCall enters an outcome in the ledger, if the call is in it. A result
// that cannot be entered is withheld, since its replay could not be promised.
func (r *Response) closeCall(ctx context.Context, outcome *ledger.Outcome) (mayPass bool) {
	d := &r.decision
	d.Effect = outcome.Effect
	r.callClosed = true
	isProxied := r.exchange.Store != ""
	if !isProxied && !r.inLedger {
		return true
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	closing := &ledger.Closing{ID: d.ID, StoreID: r.exchange.Store, Outcome: outcome, Row: r.resultRow()}
	effect, receipt, err := r.engine.state.ledger().CloseCall(ctx, closing)
	switch {
	case err == nil:
		d.Effect = effect
		r.recorded = recorded{receipt: receipt, tools: len(d.Details.RequestedTools), findings: len(d.Findings), edits: len(r.Decision().Edits)}
		return true
	case errors.Is(err, ledger.ErrNoAttempt) && isProxied: // it was resolved long ago
		return true
	case errors.Is(err, ledger.ErrNoAttempt):
		d.Effect = ""
		r.refuse(errUnknownCall)
		return false
	case errors.Is(err, ledger.ErrOtherStore):
		d.Effect = decision.Unknown
		r.refuse(tool.Errorf(decision.StoreUnavailable, "the answer is withheld, and the action may have happened: %v", err))
		return false
	}

	slog.Error("the store failed", "decision_id", d.ID, "error", err)
	r.closeCallLater(closing)
	if outcome.Effect != decision.Committed {
		d.Effect = decision.Unknown
		if isProxied { // an error promises no replay
			return true
		}
	}
	r.refuse(tool.Errorf(decision.StoreUnavailable,
		"toolgate's store is unavailable (%s), so the call's outcome (%s) is not recorded yet; repeat the identical request later", store.Cause(err), d.Effect))
	return false
}

// closeCallLater retries in the background. If that fails too, the call becomes unknown at its deadline.
func (r *Response) closeCallLater(closing *ledger.Closing) {
	state := r.engine.state
	state.retries.Go(closing.ID, func(ctx context.Context) error {
		_, _, err := state.ledger().CloseCall(ctx, closing)
		return err
	})
}

// closeUnansweredCall makes the effect of a call unknown, if the response has ended without its result.
func (r *Response) closeUnansweredCall(ctx context.Context) {
	if r.exchange.Store != "" && !r.callClosed {
		outcome := ledger.Unknown("the exchange ended with no result that could be read")
		r.closeCall(ctx, &outcome)
	}
}
