// Package ledger keeps keys, budgets and approvals. All that one call needs is
// reserved in one transaction, so nothing is spent unless it is let through.
//
// Start at [Ledger.Reserve], which admits a call, and [Ledger.CloseCall], which
// enters how it ended.
//
// The store holds records, as JSON, and slots, each with the id of a record:
//
//	attempt/ID                      a call that was let through under a key, or a pointer to one
//	key/HASH, arguments/HASH        slots: the attempt that has a key, or those arguments, at one address
//	pack-key/…, pack-arguments/…    the same, at any address of the pack
//	approval/ID                     an approval
//	asked/HASH, denied/HASH         slots: a call's approval at one address, and its denial at any
//	post/ID                         the webhook that a pending approval still needs
//	session/HASH                    a person who has signed in to the console
//	budget/HASH                     when the calls of the last period stop counting
//	rounds/HASH                     the questions that a call with no key may still answer
//	cancelled/CALLER                the last calls that a caller has given up
//	undone/ID                       a call that has been given back what it spent
//	untrusted/HASH                  that a caller has read something untrusted, under any pack
//	addresses/GROUP                 where the records are that have no pack-wide slots
//
// Indexes serve lists and limits. A GROUP is one caller and tool in one pack.
//
//	i/open/GROUP/DEADLINE/ID        attempts with no answer
//	i/open-of/CALLER/DEADLINE/ID    the same, across tools
//	i/large-of/CALLER/ID            the sizes of the large ones
//	i/approvals/STATE/TIME/ID       approvals
//	i/pending/GROUP/EXPIRY/ID       the pending ones
//	i/approvals-of/CALLER/ID        the sizes of those that are not spent
//	i/outbox/PACK/DUE/ID            posts
package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"time"

	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/policy/decision"
)

// A Ledger is safe for concurrent use.
type Ledger struct {
	store    store.Store
	upgrade  upgrade
	outlines outlines
}

// New keeps a ledger in s.
func New(s store.Store) *Ledger { return &Ledger{store: s} }

// Close closes the store.
func (l *Ledger) Close() error { return l.store.Close() }

// hash joins parts so that no two lists give the same text.
func hash(parts ...string) string {
	joined := make([]byte, 0, 256)
	for _, part := range parts {
		joined = strconv.AppendInt(joined, int64(len(part)), 10)
		joined = append(joined, ':')
		joined = append(joined, part...)
	}
	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:20])
}

// callerOf names a caller within a pack.
func callerOf(s *decision.Subject) string { return hash(s.Pack, s.Caller) }

// groupOf names a caller's calls to one tool within a pack.
func groupOf(s *decision.Subject) string { return hash(s.Pack, s.Caller, s.Tool) }

// An address is where a call is sent. A dispatched call has the zero address.
type address struct {
	Host string `json:"host"`
	Path string `json:"path"`
}

func addressOf(s *decision.Subject) address { return address{Host: s.Host, Path: s.Path} }

// hashAt names something of a group's at one address.
func hashAt(at address, s *decision.Subject, parts ...string) string {
	return hash(append([]string{s.Pack, at.Host, at.Path, s.Caller, s.Tool}, parts...)...)
}

// hashInPack names something of a group's at every address.
func hashInPack(s *decision.Subject, parts ...string) string {
	return hash(append([]string{s.Pack, s.Caller, s.Tool}, parts...)...)
}

// stamp writes a time so that it sorts as times do.
func stamp(t time.Time) string { return t.UTC().Format("20060102150405.000000000") }

// afterAll ends the range of keys that start with prefix.
func afterAll(prefix string) string { return prefix + "\x7f" }
