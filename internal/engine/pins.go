package engine

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"toolgate.example/toolgate/internal/strictjson"
)

const (
	// maxChangedTools bounds the entries that name an address, and likewise those that name none.
	maxChangedTools = 30_000
	// maxPinnedPath is how much of a path tells servers apart. An exchange keeps only the start of a long one.
	maxPinnedPath = 200
)

// changedTools remembers the pinned tools whose last listing did not match, by
// pack and address. It keeps the digest that was listed, so that a reload with
// that digest as the new pin lets calls through. The zero value is empty.
//
// A listing is filed under its address, and also with the host, the path and
// both left out, for calls whose address does not show which server they reach.
type changedTools struct {
	inUse atomic.Bool // spares calls the lock, until a tool has changed

	mu        sync.RWMutex
	byAddress map[toolKey]string
	byPack    map[toolKey]string
	// overflowed says that an address did not fit, so every call goes by its
	// pack too. Clients choose addresses, and must not be able to push one out.
	overflowed bool
}

// A toolKey is a digest, so that long names and paths take no more memory.
type toolKey [sha256.Size]byte

// A toolAddress is one tool of one server. An empty host or path stands for any.
type toolAddress struct{ pack, tool, host, path string }

// addressOf gives the spellings of one address one form.
func addressOf(s *subject, toolName string) toolAddress {
	path := strictjson.Fold(s.target.Normal)
	return toolAddress{
		pack: s.pack.Name(),
		tool: toolName,
		host: "//" + s.target.Hostname,
		path: path[:min(len(path), maxPinnedPath)],
	}
}

func (a toolAddress) anyHost() toolAddress {
	a.host = ""
	return a
}

func (a toolAddress) anyPath() toolAddress {
	a.path = ""
	return a
}

func (a toolAddress) key() toolKey {
	return sha256.Sum256(fmt.Appendf(nil, "%q%q%q%q", a.pack, a.tool, a.host, a.path))
}

// noteListing remembers the listed tools that have changed, and forgets those that match again.
func (c *changedTools) noteListing(s *subject) {
	for i := range s.input.Tools {
		listed := &s.input.Tools[i]
		digest := s.pack.Chain().ChangedDigest(listed)
		if digest != "" || c.inUse.Load() {
			c.set(addressOf(s, listed.Name), digest)
		}
	}
}

// set files a digest under an address. An empty digest removes what is there.
func (c *changedTools) set(address toolAddress, digest string) {
	keys := [...]toolKey{address.key(), address.anyHost().key(), address.anyPath().key()}
	packKey := address.anyHost().anyPath().key()

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byAddress == nil {
		c.byAddress = map[toolKey]string{}
		c.byPack = map[toolKey]string{}
	}
	for _, key := range keys {
		if !putDigest(c.byAddress, key, digest) {
			c.overflowed = true
		}
	}
	putDigest(c.byPack, packKey, digest)
	c.inUse.Store(len(c.byAddress) > 0 || len(c.byPack) > 0)
}

// putDigest reports false if there is no room.
func putDigest(digests map[toolKey]string, key toolKey, digest string) bool {
	if digest == "" {
		delete(digests, key)
		return true
	}
	if digests[key] == "" && len(digests) >= maxChangedTools {
		return false
	}
	digests[key] = digest
	return true
}

// forCalls returns what [tool.Input] has as ChangedTools.
func (c *changedTools) forCalls(s *subject) map[string][]string {
	if !c.inUse.Load() {
		return nil
	}
	// Where a result comes on another connection, the listing did too, at another path.
	listsElsewhere := s.input.AnswersHaveIDs && s.input.ResultUnavailable != ""

	changed := map[string][]string{}
	for i := range s.input.Calls {
		exact := addressOf(s, s.input.Calls[i].Name)
		widest := exact
		if s.transport.AnyHost {
			widest = widest.anyHost()
		}
		if listsElsewhere {
			widest = widest.anyPath()
		}
		changed[exact.tool] = c.digests(exact, widest)
	}
	return changed
}

// digests returns the different digests that are filed under two forms of an address.
func (c *changedTools) digests(exact, widest toolAddress) []string {
	wholePack := exact.anyHost().anyPath()

	c.mu.RLock()
	defer c.mu.RUnlock()
	found := []string{c.byAddress[exact.key()], c.byAddress[widest.key()]}
	if c.overflowed || widest == wholePack {
		found = append(found, c.byPack[wholePack.key()])
	}
	found = slices.DeleteFunc(found, func(digest string) bool { return digest == "" })
	slices.Sort(found)
	return slices.Compact(found)
}
