package ledger

import (
	"context"
	"time"

	"toolgate.example/toolgate/internal/tool"
)

const (
	untrustedPrefix = "untrusted/"
	// markLife is the least time for which a mark is stored, for packs that remember longer than the one that wrote it.
	markLife = 30 * 24 * time.Hour
	// maxLead is how far ahead of the clock a mark is written, so that the next calls need no write.
	maxLead = time.Second
)

// A mark says that a caller has read something untrusted. It belongs to no
// pack or address, since what one server gave can be sent through another.
// Its JSON is a stored format.
type mark struct {
	tool.UntrustedRead
	// Through is the time up to which it covers results, and Until is when they stop counting.
	Through time.Time `json:"through"`
	Until   time.Time `json:"until"`
}

// A Reading is something untrusted that is about to go to a caller.
type Reading struct {
	Caller string
	tool.UntrustedRead
	// Remember is how long it counts.
	Remember time.Duration
	// Delay is how much later than now it may reach the caller.
	Delay time.Duration
	// OnlyRenews leaves alone a caller that has no mark, not even one that has run out.
	OnlyRenews bool
}

func markKey(caller string) string { return untrustedPrefix + hash(caller) }

// Remember makes sure that a mark covers a reading. It returns for how long
// from now further results are covered too.
func (l *Ledger) Remember(ctx context.Context, reading *Reading) (time.Duration, error) {
	key := markKey(reading.Caller)
	lead := min(maxLead, reading.Remember/4)
	var covered time.Duration
	err := l.update(ctx, key, func(tx *txn) error {
		covered = 0
		now := tx.Now()
		var old mark
		if stored := load[mark](tx, key); stored != nil {
			old = *stored
		} else if reading.OnlyRenews {
			return nil
		}
		covered = min(old.Through.Sub(now), old.Until.Add(-reading.Remember).Sub(now))
		if covered >= reading.Delay+lead/2 {
			return nil
		}
		covered = reading.Delay + lead
		through := now.Add(covered)
		renewed := mark{
			UntrustedRead: reading.UntrustedRead,
			Through:       later(old.Through, through),
			Until:         later(old.Until, through.Add(reading.Remember)),
		}
		if reading.OnlyRenews {
			renewed.UntrustedRead = old.UntrustedRead
		}
		save(tx, key, renewed, later(renewed.Until, now.Add(markLife)))
		return nil
	})
	return covered, err
}

// Recall returns what a caller has read that still counts, or nil. It counts
// for the longer of remember and the time that it was marked for.
func (l *Ledger) Recall(ctx context.Context, caller string, remember time.Duration) (*tool.UntrustedRead, error) {
	var read *tool.UntrustedRead
	err := l.view(ctx, func(tx *txn) error {
		read = nil
		stored := load[mark](tx, markKey(caller))
		if stored != nil && tx.Now().Before(later(stored.Until, stored.Through.Add(remember))) {
			read = &stored.UntrustedRead
		}
		return nil
	})
	return read, err
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
