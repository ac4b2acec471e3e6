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
