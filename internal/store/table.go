package store

import (
	"encoding/binary"
	"iter"
	"time"

	"github.com/tidwall/btree"
)

// sweepStep is the most keys that one step of a sweep removes.
const sweepStep = 500

// A tree is a sorted map in memory.
type tree struct{ sorted btree.Map[string, []byte] }

func (t *tree) Get(key []byte) []byte {
	value, _ := t.sorted.Get(string(key))
	return value
}

func (t *tree) Put(key, value []byte) { t.sorted.Set(string(key), value) }

func (t *tree) Delete(key []byte) { t.sorted.Delete(string(key)) }

func (t *tree) From(key []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		t.sorted.Ascend(string(key), func(key string, value []byte) bool { return yield([]byte(key), value) })
	}
}

// A table lays entries out in two trees. A stamp is a time in eight bytes
// that sort as times do, or zeros for never.
type table struct {
	entries  *tree // key: stamp, value
	expiries *tree // stamp, key: nothing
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

func (t table) apply(writes map[string]entry) {
	for key, e := range writes {
		t.write([]byte(key), e)
	}
}

func (t table) write(key []byte, e entry) {
	if old := unstamp(t.entries.Get(key)); !old.expires.IsZero() {
		t.expiries.Delete(append(stamp(old.expires), key...))
	}
	if e.value == nil {
		t.entries.Delete(key)
		return
	}
	stamped := append(stamp(e.expires), e.value...)
	if !unstamp(stamped).expires.IsZero() {
		t.expiries.Put(append(stamp(e.expires), key...), nil)
	}
	t.entries.Put(key, stamped)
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
