package ledger

import (
	"context"
	"slices"
	"strconv"
	"time"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A client may give up a call that waits for a person, and say so in another
// request, to another replica. Each caller has a short log of such notices. A
// waiting call reads it in the transaction that would spend its approval.

const (
	cancelledPrefix = "cancelled/"
	maxNotices      = 128
	noticeLife      = time.Hour
	// maxOvertake is how long before a call its cancellation may arrive, if they
	// have no session. An older one is taken to be for another client's equal id.
	maxOvertake = 250 * time.Millisecond
)

// A Cancellation is a client's word that it has given up some calls.
type Cancellation struct {
	ID               string // of its decision
	decision.Subject        // with no tool
	Arrived          time.Time

	Session     string
	CallIDs     []string
	EndsSession bool
}

// A notice is one entry of a caller's log. Its JSON is a stored format.
type notice struct {
	ID      string    `json:"id"`
	Target  string    `json:"target"` // a call or a session
	Arrived time.Time `json:"arrived"`
	// Heard says that it has stopped a call, so it is not for one that is yet to come.
	Heard bool `json:"heard,omitempty"`
}

// A Watch is how far a waiting call has read its caller's log.
type Watch struct{ lastID string }

// callTarget names a call. With no session, an id means something only to one server.
func callTarget(s *decision.Subject, session, callID string) string {
	if session == "" {
		return hash("call", s.Host, s.Path, callID)
	}
	return hash("call", session, callID)
}

func sessionTarget(session string) string { return hash("session", session) }

// Cancel keeps the calls that a client has given up from running.
func (l *Ledger) Cancel(ctx context.Context, c *Cancellation) error {
	var added []notice
	add := func(target string) {
		id := c.ID + strconv.Itoa(len(added))
		added = append(added, notice{ID: id, Target: target, Arrived: c.Arrived})
	}
	for _, callID := range lastOf(c.CallIDs, maxNotices) {
		add(callTarget(&c.Subject, c.Session, callID))
	}
	if c.EndsSession {
		add(sessionTarget(c.Session))
	}
	key := cancelledPrefix + callerOf(&c.Subject)
	return l.update(ctx, key, func(tx *txn) error {
		saveNotices(tx, key, append(loadList[notice](tx, key), added...))
		return nil
	})
}

func saveNotices(tx *txn, key string, notices []notice) {
	save(tx, key, lastOf(notices, maxNotices), tx.Now().Add(noticeLife))
}

// A cancelStatus is what a caller's log says of one call.
type cancelStatus int

const (
	notCancelled cancelStatus = iota
	// maybeCancelled ends a wait, but the client may still be there for the answer.
	maybeCancelled
	cancelled
)

// reserveUnlessCancelled is reserve, for a call that its client still wants.
func (c *Claim) reserveUnlessCancelled(tx *txn) Reservation {
	status, watch := c.readNotices(tx)
	switch {
	case status == cancelled:
		finding := c.Approval.Source(decision.CallCancelled,
			"the client has cancelled this call to %s, so it has not run; repeat it if it is still wanted", tool.Quoted(c.Tool))
		return blocked(finding, "") // its key may have an earlier effect
	case status == maybeCancelled && c.Waiting != nil:
		return Reservation{Verdict: decision.Pending}
	}
	reserved := c.reserve(tx)
	if status == notCancelled {
		reserved.Watch = watch
	}
	return reserved
}

// readNotices reads what is new in the log, and marks the notice that is for this call.
func (c *Claim) readNotices(tx *txn) (cancelStatus, *Watch) {
	watch := &Watch{}
	if c.Approval == nil || c.CallID == "" {
		return notCancelled, watch
	}
	key := cancelledPrefix + callerOf(&c.Subject)
	notices := loadList[notice](tx, key)
	if len(notices) == 0 {
		return notCancelled, watch
	}
	watch.lastID = notices[len(notices)-1].ID

	firstNew := 0
	if c.Waiting != nil {
		firstNew = 1 + slices.IndexFunc(notices, func(n notice) bool { return n.ID == c.Waiting.lastID })
	}
	call := callTarget(&c.Subject, c.Session, c.CallID)
	session := sessionTarget(c.Session)
	for i := firstNew; i < len(notices); i++ {
		n := &notices[i]
		if n.Target != call && n.Target != session {
			continue
		}
		if status := c.statusBy(n, n.Target == call); status != notCancelled {
			n.Heard = n.Target == call
			saveNotices(tx, key, notices)
			return status, watch
		}
	}
	mayHaveMissedSome := c.Waiting != nil && firstNew == 0 && len(notices) == maxNotices
	if mayHaveMissedSome {
		return maybeCancelled, watch
	}
	return notCancelled, watch
}

// statusBy judges a notice that names the call, or else its session. Only within
// a session is an id never used twice, and a server may refuse to end a session.
func (c *Claim) statusBy(n *notice, namesCall bool) cancelStatus {
	isWaiting := c.Waiting != nil
	switch {
	case isWaiting && c.Session != "":
		return cancelled
	case isWaiting:
		return maybeCancelled
	case n.Heard:
		return notCancelled
	case namesCall && c.Session != "":
		return cancelled
	case n.Arrived.After(c.Arrived.Add(-maxOvertake)):
		return maybeCancelled
	default:
		return notCancelled
	}
}
