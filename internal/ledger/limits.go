package ledger

import (
	"encoding/json"
	"path"
	"strconv"
	"time"

	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// MaxStored bounds the bytes of one result, or of one call's arguments.
const MaxStored = 1 << 20

// The limits on what one caller keeps in one pack.
const (
	maxPendingPerTool = 100
	maxUnspent        = 1000 // approvals that are pending, approved or denied
	maxUnspentBytes   = 16 << 20

	maxUnknownPerTool = 1000
	maxUnknown        = 2000
	// Only open attempts over largeSize count towards maxLargeBytes, so that an
	// ordinary call adds up no sizes.
	largeSize     = 4 << 10
	maxLargeBytes = 16 << 20
)

const (
	unspentPrefix    = store.Ordered + "approvals-of/"
	callerOpenPrefix = store.Ordered + "open-of/"
	largePrefix      = store.Ordered + "large-of/"
)

// sizeOf is the bytes of a record that its caller chooses.
func sizeOf(s *decision.Subject) int {
	return len(s.Arguments) + len(s.Tool) + len(s.Host) + len(s.Path) + len(s.Method)
}

func isLarge(s *decision.Subject) bool { return sizeOf(s) > largeSize }

func putSize(tx *txn, key string, s *decision.Subject, expires time.Time) {
	tx.Put(key, []byte(strconv.Itoa(sizeOf(s))), expires)
}

// sumSizes adds up an index of sizes.
func sumSizes(entries []store.Item) (total int) {
	for _, entry := range entries {
		size, _ := strconv.Atoi(string(entry.Value)) // putSize wrote it
		total += size
	}
	return total
}

// overApprovalLimits refuses a call for which no new approval can be kept.
func (c *Claim) overApprovalLimits(tx *txn) (refused Reservation, isFull bool) {
	source := c.Approval.Source
	if len(c.Arguments) > MaxStored || sizeOf(&c.Subject) > maxUnspentBytes {
		return blocked(source(decision.TooLarge, "a person cannot review arguments of over 1 MiB; send less"), decision.Impossible), true
	}
	pending := pendingPrefix + groupOf(&c.Subject) + "/"
	pendingCount := tx.Count(afterAll(pending+stamp(tx.Now())), afterAll(pending), maxPendingPerTool)
	prefix := unspentPrefix + callerOf(&c.Subject) + "/"
	unspent := tx.List(prefix, afterAll(prefix), maxUnspent)

	var finding decision.Finding
	switch {
	case pendingCount == maxPendingPerTool:
		finding = source(decision.BudgetExceeded,
			"this caller has %d calls to %s that wait for approval; wait for some to be answered", maxPendingPerTool, tool.Quoted(c.Tool))
	case len(unspent) == maxUnspent:
		finding = source(decision.BudgetExceeded,
			"this caller has %d approvals that are pending, denied or unused; wait for some to be used or to expire", maxUnspent)
	case sumSizes(unspent)+sizeOf(&c.Subject) > maxUnspentBytes:
		finding = source(decision.BudgetExceeded,
			"this caller's pending, denied and unused approvals would hold over %d MiB; wait for some to be used or to expire", maxUnspentBytes>>20)
	default:
		return Reservation{}, false
	}
	refused = blocked(finding, decision.Impossible)
	refused.RetryAfter = min(time.Minute, c.Approval.Expires)
	return refused, true
}

// overAttemptLimits refuses a call with a key, if its caller has left too many unknown effects.
func (c *Claim) overAttemptLimits(tx *txn) (refused Reservation, isFull bool) {
	if len(c.Keys) == 0 {
		return Reservation{}, false
	}
	source := c.Keys[0].Source
	ofTool := openPrefix + groupOf(&c.Subject) + "/"
	ofCaller := callerOpenPrefix + callerOf(&c.Subject) + "/"
	callerIsFull := countOverdue(tx, ofCaller, maxUnknown) == maxUnknown
	if callerIsFull {
		callerIsFull = pruneClosed(tx, ofCaller) == 0
	}
	withoutArguments := c.Subject
	withoutArguments.Arguments = nil

	var finding decision.Finding
	switch {
	case countOverdue(tx, ofTool, maxUnknownPerTool) == maxUnknownPerTool:
		finding = source(decision.BudgetExceeded,
			"this caller has %d calls to it whose effect is unknown; a person must resolve some first", maxUnknownPerTool)
	case callerIsFull:
		finding = source(decision.BudgetExceeded,
			"this caller has %d calls whose effect is unknown; a person must resolve some first", maxUnknown)
	case !hasRoomFor(tx, &withoutArguments):
		finding = source(decision.BudgetExceeded,
			"this caller's calls whose effect is not known hold %d MiB; a person must resolve some first", maxLargeBytes>>20)
	default:
		return Reservation{}, false
	}
	return blocked(finding, decision.Impossible), true
}

// countOverdue counts the attempts in an index that are past their deadline, and so unknown.
func countOverdue(tx *txn, prefix string, limit int) int {
	return tx.Count(prefix, afterAll(prefix+stamp(tx.Now())), limit)
}

// argumentsToKeep returns nil if there is no room for them. An attempt has them
// only to show a person, so that is no reason to refuse its call.
func argumentsToKeep(tx *txn, s *decision.Subject) json.RawMessage {
	if len(s.Arguments) > MaxStored {
		return nil
	}
	if !hasRoomFor(tx, s) {
		pruneClosed(tx, largePrefix+callerOf(s)+"/")
		return nil
	}
	return s.Arguments
}

// hasRoomFor reports whether one more open attempt fits in its caller's bytes.
func hasRoomFor(tx *txn, s *decision.Subject) bool {
	if !isLarge(s) {
		return true
	}
	prefix := largePrefix + callerOf(s) + "/"
	large := tx.List(prefix, afterAll(prefix), maxLargeBytes/largeSize)
	return sumSizes(large)+sizeOf(s) <= maxLargeBytes
}

// pruneClosed removes a few entries of attempts that are closed from a caller's
// index, and returns how many. A replica of a release that lacks the
// index leaves such entries, when it closes a call during a rolling upgrade.
func pruneClosed(tx *txn, prefix string) (pruned int) {
	const step = 4
	for _, entry := range tx.List(prefix, afterAll(prefix), step) {
		a := tx.attempt(path.Base(entry.Key))
		if a == nil || !a.isOpen() {
			tx.Delete(entry.Key)
			pruned++
		}
	}
	return pruned
}
