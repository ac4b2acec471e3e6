package ledger

import (
	"context"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/policy/decision"
)

// A tool may answer a call with a question, and the client then repeats the
// call with the answer. Only the first round pays. The client can forge a
// continuation, so each one must use up a question that the tool was seen to ask.
// A call with a key has that in its attempt; this file is for the others.

const (
	roundsPrefix = "rounds/"
	// inputTimeout is how long a person has to answer a tool's question.
	inputTimeout = time.Hour
	// maxQuestions bounds those of identical calls. Past it, the oldest is forgotten.
	maxQuestions = 100
)

// A question admits one continuation. Its JSON is a stored format.
type question struct {
	AskedIn    string    `json:"asked_in"` // the id of that round's decision
	ApprovalID string    `json:"approval_id,omitempty"`
	Expires    time.Time `json:"expires"`
}

// roundHash is the same in all the rounds of a call.
func (c *Claim) roundHash() string { return hashAt(addressOf(&c.Subject), &c.Subject, c.Digest) }

// round is the [Reservation.Round] of an allowed call.
func (c *Claim) round(approvalID string) string {
	if c.Digest == "" {
		return ""
	}
	return c.roundHash() + "." + approvalID
}

// AllowRound admits one continuation of a call, whose tool has asked for input
// in answer to the decision with this id.
func (l *Ledger) AllowRound(ctx context.Context, id, round string) error {
	roundHash, approvalID, _ := strings.Cut(round, ".")
	return l.update(ctx, roundHash, func(tx *txn) error {
		addQuestion(tx, roundHash, question{AskedIn: id, ApprovalID: approvalID, Expires: tx.Now().Add(inputTimeout)})
		return nil
	})
}

// continueRound allows a continuation for free, if a question is open for it.
func (c *Claim) continueRound(tx *txn) (reserved Reservation, isFree bool) {
	if !c.Continues || c.Digest == "" {
		return Reservation{}, false
	}
	questions := openQuestions(tx, c.roundHash())
	if len(questions) == 0 {
		return Reservation{}, false
	}
	answered := questions[0]
	saveQuestions(tx, c.roundHash(), questions[1:])
	return Reservation{
		Verdict:    decision.Allow,
		ApprovalID: answered.ApprovalID,
		Round:      c.round(answered.ApprovalID),
		answered:   &answered,
	}, true
}

func openQuestions(tx *txn, roundHash string) []question {
	questions := loadList[question](tx, roundsPrefix+roundHash)
	return slices.DeleteFunc(questions, func(q question) bool { return !tx.Now().Before(q.Expires) })
}

func addQuestion(tx *txn, roundHash string, asked question) {
	questions := openQuestions(tx, roundHash)
	if slices.ContainsFunc(questions, func(q question) bool { return q.AskedIn == asked.AskedIn }) {
		return
	}
	saveQuestions(tx, roundHash, lastOf(append(questions, asked), maxQuestions))
}

func saveQuestions(tx *txn, roundHash string, questions []question) {
	if len(questions) == 0 {
		tx.Delete(roundsPrefix + roundHash)
		return
	}
	save(tx, roundsPrefix+roundHash, questions, tx.Now().Add(inputTimeout))
}

// lastOf returns the last n entries of a list, or all of a shorter one.
func lastOf[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }
