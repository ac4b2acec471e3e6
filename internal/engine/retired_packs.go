package engine

import (
	"slices"
	"time"

	"toolgate.example/toolgate/internal/pack"
)

const (
	// retiredFor is longer than a proxy or a client waits for a response to start.
	retiredFor = time.Hour
	maxRetired = 256
)

// A packSet is what one reload put in force.
type packSet struct {
	inForce *pack.Set
	retired []retiredPack // the latest first
}

// A retiredPack was removed or renamed. It takes no request, and still judges
// the responses to those that it allowed.
type retiredPack struct {
	pack  *pack.Pack
	until time.Time
}

// replacedBy returns the set that follows s.
func (s *packSet) replacedBy(packs *pack.Set, now time.Time) *packSet {
	var retired []retiredPack
	for _, p := range s.inForce.All() {
		retired = append(retired, retiredPack{pack: p, until: now.Add(retiredFor)})
	}
	retired = append(retired, s.retired...)
	retired = slices.DeleteFunc(retired, func(r retiredPack) bool {
		return now.After(r.until) || packs.Named(r.pack.Name()) != nil
	})
	kept := min(len(retired), maxRetired)
	return &packSet{inForce: packs, retired: slices.Clone(retired[:kept])}
}

// packForResponse finds the pack that allowed a request by its name, or returns nil.
func (e *Engine) packForResponse(name string) *pack.Pack {
	set := e.packs.Load()
	if p := set.inForce.Named(name); p != nil {
		return p
	}
	for _, r := range set.retired {
		if r.pack.Name() == name && !e.options.Now().After(r.until) {
			return r.pack
		}
	}
	return nil
}
