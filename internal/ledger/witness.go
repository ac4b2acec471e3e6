package ledger

import (
	"time"

	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/policy/decision"
)

// A Witness makes the history's rows for one claim. It is called inside
// transactions, which may run several times, and perhaps after its check has ended.
type Witness interface {
	// Reserved is the row of the ledger's answer.
	Reserved(*Reservation) history.Row
	// Undone is the row of a call that was allowed, and has not run after all.
	Undone(*Reservation) history.Row
}

// A Receipt says that the history has a reservation.
type Receipt struct {
	IsRecorded bool
	Time       time.Time // of its row; zero if an earlier transaction wrote that
}

// record writes a reservation to the history, unless it is no news: a waiting call asks again and again.
func (c *Claim) record(tx *txn, reserved *Reservation) {
	if c.Witness == nil {
		return
	}
	isStillPending := reserved.Verdict == decision.Pending && reserved.Asked == nil
	switch {
	case c.OnlyAsks && reserved.Asked == nil: // the call gets its answer in its turn
	case isStillPending && (c.Waiting != nil || reserved.askedBy == c.decisionID()):
		reserved.Receipt.IsRecorded = true
	default:
		row := c.Witness.Reserved(reserved)
		if reserved.priorID != "" {
			row.Links = append(row.Links, reserved.priorID)
		}
		tx.Record(row)
		reserved.Receipt = Receipt{IsRecorded: true, Time: row.Time}
	}
}
