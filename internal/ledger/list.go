package ledger

import (
	"context"
	"strings"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// These bound the work for one page, which may then come out short, or empty.
const (
	maxPageScanned = 5000
	maxPageBytes   = 4 << 20
)

// A Query asks for a page.
type Query struct {
	State  decision.State
	Cursor string
	Limit  int
	Guard  Guard
}

// Approvals lists those in one state, oldest first.
func (l *Ledger) Approvals(ctx context.Context, query Query) (decision.Page[decision.Approval], error) {
	find := func(tx *txn, id string) *decision.Approval {
		a := tx.approval(id)
		if a == nil || a.State != query.State || query.Guard(&a.Subject, a.Askers) != nil {
			return nil
		}
		return &a.Approval
	}
	return readPage(ctx, l, listedPrefix+string(query.State)+"/", query, find)
}

// Attempts lists those in flight or those that are unknown, by caller and tool.
func (l *Ledger) Attempts(ctx context.Context, query Query) (decision.Page[decision.Attempt], error) {
	find := func(tx *txn, id string) *decision.Attempt {
		a := tx.attempt(id)
		if a == nil || a.State != query.State || query.Guard(&a.Subject, tool.Askers{}) != nil {
			return nil
		}
		return &a.Attempt
	}
	return readPage(ctx, l, openPrefix, query, find)
}

// readPage walks an index whose values are ids. find returns nil for one that is not to be listed.
func readPage[T any](ctx context.Context, l *Ledger, prefix string, query Query, find func(*txn, string) *T) (decision.Page[T], error) {
	page := decision.Page[T]{Items: []T{}}
	err := l.view(ctx, func(tx *txn) error {
		cursor := query.Cursor
		scanned := 0
		for {
			entries := tx.List(prefix+cursor+"\x00", afterAll(prefix), query.Limit+1)
			for _, entry := range entries {
				isFull := len(page.Items) == query.Limit || scanned == maxPageScanned || tx.bytesLoaded >= maxPageBytes
				if isFull {
					page.Next = cursor
					return nil
				}
				if item := find(tx, string(entry.Value)); item != nil {
					page.Items = append(page.Items, *item)
				}
				cursor = strings.TrimPrefix(entry.Key, prefix)
				scanned++
			}
			if len(entries) <= query.Limit {
				return nil
			}
		}
	})
	return page, err
}
