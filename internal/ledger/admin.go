package ledger

import (
	"context"
	"fmt"
	"net/http"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A Guard refuses a person what is not theirs to see or do. The askers are zero where nobody was asked.
type Guard func(*decision.Subject, tool.Askers) error

func refusal(status int, format string, args ...any) error {
	return &decision.Refusal{Status: status, Message: fmt.Sprintf(format, args...)}
}

func (tx *txn) guardedApproval(id string, guard Guard) (*approval, error) {
	a := tx.approval(id)
	if a == nil {
		return nil, refusal(http.StatusNotFound, "there is no such approval; if it has expired, the history says what became of it, and the caller may ask again")
	}
	return a, guard(&a.Subject, a.Askers)
}

func (tx *txn) guardedAttempt(id string, guard Guard) (*attempt, error) {
	a := tx.attempt(id)
	if a == nil {
		return nil, refusal(http.StatusNotFound, "there is no such effect; its id is the decision_id that let the call through")
	}
	return a, guard(&a.Subject, a.Askers)
}

// Approval returns one by its id.
func (l *Ledger) Approval(ctx context.Context, id string, guard Guard) (decision.Approval, error) {
	var found decision.Approval
	err := l.view(ctx, func(tx *txn) error {
		a, err := tx.guardedApproval(id, guard)
		if err != nil {
			return err
		}
		found = a.Approval
		return nil
	})
	return found, err
}

// Attempt returns one by the id of any of its runs.
func (l *Ledger) Attempt(ctx context.Context, id string, guard Guard) (decision.Attempt, error) {
	var found decision.Attempt
	err := l.view(ctx, func(tx *txn) error {
		a, err := tx.guardedAttempt(id, guard)
		if err != nil {
			return err
		}
		found = a.Attempt
		return nil
	})
	return found, err
}
