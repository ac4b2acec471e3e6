package rules

import (
	"context"
	"crypto/sha256"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

const maxCachedAnswers = 10_000

// An answerCache remembers the validator's answers, but never its failures.
type answerCache struct {
	ttl      time.Duration
	inFlight singleflight.Group

	mu      sync.Mutex
	answers map[string]cachedAnswer
}

type cachedAnswer struct {
	answer
	until time.Time
}

type askFunc func(ctx context.Context, payload string) (answer, error)

// lookUp returns the remembered answer to a question, or else asks it. A nil cache always asks.
func (c *answerCache) lookUp(ctx context.Context, payload string, now time.Time, ask askFunc) (answer, error) {
	if c == nil {
		return ask(ctx, payload)
	}
	digest := sha256.Sum256([]byte(payload))
	key := string(digest[:])
	shared := c.inFlight.DoChan(key, func() (any, error) {
		if known, ok := c.get(key, now); ok {
			return known, nil
		}
		// Others wait for this call, so it must outlive the check that began it.
		fresh, err := ask(context.WithoutCancel(ctx), payload)
		if err == nil {
			c.put(key, cachedAnswer{answer: fresh, until: now.Add(c.ttl)})
		}
		return fresh, err
	})
	select {
	case result := <-shared:
		reply, _ := result.Val.(answer)
		return reply, result.Err
	case <-ctx.Done():
		return answer{}, ctx.Err()
	}
}

func (c *answerCache) get(key string, now time.Time) (answer, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := c.answers[key]
	return known.answer, now.Before(known.until)
}

func (c *answerCache) put(key string, known cachedAnswer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.answers == nil {
		c.answers = map[string]cachedAnswer{}
	}
	for victim := range c.answers { // any will do
		if len(c.answers) < maxCachedAnswers {
			break
		}
		delete(c.answers, victim)
	}
	c.answers[key] = known
}
