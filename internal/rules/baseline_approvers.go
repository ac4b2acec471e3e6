package rules

import (
	"fmt"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/tool"
)

// claimApproval marks an approval as the baseline's, so that only its approvers answer, and only for its caller.
func (l *Layers) claimApproval(needed *tool.Approval, in *tool.Input) {
	askers := &needed.Askers
	if askers.Rules {
		defaults := l.Baseline.approval.defaults.approvers
		askers.Entries = append(askers.Entries, tool.AskingEntry{IsRules: true, Scopes: defaults.scopes, Groups: defaults.groups})
		askers.Rules = false
	}
	if len(askers.Tools) == 0 {
		askers.Tools = []string{strings.Clone(in.Calls[0].Name)}
	}
	for i := range askers.Entries {
		askers.Entries[i].IsBaseline = true
		askers.Entries[i].Caller = in.Caller.ID
	}
	needed.Digest = fmt.Sprintf("baseline:%q:%s", in.Caller.ID, needed.Digest)
}

// mayAnswer is [Chain.MayAnswer], where the person must satisfy each layer that asked.
func (l *Layers) mayAnswer(askers tool.Askers, person *tool.Caller) bool {
	known := tool.BaselineCaller(person)
	for _, asking := range askers.Entries {
		if asking.IsBaseline && !l.satisfiesBaseline(asking, askers.Tools, &known) {
			return false
		}
	}
	if !askers.HasOwn() {
		return true
	}
	askers.Entries = slices.DeleteFunc(slices.Clone(askers.Entries), func(asking tool.AskingEntry) bool { return asking.IsBaseline })
	if len(askers.Entries) == 0 && askers.Rules { // the tools are those that the baseline asked about
		askers.Tools = nil
	}
	return l.Own.MayAnswer(askers, person)
}

func (l *Layers) satisfiesBaseline(asking tool.AskingEntry, tools []string, person *tool.Caller) bool {
	a := &l.Baseline.approval
	switch {
	case asking.IsRules:
		return a.defaults.approvers.include(person)
	case asking.IsKey:
		return !slices.ContainsFunc(tools, func(name string) bool { return !l.Baseline.MayApprove(name, person) })
	default:
		return a.approversOf(asking).include(person)
	}
}

// mayApprove is [Chain.MayApprove]. An unknown call is settled by the approvers of each layer that gave it a key.
func (l *Layers) mayApprove(toolName string, person *tool.Caller) bool {
	mayHaveKey := l.Baseline.hasKey(toolName) || (tool.IsShortened(toolName) && l.Baseline.HasKeys())
	if !mayHaveKey {
		return l.Own.MayApprove(toolName, person)
	}
	ownAgrees := !l.Own.hasKey(toolName) || l.Own.MayApprove(toolName, person)
	return ownAgrees && l.Baseline.MayApprove(toolName, new(tool.BaselineCaller(person)))
}

// Webhooks returns those of the packs that asked for an approval.
func (c *Chain) Webhooks(askers tool.Askers) []*Webhook {
	if c.layers == nil {
		return []*Webhook{c.Webhook()}
	}
	var hooks []*Webhook
	if hook := c.layers.Baseline.Webhook(); hook != nil && askers.HasBaseline() {
		hooks = append(hooks, hook)
	}
	if hook := c.layers.Own.Webhook(); hook != nil && askers.HasOwn() {
		hooks = append(hooks, hook)
	}
	return hooks
}
