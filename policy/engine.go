package policy

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"toolgate.example/toolgate/internal/inflight"
	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/policy/internal/ledger"
	"toolgate.example/toolgate/policy/internal/store"
)

// The defaults of [Options].
const (
	DefaultMaxBody     = 32 << 20
	DefaultMaxInFlight = 128 << 20
)

// Options configure an [Engine]. The zero value is fine.
type Options struct {
	// Store is where keys, budgets and approvals are kept: a file, or a
	// redis:// or rediss:// URL. It is opened only if a pack keeps state. If
	// it is empty they are kept in memory, and lost with the engine.
	Store string
	// ConsoleURL is where people reach the console, for the link in a webhook.
	ConsoleURL string
	// Offline is for trying packs out: no webhook is sent, and no check waits for a person.
	Offline bool
	// MaxBody bounds a body in bytes, before and after decompression.
	MaxBody int
	// MaxInFlight bounds the bytes of large bodies that the servers hold at
	// once. Half as many again are for what they become: decompressed, and decoded.
	MaxInFlight int
	// MaxHold bounds how long a part of a response waits for its verdict. The
	// default is five minutes.
	MaxHold time.Duration
	// Now replaces the clock.
	Now func() time.Time
	// Observe sees every decision before its caller does. It is called from
	// many goroutines, and must not change what it is given.
	Observe func(Observation)
	// Record is for toolgate's own recordings. It is called like Observe, and
	// must keep nothing of the entry, which points into the body.
	Record func(*recording.Entry)
}

// An Engine applies packs to requests. It is safe for concurrent use.
type Engine struct {
	packs     atomic.Pointer[[]*Pack]
	reloading sync.Mutex
	options   Options

	// Two, or bodies that wait to be decompressed could take all the room that they wait for.
	inFlight, expanding *inflight.Limit

	durable      atomic.Pointer[ledger.Ledger]
	shadowLedger *ledger.Ledger // counts for budgets in shadow, in this replica's memory
	background   sync.WaitGroup
	retries      chan struct{} // one for each write or webhook that is being tried
	closing      context.Context
	close        context.CancelFunc
}

// NewEngine makes an engine for packs from [Load]. Close it if a pack keeps state.
func NewEngine(packs []*Pack, options Options) (*Engine, error) {
	if options.MaxBody < 0 || options.MaxInFlight < 0 {
		return nil, errors.New("a limit on bodies cannot be negative")
	}
	options.MaxBody = cmp.Or(options.MaxBody, DefaultMaxBody)
	options.MaxInFlight = cmp.Or(options.MaxInFlight, DefaultMaxInFlight)
	options.MaxHold = cmp.Or(options.MaxHold, 5*time.Minute)
	if options.Now == nil {
		options.Now = time.Now
	}
	e := &Engine{options: options, retries: make(chan struct{}, 1024)}
	e.inFlight = inflight.NewLimit(options.MaxInFlight)
	e.expanding = inflight.NewLimit(options.MaxInFlight / 2)
	if err := e.Reload(packs); err != nil {
		return nil, err
	}
	e.shadowLedger = ledger.New(store.Memory(options.Now))
	e.closing, e.close = context.WithCancel(context.Background())
	return e, nil
}

// Reload replaces all the packs at once, or fails and changes nothing. A check
// that has begun ends under the old ones.
func (e *Engine) Reload(packs []*Pack) error {
	if len(packs) == 0 {
		return errors.New("an engine needs at least one pack")
	}
	for i, pack := range packs {
		if slices.ContainsFunc(packs[:i], func(other *Pack) bool { return other.name == pack.name }) {
			return fmt.Errorf("two packs are named %q; rename one", pack.name)
		}
	}
	e.reloading.Lock()
	defer e.reloading.Unlock()
	err := e.openStore(packs)
	if err == nil {
		e.packs.Store(new(slices.Clone(packs)))
	}
	return err
}

// Packs are those in force. The caller must not change the list.
func (e *Engine) Packs() []*Pack { return *e.packs.Load() }

// InFlight is for toolgate's own servers, which make room before they read a body.
func (e *Engine) InFlight() *inflight.Limit { return e.inFlight }

// MaxBody is the largest body that the engine reads, in bytes.
func (e *Engine) MaxBody() int { return e.options.MaxBody }

// packNamed returns nil if there is none.
func (e *Engine) packNamed(name string) *Pack {
	for _, pack := range e.Packs() {
		if pack.name == name {
			return pack
		}
	}
	return nil
}

// Check decides on a request. It has no error to return: whatever goes wrong
// is a block with a code. It stops waiting for others before the deadline of ctx.
func (e *Engine) Check(ctx context.Context, request Request) Decision {
	c, _ := checks.Get().(*check)
	defer c.recycle()
	c.engine = e
	c.request = request
	c.target = newTarget(request.Host, request.Path)
	c.now = e.options.Now()
	c.decision.ID = rand.Text()
	c.run(ctx)
	c.conclude()
	if e.options.Observe != nil {
		e.options.Observe(c.observation())
	}
	if e.options.Record != nil {
		e.options.Record(c.entry(ctx))
	}
	return c.decision
}
