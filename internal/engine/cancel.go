package engine

import (
	"context"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/deadline"
	"toolgate.example/toolgate/internal/ledger"
)

// cancelPatience is how long a cancellation is held for its write. It passes
// whether or not the store answers, since the server must hear of it too.
const cancelPatience = time.Second

// cancelCalls tells the ledger of the calls that a message gives up. One of
// them may be waiting for a person, here or at another replica.
func (e *Engine) cancelCalls(ctx context.Context, s *subject) {
	in := &s.input
	endsSession := in.EndsSession && in.Session != ""
	if len(in.Cancels) == 0 && !endsSession {
		return
	}
	mayKeepState := in.Caller.ID != "" || in.AnonymousState || s.pack.Baseline() != nil
	if !mayKeepState || !s.pack.KeepsState() {
		return
	}
	cancellation := &ledger.Cancellation{
		ID:          s.id,
		Subject:     ledgerSubject(s),
		Arrived:     in.Now,
		Session:     strings.Clone(in.Session),
		EndsSession: endsSession,
	}
	for _, callID := range in.Cancels {
		cancellation.CallIDs = append(cancellation.CallIDs, strings.Clone(callID))
	}

	write := func(ctx context.Context) error { return e.state.ledger().Cancel(ctx, cancellation) }
	ctx, stop := deadline.Before(ctx)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, cancelPatience)
	defer cancel()
	if err := write(ctx); err != nil {
		e.state.cancels.Go(s.id, write)
	}
}
