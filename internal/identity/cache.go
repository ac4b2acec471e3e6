package identity

import (
	"strings"
	"sync"
)

// Decoded claims grow with a token's text, so bounding that bounds both.
const maxCachedBytes = 4 << 20

// A tokenCache saves checking a signature on every request. All its proofs
// rest on one key set. The zero value is empty.
type tokenCache struct {
	mu      sync.RWMutex
	signers *keySet
	proofs  map[string]*proof
	bytes   int
}

// get returns a token's proof, or nil, and the keys that it rests on.
func (c *tokenCache) get(text string) (*proof, *keySet) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.proofs[text], c.signers
}

func (c *tokenCache) put(text string, p *proof, signers *keySet) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.signers != signers {
		c.signers = signers
		c.proofs = map[string]*proof{}
		c.bytes = 0
	}
	if c.proofs[text] != nil {
		return
	}
	c.proofs[strings.Clone(text)] = p
	c.bytes += len(text)
	// A map's order is random, which is eviction enough.
	for victim := range c.proofs {
		if c.bytes <= maxCachedBytes {
			break
		}
		delete(c.proofs, victim)
		c.bytes -= len(victim)
	}
}
