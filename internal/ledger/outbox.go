package ledger

import (
	"context"
	"time"

	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	postPrefix   = "post/"
	outboxPrefix = store.Ordered + "outbox/"
)

// A post is the webhook that a pending approval still needs. It holds no
// address, which may be a secret. Its JSON is a stored format.
//
// Its times are real ones, since an endpoint knows nothing of a clock that a program has replaced.
type post struct {
	Due   time.Time `json:"due"` // when the next try may begin, which is also the end of a lease
	Tries int       `json:"tries"`
}

// A Lease is one process's turn to announce an approval.
type Lease struct {
	Approval decision.Approval
	Askers   tool.Askers
	Try      int // from 1
}

// outboxOf is a pack's own, since processes with other packs may share the store.
func outboxOf(packName string) string { return outboxPrefix + hash(packName) + "/" }

func (p *post) indexKey(a *decision.Approval) string {
	return outboxOf(a.Pack) + stamp(p.Due) + "/" + a.ID
}

// putPost keeps a post for as long as its approval is pending.
func (tx *txn) putPost(a *decision.Approval, p post) {
	tx.dropPost(a)
	save(tx, postPrefix+a.ID, p, a.Expires)
	tx.Put(p.indexKey(a), []byte(a.ID), a.Expires)
}

func (tx *txn) dropPost(a *decision.Approval) {
	if p := load[post](tx, postPrefix+a.ID); p != nil {
		tx.Delete(p.indexKey(a))
		tx.Delete(postPrefix + a.ID)
	}
}

// LeasePosts takes the oldest of a pack's posts that are due. Nobody else gets
// them until the lease ends, as it does by itself if this process dies.
func (l *Ledger) LeasePosts(ctx context.Context, packName string, limit int, lasts time.Duration) ([]Lease, error) {
	outbox := outboxOf(packName)
	var due []store.Item
	err := l.view(ctx, func(tx *txn) error {
		due = tx.List(outbox, afterAll(outbox+stamp(time.Now())), limit)
		return nil
	})
	if err != nil || len(due) == 0 {
		return nil, err
	}
	var leases []Lease
	err = l.update(ctx, outbox, func(tx *txn) error {
		leases = nil
		for _, entry := range due {
			p := load[post](tx, postPrefix+string(entry.Value))
			a := tx.approval(string(entry.Value))
			switch {
			case p == nil || a == nil:
				tx.Delete(entry.Key)
			case !p.Due.After(time.Now()): // or another process was faster
				tx.putPost(&a.Approval, post{Due: time.Now().Add(lasts), Tries: p.Tries + 1})
				leases = append(leases, Lease{Approval: a.Approval, Askers: a.Askers, Try: p.Tries + 1})
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return leases, nil
}

// FinishPost takes a post that has arrived out of the outbox.
func (l *Ledger) FinishPost(ctx context.Context, lease *Lease) error {
	return l.update(ctx, outboxOf(lease.Approval.Pack), func(tx *txn) error {
		tx.dropPost(&lease.Approval)
		return nil
	})
}

// DelayPost ends a lease whose try failed, unless the post has been dropped or leased again.
func (l *Ledger) DelayPost(ctx context.Context, lease *Lease, delay time.Duration) error {
	return l.update(ctx, outboxOf(lease.Approval.Pack), func(tx *txn) error {
		p := load[post](tx, postPrefix+lease.Approval.ID)
		if p != nil && p.Tries == lease.Try {
			tx.putPost(&lease.Approval, post{Due: time.Now().Add(delay), Tries: p.Tries})
		}
		return nil
	})
}
