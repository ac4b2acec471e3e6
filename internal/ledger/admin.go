package ledger

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// maxScanned bounds the work for one page, which may then come out short.
const maxScanned = 5000

// A Guard refuses a person what is not theirs to see or do.
type Guard func(*decision.Subject) error

// A Query asks for a page.
type Query struct {
	State  decision.State
	Cursor string
	Limit  int
	Guard  Guard
}

func refusal(status int, format string, args ...any) error {
	return &decision.Refusal{Status: status, Message: fmt.Sprintf(format, args...)}
}

// page walks an index, whose values are ids.
func page[T any](ctx context.Context, l *Ledger, prefix string, query Query, find func(*book, string) *T) (found decision.Page[T], err error) {
	err = l.store.View(ctx, within(func(b *book) error {
		found = decision.Page[T]{Items: []T{}}
		for cursor, scanned := query.Cursor, 0; ; {
			entries := b.List(prefix+cursor+"\x00", afterAll(prefix), query.Limit+1)
			for _, entry := range entries {
				scanned++
				if len(found.Items) == query.Limit || scanned > maxScanned {
					found.Next = cursor
					return nil
				}
				if item := find(b, string(entry.Value)); item != nil {
					found.Items = append(found.Items, *item)
				}
				cursor = strings.TrimPrefix(entry.Key, prefix)
			}
			if len(entries) <= query.Limit {
				return nil
			}
		}
	}))
	return found, err
}

// Approvals lists those in one state, oldest first.
func (l *Ledger) Approvals(ctx context.Context, query Query) (decision.Page[decision.Approval], error) {
	return page(ctx, l, listedPrefix+string(query.State)+"/", query, func(b *book, id string) *decision.Approval {
		if a := b.approval(id); a != nil && a.State == query.State && query.Guard(&a.Subject) == nil {
			return &a.Approval
		}
		return nil
	})
}

// Attempts lists those in flight or those that are unknown, by caller and tool.
func (l *Ledger) Attempts(ctx context.Context, query Query) (decision.Page[decision.Attempt], error) {
	return page(ctx, l, openPrefix, query, func(b *book, id string) *decision.Attempt {
		if a := b.attempt(id); a != nil && a.State == query.State && query.Guard(&a.Subject) == nil {
			return &a.Attempt
		}
		return nil
	})
}

func (b *book) guardedApproval(id string, guard Guard) (*approval, error) {
	if a := b.approval(id); a != nil {
		return a, guard(&a.Subject)
	}
	return nil, refusal(http.StatusNotFound, "there is no such approval; it may have expired")
}

func (b *book) guardedAttempt(id string, guard Guard) (*attempt, error) {
	if a := b.attempt(id); a != nil {
		return a, guard(&a.Subject)
	}
	return nil, refusal(http.StatusNotFound, "there is no such effect; its id is the decision_id that let the call through")
}

// Approval returns one by its id.
func (l *Ledger) Approval(ctx context.Context, id string, guard Guard) (found decision.Approval, err error) {
	err = l.store.View(ctx, within(func(b *book) error {
		a, err := b.guardedApproval(id, guard)
		if err == nil {
			found = a.Approval
		}
		return err
	}))
	return found, err
}

// Attempt returns one by the id of any of its runs.
func (l *Ledger) Attempt(ctx context.Context, id string, guard Guard) (found decision.Attempt, err error) {
	err = l.store.View(ctx, within(func(b *book) error {
		a, err := b.guardedAttempt(id, guard)
		if err == nil {
			found = a.Attempt
		}
		return err
	}))
	return found, err
}

// Answer approves or denies a pending approval. One that is approved can still
// be denied, until it is spent.
func (l *Ledger) Answer(ctx context.Context, id string, state decision.State, actor, reason string, guard Guard) (answered decision.Approval, err error) {
	err = l.store.Update(ctx, id, within(func(b *book) error {
		a, err := b.guardedApproval(id, guard)
		if err != nil {
			return err
		}
		if withdraws := a.State == decision.StateApproved && state == decision.StateDenied; a.State != decision.StatePending && !withdraws {
			return refusal(http.StatusConflict, "this approval is already %s", a.State)
		}
		a.AnsweredBy = actor
		a.Reason = reason
		a.become(b, state, b.Now().Add(a.Lasts))
		answered = a.Approval
		return nil
	}))
	return answered, err
}

// Resolve takes a person's word for an unknown effect. stored may be nil.
func (l *Ledger) Resolve(ctx context.Context, id string, state decision.State, actor string, stored *tool.StoredResult, guard Guard) (resolved decision.Attempt, err error) {
	err = l.store.Update(ctx, id, within(func(b *book) error {
		a, err := b.guardedAttempt(id, guard)
		if err != nil {
			return err
		}
		if a.State != decision.StateUnknown {
			return refusal(http.StatusConflict, "this effect is not unknown, but %s", a.State)
		}
		a.ResolvedBy = actor
		a.Stored = stored
		a.become(b, state)
		resolved = a.Attempt
		return nil
	}))
	return resolved, err
}
