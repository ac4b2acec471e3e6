package engine

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/pack"
)

// The defaults of [Options].
const (
	DefaultMaxBody     = 32 << 20
	DefaultMaxInFlight = 128 << 20
	DefaultMaxHold     = 5 * time.Minute
)

// Options configure an [Engine]. The zero value is fine.
type Options struct {
	// Store is a file, or a postgres://, redis:// or rediss:// URL. If it is empty, state is kept in memory.
	Store string
	// OpensStore opens it even if no pack keeps state, to answer for other processes.
	OpensStore bool
	// History says how the history is kept.
	History HistoryOptions
	// ConsoleURL is where people reach the console, for the link in a webhook.
	ConsoleURL string
	// HowToAnswer, if set, ends the message of a pending call, for a caller whose user is its approver.
	HowToAnswer string
	// OnWait, if set, is called when a call begins to wait for a person.
	OnWait func(approvalID string)
	// Offline is for trying packs out: no webhook is sent, and no check waits for a person.
	Offline bool
	// MaxBody bounds a body in bytes, before and after decompression.
	MaxBody int
	// MaxInFlight bounds the bytes of large bodies that are held at once. Half
	// as many again are for what they become: decompressed, and decoded.
	MaxInFlight int
	// MaxHold bounds how long a part of a response waits for its verdict.
	MaxHold time.Duration
	// Now replaces the clock.
	Now func() time.Time
	// Audit, if set, gets every event before the caller has the decision.
	Audit audit.Sink
	// AuditEntries adds to each event what the rules saw, for a recording.
	AuditEntries bool
	// AuditOperations adds to each event what its spans need.
	AuditOperations bool
}

// An Engine applies packs to messages. It is safe for concurrent use.
type Engine struct {
	options   Options
	packs     atomic.Pointer[packSet]
	reloading sync.Mutex

	// Bodies and what they are decoded into have a limiter each. With only
	// one, bodies could fill it and then all wait for memory to be decoded in.
	bodies    *httpbody.Limiter
	decoding  *httpbody.Limiter
	responses *httpbody.ResponseLimits

	state        *state
	changedTools changedTools

	sessions sseSessions

	warnedOf            sync.Map // of each rules.Coverage that has let a proposal pass
	warnsOfConversation sync.Once
}

// New makes an engine. Close it if a pack keeps state.
func New(packs []*pack.Pack, options Options) (*Engine, error) {
	if options.MaxBody < 0 || options.MaxInFlight < 0 {
		return nil, errors.New("a limit on bodies cannot be negative")
	}
	options.MaxBody = cmp.Or(options.MaxBody, DefaultMaxBody)
	options.MaxInFlight = cmp.Or(options.MaxInFlight, DefaultMaxInFlight)
	options.MaxHold = cmp.Or(options.MaxHold, DefaultMaxHold)
	if options.Now == nil {
		options.Now = time.Now
	}
	if err := options.History.check(options.Store); err != nil {
		return nil, err
	}
	e := &Engine{
		options:  options,
		bodies:   httpbody.NewLimiter(options.MaxInFlight),
		decoding: httpbody.NewLimiter(options.MaxInFlight / 2),
		state:    newState(&options),
	}
	e.responses = httpbody.NewResponseLimits(e.bodies, e.decoding)
	e.packs.Store(&packSet{inForce: &pack.Set{}})
	e.state.webhooks = approvals.NewWebhooks(e.Approvals(), options.ConsoleURL)
	if err := e.Reload(packs); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	if err := e.state.startHistory(); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// Reload replaces all the packs at once, or fails and changes nothing. A check
// that has begun ends under the old ones, and a pack that is gone still judges
// the responses that were awaited.
func (e *Engine) Reload(packs []*pack.Pack) error {
	if len(packs) == 0 {
		return errors.New("an engine needs at least one pack")
	}
	set, err := pack.NewSet(packs)
	if err != nil {
		return err
	}
	e.reloading.Lock()
	defer e.reloading.Unlock()
	if e.options.OpensStore || slices.ContainsFunc(packs, (*pack.Pack).KeepsState) {
		if err := e.state.open(); err != nil {
			return err
		}
	}
	e.packs.Store(e.packs.Load().replacedBy(set, e.options.Now()))
	if !e.options.Offline {
		for _, p := range packs {
			e.state.webhooks.Wake(p) // for the posts that an earlier process left
		}
	}
	return nil
}

// OpenStore opens the store, unless it is open, ahead of a reload that will need it.
func (e *Engine) OpenStore() error {
	e.reloading.Lock()
	defer e.reloading.Unlock()
	return e.state.open()
}

// FailedPosts is the number of webhook posts that have failed in this process.
func (e *Engine) FailedPosts() uint64 { return e.state.webhooks.Failures() }

// Close waits for the writes and webhooks that are under way, and closes the store.
func (e *Engine) Close() error { return e.state.close() }

// Packs are those in force. The caller must not change the list.
func (e *Engine) Packs() []*pack.Pack { return e.inForce().All() }

func (e *Engine) inForce() *pack.Set { return e.packs.Load().inForce }

// Limiter is where a front end reserves memory before it reads a body.
func (e *Engine) Limiter() *httpbody.Limiter { return e.bodies }

// ResponseLimits are where a front end reserves memory for a response.
func (e *Engine) ResponseLimits() *httpbody.ResponseLimits { return e.responses }

// InFlight counts the bytes that are reserved for bodies and for held calls.
func (e *Engine) InFlight() int { return e.bodies.Used() + e.responses.Used() }

// MaxBody is the largest body that the engine reads, in bytes.
func (e *Engine) MaxBody() int { return e.options.MaxBody }
