package approvals

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"slices"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// witness makes an act leave a row in the history. The event that it returns
// is that of the row, once the ledger has taken the act.
func (d *Desk) witness(act *ledger.Act) *audit.Event {
	event := new(audit.Event)
	act.Row = func(change *ledger.Change) history.Row {
		*event = d.eventOf(change)
		if change.ApprovalID == "" {
			row := event.Row(nil, act.Reason)
			keepAskers(&row, change.Askers)
			return row
		}
		row := event.Row(change.Call.Arguments, act.Reason)
		SetAskers(&row, change.Askers)
		return row
	}
	return event
}

// SetAskers shows a row of an approval to just those who may read that approval.
// It also files the row under the tools that asked, such as the ones in a script.
func SetAskers(row *history.Row, askers tool.Askers) {
	row.Tools = append(row.Tools, tool.DisplayAll(askers.Tools)...)
	slices.Sort(row.Tools)
	row.Tools = slices.Compact(row.Tools)
	if row.ApprovalID != "" {
		keepAskers(row, askers)
	}
}

func keepAskers(row *history.Row, askers tool.Askers) {
	entries, _ := json.Marshal(askers.Entries) // they hold only text
	row.Askers = history.Askers{Tools: askers.Tools, Rules: askers.Rules, Entries: string(entries)}
}

func (d *Desk) eventOf(change *ledger.Change) audit.Event {
	call := change.Call
	about := decision.Decision{
		Verdict:    decision.Allow,
		Pack:       call.Pack,
		Stage:      decision.StageAdmin,
		ID:         change.AttemptID,
		Findings:   []decision.Finding{},
		Details:    decision.Details{RequestedTools: []string{}, UndeclaredTools: []string{}},
		Caller:     call.Caller,
		Calls:      []decision.Call{{Name: call.Tool}},
		Effect:     change.Effect,
		ApprovalID: change.ApprovalID,
	}
	if p := pack.Named(d.service.Packs(), call.Pack); p != nil {
		about.Pack = p.Label()
	}
	if change.Name == decision.ActionDeny || change.Name == decision.ActionWithdraw {
		about.Verdict = decision.Block
		about.Code = decision.ApprovalDenied
	}
	observation := decision.Observation{
		Time:     d.service.Now(),
		Host:     call.Host,
		Path:     call.Path,
		Decision: about,
		Action:   &decision.Action{Name: change.Name, Actor: d.name},
	}
	return audit.Event{Observation: observation, IsRecorded: true}
}

// log audits a person's action. It writes to the error log too, since the decision log may be off.
func (d *Desk) log(event *audit.Event) {
	slog.Info("admin action", "action", event.Action.Name, "actor", d.name, "id", cmp.Or(event.ID, event.ApprovalID), "effect", event.Effect)
	if d.service.Audit != nil {
		d.service.Audit(event)
	}
}
