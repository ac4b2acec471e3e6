package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/retry"
	"toolgate.example/toolgate/internal/store"
)

const (
	storeTimeout = 5 * time.Second
	// upgradePatience is how long the start waits for the scan of a migrated file.
	upgradePatience = 20 * time.Second
)

// state is the engine's ledgers, and the work on them that outlives a check.
type state struct {
	address string // of the store; empty for memory
	now     func() time.Time

	opening sync.Mutex
	durable atomic.Pointer[ledger.Ledger] // nil until a pack keeps state
	shadow  *ledger.Ledger                // for rules in shadow, in this replica's memory

	historyOptions HistoryOptions
	opened         atomic.Pointer[openHistory] // nil until the store is open
	noHistory      error                       // why the store did not open for the history

	writes sync.WaitGroup // that go on if their check is given up

	// Each kind of work has its own queue, so that none can crowd out another.
	retries  *retry.Queue // of outcomes and refunds
	cancels  *retry.Queue
	webhooks *approvals.Webhooks
}

func newState(options *Options) *state {
	return &state{
		address:        options.Store,
		now:            options.Now,
		shadow:         ledger.New(store.Memory(options.Now)),
		retries:        retry.NewQueue("ledger write"),
		cancels:        retry.NewQueue("cancellation"),
		historyOptions: options.History,
	}
}

// open opens the store, unless it is open.
func (s *state) open() error {
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.durable.Load() != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	opened, err := s.openStore(ctx)
	if err != nil {
		return err
	}
	recording, err := s.attachHistory(ctx, opened)
	if err != nil {
		return errors.Join(err, opened.Close())
	}
	durable := ledger.New(recording)
	if store.WasMigrated(opened) {
		upgrade(durable)
	}
	s.durable.Store(durable)
	return nil
}

// upgrade scans a migrated file before any call has to wait for that.
func upgrade(l *ledger.Ledger) {
	ctx, cancel := context.WithTimeout(context.Background(), upgradePatience)
	defer cancel()
	_ = l.Upgrade(ctx) // the first call with a key tries again, and reports a failure
}

func (s *state) openStore(ctx context.Context) (store.Store, error) {
	if s.address == "" {
		return store.Memory(s.now), nil
	}
	return store.Open(ctx, s.address, s.now)
}

// ledger returns the durable one or, if no pack keeps state, one with no approvals or attempts.
func (s *state) ledger() *ledger.Ledger {
	if durable := s.durable.Load(); durable != nil {
		return durable
	}
	return s.shadow
}

// marks returns the ledger of what callers have read. It opens the store only
// now, since a pack that sees nothing but a model's traffic needs none for that.
func (s *state) marks(isShadow bool) (*ledger.Ledger, error) {
	if isShadow {
		return s.shadow, nil
	}
	if durable := s.durable.Load(); durable != nil {
		return durable, nil
	}
	err := s.open()
	return s.durable.Load(), err
}

func (s *state) close() error {
	s.writes.Wait()
	s.retries.Close()
	s.cancels.Close()
	s.webhooks.Close()
	_ = s.shadow.Close() // it is in memory
	if durable := s.durable.Load(); durable != nil {
		return errors.Join(s.closeHistory(), durable.Close())
	}
	return nil
}
