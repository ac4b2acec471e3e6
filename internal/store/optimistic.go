package store

import (
	"context"
	"hash/maphash"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

// optimistic is what the stores for replicas share: a transaction commits if
// all that it read is unchanged, and otherwise runs again.
type optimistic struct {
	// Transactions of one scope would only undo each other's work, so they take turns.
	turns [1024]chan struct{}
	seed  maphash.Seed

	id atomic.Pointer[string] // of the store, once it has been seen
}

func newOptimistic() *optimistic {
	o := &optimistic{seed: maphash.MakeSeed()}
	for i := range o.turns {
		o.turns[i] = make(chan struct{}, 1)
	}
	return o
}

// retry calls attempt until that fails or its reads have held.
func (o *optimistic) retry(ctx context.Context, scope string, attempt func(context.Context) (held bool, err error)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, transactionTimeout, errSlow)
	defer cancel()
	turn := o.turns[maphash.String(o.seed, scope)%uint64(len(o.turns))]
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	for pause := 200 * time.Microsecond; ctx.Err() == nil; pause = min(2*pause, 5*time.Millisecond) {
		held, err := attempt(ctx)
		if held || err != nil {
			return err
		}
		time.Sleep(rand.N(pause)) //nolint:gosec // jitter
	}
	return context.Cause(ctx)
}

// identify returns the id in a header, which must be the one that was seen first.
func (o *optimistic) identify(header string, lost lostError) (string, error) {
	if header == "" {
		return "", lost
	}
	id, err := storeID(header)
	if err != nil {
		return "", err
	}
	o.id.CompareAndSwap(nil, &id)
	if *o.id.Load() != id {
		return "", lost
	}
	return id, nil
}
