package ledger

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"toolgate.example/toolgate/policy/decision"
)

// maxPageBytes ends a page early, since each item has a call's arguments.
const maxPageBytes = 4 << 20

// A Query asks for a page. An empty caller, tool or pack matches any.
type Query struct {
	State              decision.State
	Caller, Tool, Pack string
	Cursor             string
	Limit              int
	Guard              Guard
	// StaysInList turns a cursor past the end into that of the last page.
	StaysInList bool
}

func (q *Query) matches(s *decision.Subject) bool {
	is := func(wanted, value string) bool { return wanted == "" || wanted == value }
	return is(q.Caller, s.Caller) && is(q.Tool, s.Tool) && is(q.Pack, s.Pack)
}

// A Listing is a page, and its place among all that the guard lets a person see.
type Listing[T any] struct {
	decision.Page[T]
	Total    int    // that match, on all pages
	All      int    // whatever their caller, tool and pack
	Offset   int    // matches before this page
	Previous string // the cursor of the page before, if Offset is not zero
	// These count All, the most frequent first.
	Callers, Tools, Packs []Count
}

// A Count is how many items have one caller, tool or pack.
type Count struct {
	Name  string
	Count int
}

// Approvals lists those in one state, oldest first.
func (l *Ledger) Approvals(ctx context.Context, query Query) (Listing[decision.Approval], error) {
	find := func(tx *txn, id string) (*decision.Approval, outline) {
		a := tx.approval(id)
		if a == nil {
			return nil, outline{}
		}
		return &a.Approval, outline{subject: a.Subject, askers: a.Askers, state: a.State}
	}
	return readListing(ctx, l, listedPrefix+string(query.State)+"/", &query, find)
}

// Attempts lists those in flight or those that are unknown, by caller and tool.
func (l *Ledger) Attempts(ctx context.Context, query Query) (Listing[decision.Attempt], error) {
	find := func(tx *txn, id string) (*decision.Attempt, outline) {
		a := tx.attempt(id)
		if a == nil {
			return nil, outline{}
		}
		return &a.Attempt, outline{subject: a.Subject, askers: a.Askers, state: a.State, deadline: a.Deadline}
	}
	return readListing(ctx, l, openPrefix, &query, find)
}

// A finder loads a record. It returns nil and no state if there is none.
type finder[T any] func(tx *txn, id string) (*T, outline)

// readListing walks an index whose values are ids.
func readListing[T any](ctx context.Context, l *Ledger, prefix string, query *Query, find finder[T]) (Listing[T], error) {
	var listing Listing[T]
	err := l.view(ctx, func(tx *txn) error {
		all := readOutlines(tx, &l.outlines, prefix, find)
		now := tx.Now()
		all = slices.DeleteFunc(all, func(o outline) bool {
			return o.stateAt(now) != query.State || query.Guard(&o.subject, o.askers) != nil
		})
		listing = Listing[T]{
			All:     len(all),
			Callers: countBy(all, func(s *decision.Subject) string { return s.Caller }),
			Tools:   countBy(all, func(s *decision.Subject) string { return s.Tool }),
			Packs:   countBy(all, func(s *decision.Subject) string { return s.Pack }),
		}
		matching := slices.DeleteFunc(all, func(o outline) bool { return !query.matches(&o.subject) })
		listing.Total = len(matching)
		listing.Offset = query.offsetIn(matching)
		if listing.Offset > query.Limit {
			listing.Previous = matching[listing.Offset-query.Limit-1].cursor
		}
		listing.Page = readPage(tx, matching[listing.Offset:], query, find)
		return nil
	})
	return listing, err
}

// offsetIn is where the page begins.
func (q *Query) offsetIn(matching []outline) int {
	offset := slices.IndexFunc(matching, func(o outline) bool { return o.cursor > q.Cursor })
	switch {
	case offset >= 0:
		return offset
	case q.StaysInList:
		return max(len(matching)-1, 0) / q.Limit * q.Limit
	default:
		return len(matching)
	}
}

// readPage loads the first of some records. It skips one that has changed since it was listed.
func readPage[T any](tx *txn, rest []outline, query *Query, find finder[T]) decision.Page[T] {
	page := decision.Page[T]{Items: []T{}}
	tx.bytesLoaded = 0
	for i := range rest {
		if len(page.Items) == query.Limit || tx.bytesLoaded >= maxPageBytes {
			page.Next = rest[i-1].cursor
			break
		}
		item, found := find(tx, rest[i].id)
		if found.state == query.State {
			page.Items = append(page.Items, *item)
		}
	}
	return page
}

func countBy(all []outline, nameOf func(*decision.Subject) string) []Count {
	byName := map[string]int{}
	for i := range all {
		byName[nameOf(&all[i].subject)]++
	}
	counts := make([]Count, 0, len(byName))
	for name, count := range byName {
		counts = append(counts, Count{Name: name, Count: count})
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Name, b.Name)) })
	return counts
}
