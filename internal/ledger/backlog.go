package ledger

import (
	"context"

	"toolgate.example/toolgate/policy/decision"
)

// maxBacklog is where each count stops, so that a scrape stays cheap.
const maxBacklog = 10_000

// A Backlog is what waits in the whole store, for a person or for a webhook.
type Backlog struct{ PendingApprovals, UnknownEffects, Posts int }

// Backlog counts by listing, since the store's own count includes what has expired.
func (l *Ledger) Backlog(ctx context.Context) (Backlog, error) {
	var backlog Backlog
	err := l.view(ctx, func(tx *txn) error {
		backlog = Backlog{
			PendingApprovals: len(tx.List(pendingPrefix, afterAll(pendingPrefix), maxBacklog)),
			UnknownEffects:   tx.countUnknown(),
			Posts:            len(tx.List(outboxPrefix, afterAll(outboxPrefix), maxBacklog)),
		}
		return nil
	})
	return backlog, err
}

func (tx *txn) countUnknown() int {
	count := 0
	for _, entry := range tx.List(openPrefix, afterAll(openPrefix), maxBacklog) {
		if a := tx.attempt(string(entry.Value)); a != nil && a.State == decision.StateUnknown {
			count++
		}
	}
	return count
}
