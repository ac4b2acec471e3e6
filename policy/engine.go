package policy

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"toolgate.example/toolgate/internal/dialect"
)

// DefaultMaxBody is the default of [Options.MaxBody].
const DefaultMaxBody = 32 << 20

// Options configure an [Engine]. The zero value is fine.
type Options struct {
	// MaxBody bounds a body in bytes, before and after decompression.
	MaxBody int
	// MaxHold bounds how long a part of a response waits for its verdict. The
	// default is five minutes.
	MaxHold time.Duration
	// Now replaces the clock.
	Now func() time.Time
	// Observe sees every decision before its caller does. It is called from
	// many goroutines, and must not change what it is given.
	Observe func(Observation)
}

// An Engine applies packs to requests. It is safe for concurrent use.
type Engine struct {
	packs   []*Pack
	options Options
	readers sync.Pool
}

// NewEngine makes an engine for packs from [Load].
func NewEngine(packs []*Pack, options Options) (*Engine, error) {
	if len(packs) == 0 {
		return nil, errors.New("an engine needs at least one pack")
	}
	for i, pack := range packs {
		if slices.ContainsFunc(packs[:i], func(other *Pack) bool { return other.name == pack.name }) {
			return nil, fmt.Errorf("two packs are named %q; rename one", pack.name)
		}
	}
	if options.MaxBody < 0 {
		return nil, errors.New("the limit on a body cannot be negative")
	}
	options.MaxBody = cmp.Or(options.MaxBody, DefaultMaxBody)
	options.MaxHold = cmp.Or(options.MaxHold, 5*time.Minute)
	if options.Now == nil {
		options.Now = time.Now
	}
	e := &Engine{packs: slices.Clone(packs), options: options}
	e.readers.New = func() any { return new(dialect.Reader) }
	return e, nil
}

// MaxBody is the largest body that the engine reads, in bytes.
func (e *Engine) MaxBody() int { return e.options.MaxBody }

// packNamed returns nil if there is none.
func (e *Engine) packNamed(name string) *Pack {
	for _, pack := range e.packs {
		if pack.name == name {
			return pack
		}
	}
	return nil
}

// Check decides on a request. It has no error to return: whatever goes wrong
// is a block with a code. It stops waiting for others before the deadline of ctx.
func (e *Engine) Check(ctx context.Context, request Request) Decision {
	c := check{engine: e, request: &request, target: newTarget(request.Host, request.Path), now: e.options.Now()}
	c.decision.ID = rand.Text()
	c.run(ctx)
	c.conclude()
	if e.options.Observe != nil {
		e.options.Observe(c.observation())
	}
	return c.decision
}

func (c *check) observation() Observation {
	seen := Observation{
		Time:      c.now,
		Host:      strings.Clone(c.request.Host),
		Path:      strings.Clone(c.target.sent),
		RequestID: strings.Clone(c.request.Header.Get("X-Request-Id")),
		Decision:  c.decision,
	}
	if c.pack != nil {
		seen.PackDigest = c.pack.digest
	}
	return seen
}
