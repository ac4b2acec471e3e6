package admin

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/policy/decision"
)

// namesListed is how many tools a row of the list names. A story names all.
const namesListed = 3

// An entry is a row of the history, ready for a page.
type entry struct {
	decision.Observation
	Arguments json.RawMessage `json:"arguments"`
	Reason    string          `json:"reason"`
	Gap       *gap            `json:"gap"`

	Key       string   `json:"-"` // the same on every page that shows the row
	Tools     []string `json:"-"`
	MoreTools int      `json:"-"`
	Steps     *steps   `json:"-"` // only a call has them
}

// A gap is a time of which rows were lost. Lost is zero if nobody could count them.
type gap struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	Lost int       `json:"lost"`
}

// Deed is what a person did, in the past tense.
func (e *entry) Deed() string {
	return map[string]string{
		decision.ActionApprove:  "approved",
		decision.ActionDeny:     "denied",
		decision.ActionWithdraw: "withdrawn",
		decision.ActionResolve:  "resolved",
	}[e.Action.Name]
}

// newEntries reads rows, and completes each call's steps from its result, if that is among them.
func newEntries(rows []history.Row, maxNames int) ([]*entry, error) {
	entries := make([]*entry, 0, len(rows))
	stepsOfCall := map[string]*steps{}
	for _, row := range rows {
		e := &entry{Key: fmt.Sprintf("row-%d-%x", row.Time.UnixNano(), crc32.ChecksumIEEE(row.Item))}
		if err := json.Unmarshal(row.Item, e); err != nil {
			return nil, fmt.Errorf("a row of the history is damaged: %w", err)
		}
		e.Tools = slices.Clone(row.Tools[:min(len(row.Tools), maxNames)])
		e.MoreTools = len(row.Tools) - len(e.Tools)
		if e.Stage == decision.StageCall {
			e.Steps = callSteps(e)
			stepsOfCall[e.ID] = e.Steps
		}
		entries = append(entries, e)
	}
	for _, e := range entries {
		if s := stepsOfCall[e.ID]; s != nil && e.isOutcome() {
			s.addOutcome(e)
		}
	}
	return entries, nil
}
