// Package ledger keeps keys, budgets and approvals. All that one call needs is
// settled in one transaction, so nothing is spent unless it is let through.
//
// The store holds, as JSON:
//
//	attempt/ID                  a call that was let through, or a pointer to one
//	key/HASH, arguments/HASH    the id of the attempt that has a key, or those arguments
//	approval/ID, asked/HASH     an approval, and the id of the one for a call
//	budget/HASH                 when the calls of the last period stop counting
//	i/open/GROUP/DEADLINE/ID    attempts with no answer
//	i/approvals/STATE/TIME/ID   approvals, for lists
//	i/pending/GROUP/EXPIRY/ID   the same, for the limit
package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/policy/decision"
)

// Limits, the first two for one caller and tool.
const (
	MaxPending = 100
	MaxUnknown = 1000
	MaxStored  = 1 << 20 // bytes of a result, or of arguments
)

// A Ledger is safe for concurrent use.
type Ledger struct{ store store.Store }

// New keeps a ledger in s.
func New(s store.Store) *Ledger { return &Ledger{s} }

// Close closes the store.
func (l *Ledger) Close() error { return l.store.Close() }

// A book is a transaction that reads and writes records.
type book struct {
	store.Tx
	err error // a record is damaged
}

// within runs use on a book. A damaged record fails the transaction, since to
// take it for absent could run a call twice.
func within(use func(*book) error) func(store.Tx) error {
	return func(tx store.Tx) error {
		b := &book{Tx: tx}
		if err := use(b); b.err == nil {
			return err
		}
		return b.err
	}
}

// load returns nil if there is no such record.
func load[T any](b *book, key string) *T {
	data := b.Get(key)
	if data == nil {
		return nil
	}
	record := new(T)
	if json.Unmarshal(data, record) != nil {
		b.err = fmt.Errorf("the record %s is damaged", key)
	}
	return record
}

func save[T any](b *book, key string, record T, expires time.Time) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // a person is shown the arguments as they were sent
	if err := encoder.Encode(record); err != nil {
		b.err = err
		return
	}
	b.Put(key, data.Bytes(), expires)
}

// hash joins parts so that no two lists give the same text.
func hash(parts ...string) string {
	digest := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(digest, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(digest.Sum(nil)[:20])
}

// groupOf is what budgets and limits count by.
func groupOf(s *decision.Subject) string { return hash(s.Pack, s.Caller, s.Tool) }

// slotOf is for what belongs to one host and path too.
func slotOf(s *decision.Subject, parts ...string) string {
	return hash(append([]string{s.Pack, s.Host, s.Path, s.Caller, s.Tool}, parts...)...)
}

// stamp sorts as times do.
func stamp(t time.Time) string { return t.UTC().Format("20060102150405.000000000") }

// afterAll ends the range of keys that start with prefix.
func afterAll(prefix string) string { return prefix + "\x7f" }
