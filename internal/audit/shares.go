package audit

import (
	"cmp"
	"strings"

	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// shares counts each of several calls by itself, and a finding against the call that it is about.
func (e *Event) shares(row *history.Row) []history.Share {
	if len(e.Calls) < 2 || !row.IsCall() {
		return nil
	}
	shares := make([]history.Share, 0, len(e.Calls)+1)
	places := map[string][]int{}
	for i, call := range e.Calls {
		name := strings.Clone(tool.Display(call.Name))
		shares = append(shares, history.Share{Tool: name, Counts: history.Counts{Calls: 1}})
		places[name] = append(places[name], i)
	}
	var turn history.Share // for what is about no one call
	repeats := map[[4]string]int{}
	for i := range e.Findings {
		f := &e.Findings[i]
		if f.Waived != nil || (!f.Shadow && e.Allowed()) {
			continue
		}
		share := &turn
		if same := places[tool.Display(f.Tool)]; len(same) > 0 {
			// The same finding again is about the tool's next call.
			key := [4]string{f.Tool, f.Rule, string(f.Code), f.Path}
			share = &shares[same[min(repeats[key], len(same)-1)]]
			repeats[key]++
		}
		blame(share, f)
	}
	if turn.Counts != (history.Counts{}) {
		shares = append(shares, turn)
	}
	return shares
}

// blame leaves a call with one outcome: a refusal goes before a hold, and that before shadow.
func blame(share *history.Share, f *decision.Finding) {
	rule := cmp.Or(f.Rule, string(f.Code))
	if f.Shadow {
		share.ShadowRules = append(share.ShadowRules, rule)
	} else {
		share.Rules = append(share.Rules, rule)
	}
	switch {
	case share.Refused > 0:
	case !f.Shadow && f.Code != decision.ApprovalRequired:
		share.Counts = history.Counts{Calls: share.Calls, Refused: 1}
	case !f.Shadow:
		share.Counts = history.Counts{Calls: share.Calls, Pending: 1}
	case share.Pending == 0:
		share.Shadow = 1
	}
}
