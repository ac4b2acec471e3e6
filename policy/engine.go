package policy

import (
	"context"
	"time"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/engine"
)

// The defaults of [Options].
const (
	DefaultMaxBody     = engine.DefaultMaxBody
	DefaultMaxInFlight = engine.DefaultMaxInFlight
)

// Options configure an [Engine]. The zero value is fine.
type Options struct {
	// Store is where keys, budgets and approvals are kept: a file, or a
	// postgres://, redis:// or rediss:// URL. It is opened only if a pack keeps state. If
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
	// MaxHold bounds how long a part of a response is held while no more of it
	// comes. The default is five minutes.
	MaxHold time.Duration
	// Now replaces the clock.
	Now func() time.Time
	// Observe sees every decision before its caller does. It is called from
	// many goroutines, and must not change what it is given.
	Observe func(Observation)
}

// An Engine applies packs to requests. It is safe for concurrent use.
type Engine engine.Engine

// NewEngine makes an engine for packs from [Load]. Close it if a pack keeps state.
func NewEngine(packs []*Pack, options Options) (*Engine, error) {
	inner := engine.Options{
		Store:       options.Store,
		ConsoleURL:  options.ConsoleURL,
		Offline:     options.Offline,
		MaxBody:     options.MaxBody,
		MaxInFlight: options.MaxInFlight,
		MaxHold:     options.MaxHold,
		Now:         options.Now,
	}
	if options.Observe != nil {
		inner.Audit = func(event *audit.Event) {
			seen := event.Observation
			if event.Unredacted != nil {
				seen.Decision = *event.Unredacted
			}
			options.Observe(seen)
		}
	}
	made, err := engine.New(innerPacks(packs), inner)
	return (*Engine)(made), err
}

// Check decides on a request. It has no error to return: whatever goes wrong
// is a block with a code. It stops waiting for others before the deadline of ctx.
//
// If the request is not allowed, send the decision's Reply. If it is, give its
// Ticket to [Engine.Resume] to judge the response.
func (e *Engine) Check(ctx context.Context, request Request) Decision {
	answer := e.inner().Check(ctx, request.inner())
	answer.Ticket = answer.Exchange.Ticket()
	return answer.Decision
}

// Report judges how a call ended that was allowed with [ViaDispatch]. id is
// that decision's. The request must come from the same caller, and its body is
// {"result": …} or {"error": "timeout" | "failed" | "not_run"}.
func (e *Engine) Report(ctx context.Context, id string, request Request) Decision {
	return e.inner().Report(ctx, id, request.inner())
}

// Reload replaces all the packs at once, or fails and changes nothing. A check
// that has begun ends under the old ones.
func (e *Engine) Reload(packs []*Pack) error { return e.inner().Reload(innerPacks(packs)) }

// Packs are those in force, for [Source.Load].
func (e *Engine) Packs() []*Pack { return outerPacks(e.inner().Packs()) }

// Close waits for the writes and webhooks that are under way, and closes the store.
func (e *Engine) Close() error { return e.inner().Close() }

func (e *Engine) inner() *engine.Engine { return (*engine.Engine)(e) }
