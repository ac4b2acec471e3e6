package audit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// IsHistoric reports whether the history holds such an event: a decision about
// a call, a refusal, what shadow would have refused, or a person's action.
func (e *Event) IsHistoric() bool {
	switch {
	case e.Interim:
		return false
	case !e.Allowed() || e.ShadowVerdict != "" || e.Action != nil:
		return true
	case e.listsTools():
		return false
	default:
		return len(e.Calls) > 0 || len(e.Details.RequestedTools) > 0 || e.Effect != ""
	}
}

func (e *Event) listsTools() bool {
	return e.Stage == decision.StageOffer || e.Stage == decision.StageListing
}

// Row returns the event as the history holds it, sharing no memory with a body.
// Arguments and a reason are given only where a person was asked.
func (e *Event) Row(arguments json.RawMessage, reason string) history.Row {
	packName, _, _ := strings.Cut(e.Pack, "@")
	row := history.Row{
		Time:          e.Time,
		ID:            e.ID,
		ApprovalID:    e.ApprovalID,
		Pack:          packName,
		Caller:        strings.Clone(e.Caller),
		Tools:         e.tools(),
		Stage:         e.Stage,
		Verdict:       e.Verdict,
		Code:          e.Code,
		ShadowVerdict: e.ShadowVerdict,
		Item:          e.item(arguments, reason),
	}
	for i := range e.Findings {
		finding := &e.Findings[i]
		rule := cmp.Or(finding.Rule, string(finding.Code))
		switch {
		case finding.Waived != nil:
		case finding.Shadow:
			row.ShadowRules = append(row.ShadowRules, rule)
		case !e.Allowed():
			row.Rules = append(row.Rules, rule)
		}
	}
	row.Rules = distinct(row.Rules)
	row.ShadowRules = distinct(row.ShadowRules)
	row.Shares = e.shares(&row)
	if short, _, isLong := strings.Cut(e.ID, "."); isLong { // an allowed dispatch, which may have waited under the short id
		row.Links = []string{short}
	}
	return row
}

// tools names what the event is about. Of a list of tools, those are the ones that a rule objects to.
func (e *Event) tools() []string {
	var names []string
	for i := range e.Findings {
		if e.Findings[i].Tool != "" {
			names = append(names, e.Findings[i].Tool)
		}
	}
	names = append(names, e.Details.UndeclaredTools...)
	for _, call := range e.Calls {
		names = append(names, call.Name)
	}
	if len(names) == 0 || !e.listsTools() {
		names = append(names, e.Details.RequestedTools...)
	}
	names = distinct(names)
	for i, name := range names {
		names[i] = strings.Clone(tool.Display(name))
	}
	return distinct(names)
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

func (e *Event) item(arguments json.RawMessage, reason string) []byte {
	line := AppendLine(make([]byte, 0, 512), &e.Observation)
	line = bytes.TrimSuffix(line, []byte("}"))
	var compact bytes.Buffer
	if len(arguments) > 0 && json.Compact(&compact, arguments) == nil {
		line = append(line, `,"arguments":`...)
		line = append(line, bytes.ToValidUTF8(compact.Bytes(), []byte("\uFFFD"))...)
	}
	line = strictjson.AppendText(line, "reason", reason)
	return append(line, '}')
}
