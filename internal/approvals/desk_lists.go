package approvals

import (
	"cmp"
	"context"
	"slices"

	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/policy/decision"
)

const (
	defaultPage = 100
	maxPage     = 1000
)

var approvalStates = []decision.State{decision.StatePending, decision.StateApproved, decision.StateDenied, decision.StateSpent}

// A Filter chooses a page of approvals or attempts. An empty caller, tool or pack matches any.
type Filter struct {
	State              decision.State // by default pending, or unknown
	Caller, Tool, Pack string
	Cursor             string
	Limit              int
	// MayEnd makes a cursor past the end give an empty page, and not the last one.
	// It is for a program that follows the pages, and must see no item twice.
	MayEnd bool
}

// A Listing is a page, with the totals of what this person may see.
type Listing[T any] = ledger.Listing[T]

// A Count is how many items have one caller, tool or pack.
type Count = ledger.Count

func pageSize(limit int) int {
	if limit <= 0 {
		return defaultPage
	}
	return min(limit, maxPage)
}

func (d *Desk) query(filter *Filter) ledger.Query {
	return ledger.Query{
		State:       filter.State,
		Caller:      filter.Caller,
		Tool:        filter.Tool,
		Pack:        filter.Pack,
		Cursor:      filter.Cursor,
		Limit:       pageSize(filter.Limit),
		Guard:       d.mayRead,
		StaysInList: !filter.MayEnd,
	}
}

// ListApprovals lists those in a state, oldest first.
func (d *Desk) ListApprovals(ctx context.Context, filter Filter) (Listing[decision.Approval], error) {
	filter.State = cmp.Or(filter.State, decision.StatePending)
	if !slices.Contains(approvalStates, filter.State) {
		return Listing[decision.Approval]{}, badRequest("state must be pending, approved, denied or spent")
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return refusalOf(d.service.Ledger().Approvals(ctx, d.query(&filter)))
}

// ListAttempts lists the calls whose effect is unknown, or those in flight.
func (d *Desk) ListAttempts(ctx context.Context, filter Filter) (Listing[decision.Attempt], error) {
	filter.State = cmp.Or(filter.State, decision.StateUnknown)
	if filter.State != decision.StateUnknown && filter.State != decision.StateInFlight {
		return Listing[decision.Attempt]{}, badRequest("state must be unknown or in_flight")
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return refusalOf(d.service.Ledger().Attempts(ctx, d.query(&filter)))
}

// Approvals is [Desk.ListApprovals] with no filter and no totals.
func (d *Desk) Approvals(ctx context.Context, state decision.State, cursor string, limit int) (decision.Page[decision.Approval], error) {
	listing, err := d.ListApprovals(ctx, Filter{State: state, Cursor: cursor, Limit: limit, MayEnd: true})
	return listing.Page, err
}

// Attempts is [Desk.ListAttempts] with no filter and no totals.
func (d *Desk) Attempts(ctx context.Context, state decision.State, cursor string, limit int) (decision.Page[decision.Attempt], error) {
	listing, err := d.ListAttempts(ctx, Filter{State: state, Cursor: cursor, Limit: limit, MayEnd: true})
	return listing.Page, err
}

// Approval returns one by its id.
func (d *Desk) Approval(ctx context.Context, id string) (decision.Approval, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return refusalOf(d.service.Ledger().Approval(ctx, id, d.mayRead))
}

// Attempt returns one by the id of the decision that let it through.
func (d *Desk) Attempt(ctx context.Context, id string) (decision.Attempt, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return refusalOf(d.service.Ledger().Attempt(ctx, id, d.mayRead))
}
