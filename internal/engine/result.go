package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

func resultPart(toolName string, result tool.Result, stored *tool.StoredResult) *protocol.Part {
	message := tool.Message{Calls: []tool.Call{{Name: toolName}}, Result: result}
	return &protocol.Part{Stage: decision.StageResult, Message: message, Stored: stored}
}

// judgeResult judges a call's result, enters in the ledger how the call ended,
// and reports whether the result may reach the caller.
func (r *Response) judgeResult(ctx context.Context, part *protocol.Part) bool {
	toolName := part.Calls[0].Name
	if details := &r.decision.Details; len(details.RequestedTools) < tool.MaxCalls {
		details.RequestedTools = append(details.RequestedTools, toolName)
	}
	passes := r.judge(ctx, part)
	outcome := r.outcomeOf(ctx, toolName, &part.Result)
	if outcome.Effect == decision.Committed {
		outcome.Malformed = !passes
		outcome.Stored = part.Stored
	}
	isEntered := r.closeCall(ctx, &outcome)
	return passes && isEntered
}

// outcomeOf says what an answer proves of the call's action.
func (r *Response) outcomeOf(ctx context.Context, toolName string, result *tool.Result) ledger.Outcome {
	head := &r.head
	unknown := func(cause string) ledger.Outcome { return ledger.Outcome{Effect: decision.Unknown, Cause: cause} }
	switch {
	case result.Status == tool.Succeeded:
		return ledger.Outcome{Effect: decision.Committed}
	case result.Status == tool.NeedsInput:
		return ledger.Outcome{}
	case result.Status == tool.Deferred:
		return unknown("the tool answered with a task")
	case result.Status == tool.NotRun, head.Unreached:
		return ledger.Outcome{Effect: decision.Impossible}
	case !head.BrokenOff && r.pack.Chain().DidNotRun(ctx, toolName, head.Status, result.Value):
		return ledger.Outcome{Effect: decision.Impossible}
	case !head.succeeded():
		return unknown(fmt.Sprintf("the answer was HTTP %d", head.Status))
	case result.Value == "timeout":
		return unknown("the call timed out")
	}
	return unknown("the tool answered with an error")
}

// closeCall enters an outcome in the ledger, if the call is in it. A result
// that cannot be entered is withheld, since its replay could not be promised.
func (r *Response) closeCall(ctx context.Context, outcome *ledger.Outcome) (mayPass bool) {
	d := &r.decision
	d.Effect = outcome.Effect
	r.callClosed = true
	storeID := r.exchange.Store
	if storeID == "" && !r.inLedger {
		return true
	}
	id := d.ID
	state := r.engine.state
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	effect, err := state.ledger().Record(ctx, id, storeID, outcome)
	switch {
	case err == nil:
		d.Effect = effect
		return true
	case errors.Is(err, ledger.ErrNoAttempt) && storeID != "": // it was resolved long ago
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

	slog.Error("the store failed", "decision_id", id, "error", err)
	state.retries.Go(id, func(ctx context.Context) error {
		_, err := state.ledger().Record(ctx, id, storeID, outcome)
		return err
	})
	if outcome.Effect != decision.Committed {
		d.Effect = decision.Unknown
		if storeID != "" {
			return true
		}
	}
	r.refuse(tool.Errorf(decision.StoreUnavailable,
		"toolgate's store does not answer, so the call's outcome (%s) is not recorded yet; repeat the identical request later", d.Effect))
	return false
}

// closeUnansweredCall makes the effect of a call unknown, if the response has ended without its result.
func (r *Response) closeUnansweredCall(ctx context.Context) {
	if r.exchange.Store != "" && !r.callClosed {
		r.closeCall(ctx, &ledger.Outcome{Effect: decision.Unknown, Cause: "the exchange ended with no result that could be read"})
	}
}
