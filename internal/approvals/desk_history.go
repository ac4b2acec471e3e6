package approvals

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	// historyTimeout is longer than a ledger's, since a filter may have far to look.
	historyTimeout = 30 * time.Second
	// defaultPeriod is what an overview covers, unless it is told.
	defaultPeriod = 24 * time.Hour
)

// guard is nil for the operator, who sees all.
func (d *Desk) guard() history.Guard {
	if d.isOperator {
		return nil
	}
	return func(packName string, askers history.Askers) bool {
		if askers.Entries == "" {
			return d.mayApprove(packName, askers.Tools...)
		}
		asked := tool.Askers{Tools: askers.Tools, Rules: askers.Rules}
		err := json.Unmarshal([]byte(askers.Entries), &asked.Entries)
		return err == nil && d.mayAnswer(packName, asked)
	}
}

// History returns a page of what this person may see, newest first.
func (d *Desk) History(ctx context.Context, filter history.Filter) (history.Page, error) {
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	filter.MaySee = d.guard()
	filter.Limit = pageSize(filter.Limit)
	return historyRefusal(d.service.History().Page(ctx, filter))
}

// Story returns all that happened under a decision's or an approval's id, oldest first.
func (d *Desk) Story(ctx context.Context, id string) ([]history.Row, error) {
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	rows, err := d.service.History().Story(ctx, strings.TrimSpace(id), d.guard())
	if err == nil && len(rows) == 0 {
		err = &decision.Refusal{Status: http.StatusNotFound, Message: "the history has nothing under this id that you may see; " +
			"give the whole decision_id or approval_id of a call or a refusal, from within --history-keep"}
	}
	return historyRefusal(rows, err)
}

// Overview counts the decisions that this person may see. By default, it covers the last day.
func (d *Desk) Overview(ctx context.Context, period history.Period) (history.Overview, error) {
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	if period.Until.IsZero() {
		period.Until = d.service.Now().Add(time.Nanosecond) // the end is left out, and the present is not to be
	}
	if period.Since.IsZero() {
		period.Since = period.Until.Add(-defaultPeriod)
	}
	period.MaySee = d.guard()
	return historyRefusal(d.service.History().Overview(ctx, period))
}

// historyRefusal is refusalOf, with the history's own errors.
func historyRefusal[T any](value T, err error) (T, error) {
	switch {
	case errors.Is(err, history.ErrCursor), errors.Is(err, history.ErrPeriod):
		return value, badRequest(err.Error())
	case errors.Is(err, history.ErrNotKept):
		return value, &decision.Refusal{Status: http.StatusNotImplemented, Message: err.Error()}
	case errors.Is(err, history.ErrNewer):
		return value, &decision.Refusal{Status: http.StatusServiceUnavailable, Message: history.ErrNewer.Error()}
	default:
		return refusalOf(value, err)
	}
}

// Found is what the ledger still has under an id. Either or both may be nil.
type Found struct {
	Approval *decision.Approval
	Attempt  *decision.Attempt
}

// Find takes any id that a caller has been told. It leaves out what this person may not see.
func (d *Desk) Find(ctx context.Context, id string) (Found, error) {
	id = strings.TrimSpace(id)
	approvalIDs := []string{id}
	attemptIDs := []string{id}
	rows, _ := d.Story(ctx, id) // without a history, an item's own id still finds it
	if last := lastRow(rows, func(r *history.Row) bool { return r.ApprovalID != "" }); last != nil {
		approvalIDs = append(approvalIDs, last.ApprovalID)
	}
	if last := lastRow(rows, letsCallThrough); last != nil {
		attemptIDs = append(attemptIDs, last.ID)
	}

	approval, err := firstFound(ctx, approvalIDs, d.Approval)
	if err != nil {
		return Found{}, err
	}
	attempt, err := firstFound(ctx, attemptIDs, d.Attempt)
	return Found{Approval: approval, Attempt: attempt}, err
}

func letsCallThrough(r *history.Row) bool {
	return r.Stage == decision.StageCall && r.Verdict == decision.Allow
}

func lastRow(rows []history.Row, matches func(*history.Row) bool) *history.Row {
	for i := range slices.Backward(rows) {
		if matches(&rows[i]) {
			return &rows[i]
		}
	}
	return nil
}

// firstFound returns nil if no id has an item that the person may see.
func firstFound[T any](ctx context.Context, ids []string, read func(context.Context, string) (T, error)) (*T, error) {
	for _, id := range slices.Compact(ids) {
		item, err := read(ctx, id)
		if err == nil {
			return &item, nil
		}
		if statusOf(err) == http.StatusServiceUnavailable {
			return nil, err
		}
	}
	return nil, nil
}
