package engine

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"toolgate.example/toolgate/internal/deadline"
	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/policy/decision"
)

// pollInterval is how often a call that waits for a person asks the ledger again.
const pollInterval = 100 * time.Millisecond

// reserveOrWait asks the ledger once and then, while the call is pending, again
// for as long as its rule waits. A wait ends as soon as it could miss a
// cancellation, so that nothing runs for a client that has given up.
func (e *Engine) reserveOrWait(ctx context.Context, s *subject, claim *ledger.Claim) (ledger.Reservation, error) {
	ctx, cancel := deadline.Before(ctx)
	defer cancel()
	reserved, err := e.reserveOnce(ctx, s.pack, claim)
	mayWait := !e.options.Offline && !s.input.CancelsQueue && !s.mustNotWait
	if err != nil || reserved.Verdict != decision.Pending || !mayWait {
		return reserved, err
	}

	if s.onHold != nil {
		s.onHold()
	}
	wait := e.beginWait(ctx, s, claim.Approval.Wait, reserved.ApprovalID)
	warnIfCutShort(ctx, wait)
	waiting, stop := context.WithTimeout(ctx, wait)
	defer stop()
	for reserved.Verdict == decision.Pending && reserved.Watch != nil {
		if !s.keepsClient(waiting) {
			break
		}
		select {
		case <-waiting.Done():
			return reserved, nil
		case <-time.After(pollInterval):
		}
		claim.Waiting = reserved.Watch
		again, err := e.reserveOnce(ctx, s.pack, claim)
		if err != nil && ctx.Err() == nil {
			slog.Error("the store failed, so a call stops waiting for its approval", "decision_id", s.id, "error", err)
		}
		mayBeCancelled := again.Verdict == decision.Pending && again.Watch == nil
		if err != nil || mayBeCancelled {
			break
		}
		if again.Receipt.Time.IsZero() {
			again.Receipt = reserved.Receipt
		}
		reserved = again
	}
	return reserved, nil
}

// beginWait announces a wait, and returns how long it may last.
func (e *Engine) beginWait(ctx context.Context, s *subject, wait time.Duration, approvalID string) time.Duration {
	if wait <= 0 {
		return 0
	}
	if s.response != nil {
		return s.response.beginWait(ctx, s, wait, approvalID)
	}
	if e.options.OnWait != nil {
		e.options.OnWait(approvalID)
	}
	return wait
}

// keepsClient sends what is due to a client that waits, and reports whether the wait goes on.
func (s *subject) keepsClient(waiting context.Context) bool {
	if waiting.Err() != nil {
		return false
	}
	return s.response == nil || s.response.whileWaiting() == nil
}

// warnIfCutShort tells the operator, once, of a proxy whose timeout ends a wait early.
func warnIfCutShort(ctx context.Context, wait time.Duration) {
	if end, isLimited := ctx.Deadline(); isLimited && time.Until(end) < wait {
		warnOfShortTimeout()
	}
}

var warnOfShortTimeout = sync.OnceFunc(func() {
	slog.Warn("the proxy's timeout is shorter than an approval's wait, so calls are answered as pending early; raise ext_authz's timeout, or lower wait")
})
