package store

import (
	"context"
	"hash/maphash"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	prefix      = "toolgate:"
	headerName  = prefix + "header"
	indexName   = prefix + "index"    // the Ordered keys, by name
	expiryName  = prefix + "expiries" // those of them that expire, by time
	entryPrefix = prefix + "entry:"
)

// A valkey store is optimistic: a transaction commits if all that it read is
// unchanged, and otherwise runs again.
type valkey struct {
	client *redis.Client
	// Transactions of one scope would only undo each other's work, so they take turns.
	turns [1024]chan struct{}
	seed  maphash.Seed

	id      atomic.Pointer[string] // of the store, once it has been seen
	problem atomic.Pointer[error]  // what the last look at the server's settings found

	stop       context.CancelFunc
	background sync.WaitGroup
}

func openValkey(address string) (Store, error) {
	client, err := newClient(address)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	v := &valkey{client: client, seed: maphash.MakeSeed(), stop: stop}
	for i := range v.turns {
		v.turns[i] = make(chan struct{}, 1)
	}
	v.background.Go(func() { v.sweep(ctx) })
	v.background.Go(func() { v.watch(ctx) })
	return v, nil
}

func (v *valkey) Update(ctx context.Context, scope string, change func(Tx) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, transactionTimeout, errSlow)
	defer cancel()
	turn := v.turns[maphash.String(v.seed, scope)%uint64(len(v.turns))]
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	for pause := 200 * time.Microsecond; ctx.Err() == nil; pause = min(2*pause, 5*time.Millisecond) {
		s := v.session(ctx)
		writes, outcome := run(s, change)
		// An error of change's own is an outcome too, and may rest on reads of different moments.
		held, err := s.commit(writes)
		if err != nil {
			return err
		}
		if held {
			return outcome
		}
		time.Sleep(rand.N(pause)) //nolint:gosec // jitter
	}
	return context.Cause(ctx)
}

func (v *valkey) View(ctx context.Context, read func(Tx) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, transactionTimeout, errSlow)
	defer cancel()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	_, err := run(v.session(ctx), readOnly(read))
	return err
}

func (v *valkey) Close() error {
	v.stop()
	v.background.Wait()
	return v.client.Close()
}

// sweep clears the index of expired keys. Valkey removes their values itself.
func (v *valkey) sweep(ctx context.Context) {
	for pause := sweepEvery; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		swept, _ := await(ctx, func() (int, error) {
			return sweepScript.Run(ctx, v.client, []string{headerName, indexName, expiryName},
				"toolgate "+format+" ", sweepStep).Int()
		})
		pause = sweepEvery
		if swept == sweepStep {
			pause = time.Millisecond
		}
	}
}

// ARGV: how a header of this format starts, and the most keys to remove.
var sweepScript = redis.NewScript(`
local header = redis.call('GET', KEYS[1])
if not header or header:sub(1, #ARGV[1]) ~= ARGV[1] then return 0 end
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local due = redis.call('ZRANGEBYSCORE', KEYS[3], '-inf', now - 1, 'LIMIT', 0, ARGV[2])
if #due > 0 then
  redis.call('ZREM', KEYS[2], unpack(due))
  redis.call('ZREM', KEYS[3], unpack(due))
end
return #due
`)
