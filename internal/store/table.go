package store

import (
	"encoding/binary"
	"iter"
	"time"
)

// sweepStep is the most keys that one step of a sweep removes.
const sweepStep = 500

// A tree is a sorted map in memory.
type tree interface {
	Get(key []byte) []byte
	Put(key, value []byte) error
	Delete(key []byte) error
	From(key []byte) iter.Seq2[[]byte, []byte]
}

// A table lays entries out in two trees. A stamp is a time in eight bytes
// that sort as times do, or zeros for never.
type table struct {
	entries  tree // key: stamp, value
	expiries tree // stamp, key: nothing
	now      time.Time
	id       string
}

const stampSize = 8

func stamp(at time.Time) []byte {
	var nanos uint64
	// Later times do not fit, and are as good as never.
	if !at.IsZero() && at.Year() < 2262 {
		nanos = uint64(max(at.UnixNano(), 1))
	}
	return binary.BigEndian.AppendUint64(nil, nanos)
}

func unstamp(stamped []byte) entry {
	if stamped == nil {
		return entry{}
	}
	e := entry{value: stamped[stampSize:]}
	if nanos := binary.BigEndian.Uint64(stamped); nanos != 0 {
		e.expires = time.Unix(0, int64(nanos))
	}
	return e
}

func (t table) head() (time.Time, string, error) { return t.now, t.id, nil }

func (t table) get(key string) ([]byte, error) {
	return unstamp(t.entries.Get([]byte(key))).at(t.now), nil
}

func (t table) list(from, to string, limit int) ([]Item, error) {
	var items []Item
	for key, stamped := range t.entries.From([]byte(from)) {
		if string(key) >= to || len(items) == limit {
			break
		}
		if value := unstamp(stamped).at(t.now); value != nil {
			items = append(items, Item{string(key), value})
		}
	}
	return items, nil
}

func (t table) count(from, to string, limit int) (int, error) {
	n := 0
	for key := range t.entries.From([]byte(from)) {
		if string(key) >= to || n == limit {
			break
		}
		n++
	}
	return n, nil
}

func (t table) apply(writes map[string]entry) error {
	for key, e := range writes {
		if err := t.write([]byte(key), e); err != nil {
			return err
		}
	}
	return nil
}

func (t table) write(key []byte, e entry) error {
	if old := unstamp(t.entries.Get(key)); !old.expires.IsZero() {
		if err := t.expiries.Delete(append(stamp(old.expires), key...)); err != nil {
			return err
		}
	}
	if e.value == nil {
		return t.entries.Delete(key)
	}
	stamped := append(stamp(e.expires), e.value...)
	if !unstamp(stamped).expires.IsZero() {
		if err := t.expiries.Put(append(stamp(e.expires), key...), nil); err != nil {
			return err
		}
	}
	return t.entries.Put(key, stamped)
}

// expired returns the deletions that make up one step of a sweep.
func (t table) expired() map[string]entry {
	deletions := map[string]entry{}
	for stamped := range t.expiries.From(nil) {
		due := unstamp(stamped)
		if t.now.Before(due.expires) || len(deletions) == sweepStep {
			break
		}
		deletions[string(due.value)] = entry{}
	}
	return deletions
}
