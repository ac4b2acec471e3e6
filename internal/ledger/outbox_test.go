package ledger

import (
	"testing"
	"testing/synctest"
	"time"

	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// An outboxTest is a ledger with one approval, which lasts an hour, and its post.
type outboxTest struct {
	*testing.T
	*Ledger
	id string
}

func newOutboxTest(t *testing.T) *outboxTest {
	o := &outboxTest{T: t}
	o.Ledger = New(store.Memory(time.Now))
	t.Cleanup(func() { o.check(o.Close()) })
	claim := &Claim{Subject: decision.Subject{Pack: "office", Tool: "send"}, Announces: true}
	claim.Approval = &tool.Approval{Expires: time.Hour, Source: func(decision.Code, string, ...any) decision.Finding { return decision.Finding{} }}
	reserved, err := o.Reserve(t.Context(), claim, t.Context().Err)
	o.check(err)
	o.id = reserved.ApprovalID
	return o
}

func (o *outboxTest) check(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o *outboxTest) leases(packName string, want int) []Lease {
	o.Helper()
	leases, err := o.LeasePosts(o.Context(), packName, 10, time.Minute)
	if err != nil || len(leases) != want {
		o.Fatalf("got %d leases (%v), want %d", len(leases), err, want)
	}
	return leases
}

func (o *outboxTest) hasBacklog(want Backlog) {
	o.Helper()
	if got, err := o.Backlog(o.Context()); err != nil || got != want {
		o.Fatalf("the backlog is %+v (%v), want %+v", got, err, want)
	}
}

func TestAPostHasOneSenderAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newOutboxTest(t)
		o.leases("another pack", 0)
		dead := o.leases("office", 1)
		o.leases("office", 0)

		time.Sleep(time.Minute)
		second := o.leases("office", 1)
		o.check(o.DelayPost(t.Context(), &dead[0], 0))
		o.leases("office", 0)

		o.check(o.DelayPost(t.Context(), &second[0], time.Second))
		o.leases("office", 0)
		time.Sleep(time.Second)
		third := o.leases("office", 1)
		o.hasBacklog(Backlog{PendingApprovals: 1, Posts: 1})
		o.check(o.FinishPost(t.Context(), &third[0]))
		o.hasBacklog(Backlog{PendingApprovals: 1})
	})
}

func TestAPostEndsWithItsApproval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		expired := newOutboxTest(t)
		time.Sleep(time.Hour)
		expired.leases("office", 0)
		expired.hasBacklog(Backlog{})

		answered := newOutboxTest(t)
		underWay := answered.leases("office", 1)
		answered.check(answered.update(t.Context(), "", func(tx *txn) error {
			a := tx.approval(answered.id)
			a.setState(tx, decision.StateDenied, a.Expires)
			return nil
		}))
		answered.check(answered.DelayPost(t.Context(), &underWay[0], 0))
		answered.leases("office", 0)
		answered.hasBacklog(Backlog{})
	})
}
