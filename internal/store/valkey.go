package store

import (
	"context"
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

// A valkey store keeps each entry under a key of Valkey's.
type valkey struct {
	*optimistic
	client  *redis.Client
	problem atomic.Pointer[error] // what the last look at the server's settings found

	stop       context.CancelFunc
	background sync.WaitGroup
}

func openValkey(address string) (Store, error) {
	client, err := newClient(address)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	v := &valkey{optimistic: newOptimistic(), client: client, stop: stop}
	v.background.Go(func() { v.sweep(ctx) })
	v.background.Go(func() { v.watch(ctx) })
	return v, nil
}

func (v *valkey) Update(ctx context.Context, scope string, change func(Tx) error) error {
	return v.retry(ctx, scope, func(ctx context.Context) (bool, error) {
		s := v.session(ctx)
		writes, outcome := run(s, change)
		// An error of change's own is an outcome too, and may rest on reads of different moments.
		held, err := s.commit(writes)
		if !held || err != nil {
			return false, err
		}
		return true, outcome
	})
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
