package policy

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"toolgate.example/toolgate/policy/internal/ledger"
	"toolgate.example/toolgate/policy/internal/store"
)

// openStore opens the store, once, if any of the packs keeps state.
func (e *Engine) openStore(packs []*Pack) error {
	if e.durable.Load() != nil || !slices.ContainsFunc(packs, (*Pack).KeepsState) {
		return nil
	}
	if e.options.Store == "" {
		e.durable.Store(ledger.New(store.Memory(e.options.Now)))
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	opened, err := store.Open(ctx, e.options.Store, e.options.Now)
	if err == nil {
		e.durable.Store(ledger.New(opened))
	}
	return err
}

// ledger is an empty one if no pack keeps state.
func (e *Engine) ledger() *ledger.Ledger {
	if durable := e.durable.Load(); durable != nil {
		return durable
	}
	return e.shadowLedger
}

// Close waits for the writes and webhooks that are under way, and closes the store.
func (e *Engine) Close() error {
	e.close()
	e.background.Wait()
	_ = e.shadowLedger.Close() // it is in memory
	if durable := e.durable.Load(); durable != nil {
		return durable.Close()
	}
	return nil
}

// retryDelays span about a minute.
var retryDelays = [...]time.Duration{time.Second, 2 * time.Second, 5 * time.Second, 15 * time.Second, 40 * time.Second}

// persist tries something in the background until it works. It gives up after
// about a minute, or when the engine closes.
func (e *Engine) persist(id string, try func(context.Context) error) {
	select {
	case e.retries <- struct{}{}:
	default:
		slog.Error("too many writes and webhooks are being retried, so one is dropped", "id", id)
		return
	}
	e.background.Go(func() {
		defer func() { <-e.retries }()
		for i := 0; ; i++ {
			ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
			err := try(ctx)
			cancel()
			if err == nil {
				return
			}
			if i == len(retryDelays) || e.closing.Err() != nil {
				slog.Error("giving up", "id", id, "error", err)
				return
			}
			select {
			case <-time.After(retryDelays[i]):
			case <-e.closing.Done():
			}
		}
	})
}
