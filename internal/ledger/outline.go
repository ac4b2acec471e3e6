package ledger

import (
	"strings"
	"sync"
	"time"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// keysPerRead is how much of an index is asked for at once.
const keysPerRead = 2000

// An outline is what filters, totals and guards need of a record.
type outline struct {
	id       string
	cursor   string           // its key in the index, less the prefix
	subject  decision.Subject // with only its pack, caller and tool
	askers   tool.Askers
	state    decision.State
	deadline time.Time // of an attempt
}

func (o *outline) stateAt(now time.Time) decision.State {
	if o.state == decision.StateInFlight && !now.Before(o.deadline) {
		return decision.StateUnknown
	}
	return o.state
}

// outlines are those of the last reading of each index, by prefix and key. A
// console asks for totals every few seconds, and a record may hold a megabyte.
// None goes stale: a record that changes its state changes its key too.
type outlines struct {
	mu      sync.Mutex
	byIndex map[string]map[string]outline // an inner map is replaced, and never changed
}

func (o *outlines) get(prefix string) map[string]outline {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.byIndex[prefix]
}

func (o *outlines) set(prefix string, byKey map[string]outline) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byIndex == nil {
		o.byIndex = map[string]map[string]outline{}
	}
	o.byIndex[prefix] = byKey
}

// readOutlines returns a whole index, in order. It loads only the records that are new to it.
func readOutlines[T any](tx *txn, cache *outlines, prefix string, find finder[T]) []outline {
	known := cache.get(prefix)
	current := make(map[string]outline, len(known))
	var all []outline
	for from := prefix; ; {
		entries := tx.List(from, afterAll(prefix), keysPerRead)
		for _, entry := range entries {
			o, isKnown := known[entry.Key]
			if !isKnown {
				_, o = find(tx, string(entry.Value))
				o.id = string(entry.Value)
				o.cursor = strings.TrimPrefix(entry.Key, prefix)
				o.subject = decision.Subject{Pack: o.subject.Pack, Caller: o.subject.Caller, Tool: o.subject.Tool}
			}
			if o.fitsKey(prefix) {
				current[entry.Key] = o
				all = append(all, o)
			}
		}
		if len(entries) < keysPerRead {
			break
		}
		from = entries[len(entries)-1].Key + "\x00"
	}
	cache.set(prefix, current)
	return all
}

// fitsKey is false for a record that was gone, or had moved on, by the time that it was read.
func (o *outline) fitsKey(prefix string) bool {
	if prefix == openPrefix {
		isOpen := o.state == decision.StateInFlight || o.state == decision.StateUnknown
		return isOpen && strings.Contains(o.cursor, stamp(o.deadline))
	}
	return prefix == listedPrefix+string(o.state)+"/"
}
