package rules

import (
	"iter"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/tool"
)

// approvers are those who have any of the scopes, or are in any of the groups.
type approvers struct{ scopes, groups []string }

func (a approvers) isEmpty() bool { return len(a.scopes) == 0 && len(a.groups) == 0 }

func (a approvers) include(person *tool.Caller) bool {
	return containsAny(person.Scopes, a.scopes) || containsAny(person.Groups, a.groups)
}

func containsAny(held, wanted []string) bool {
	return slices.ContainsFunc(wanted, func(name string) bool { return slices.Contains(held, name) })
}

// askers has every entry that names a call's tool, since a person must satisfy them all.
func (a *approval) askers(call *tool.Call) tool.Askers {
	askers := tool.Askers{Tools: []string{strings.Clone(call.Name)}}
	for entry := range a.tools.forCall(call) {
		asking := tool.AskingEntry{Pattern: entry.pattern, Scopes: entry.approvers.scopes, Groups: entry.approvers.groups}
		askers.Entries = append(askers.Entries, asking)
	}
	return askers
}

// approversOf returns those that an entry has now or, if it is gone, those that it had when it asked.
func (a *approval) approversOf(asking tool.AskingEntry) approvers {
	for _, entry := range a.entries {
		if entry.pattern == asking.Pattern {
			return entry.approvers
		}
	}
	return approvers{scopes: asking.Scopes, groups: asking.Groups}
}

func satisfiesAll(entries iter.Seq[*approvalEntry], person *tool.Caller) bool {
	for entry := range entries {
		if !entry.approvers.include(person) {
			return false
		}
	}
	return true
}

// MayApprove reports whether a person is an approver of a tool, for what no approval decides.
func (c *Chain) MayApprove(toolName string, person *tool.Caller) bool {
	if c.layers != nil {
		return c.layers.mayApprove(toolName, person)
	}
	a := &c.approval
	switch {
	case tool.IsShortened(toolName): // any entry may name the whole of it, or none
		return a.defaults.approvers.include(person) && satisfiesAll(slices.Values(a.entries), person)
	case a.tools.has(toolName, nil):
		return satisfiesAll(a.tools.matching(toolName, nil), person)
	default:
		return a.defaults.approvers.include(person)
	}
}

// MayAnswer reports whether a person satisfies all that asked for one approval.
// What an entry asked for never falls to the default approvers.
func (c *Chain) MayAnswer(askers tool.Askers, person *tool.Caller) bool {
	if c.layers != nil {
		return c.layers.mayAnswer(askers, person)
	}
	a := &c.approval
	if askers.HasBaseline() { // which this process does not have
		return false
	}
	if askers.Rules && !a.defaults.approvers.include(person) {
		return false
	}
	for _, asking := range askers.Entries {
		if !a.approversOf(asking).include(person) {
			return false
		}
	}
	for _, name := range askers.Tools {
		areApproversKnown := len(askers.Entries) > 0 || a.tools.has(name, nil)
		if !areApproversKnown || !satisfiesAll(a.tools.matching(name, nil), person) {
			return false
		}
	}
	return true
}

// MayApproveSome reports whether a person is an approver of any tool.
func (c *Chain) MayApproveSome(person *tool.Caller) bool {
	if c.layers != nil {
		return c.layers.Own.MayApproveSome(person) || c.layers.Baseline.MayApproveSome(new(tool.BaselineCaller(person)))
	}
	ofEntry := slices.ContainsFunc(c.approval.entries, func(e *approvalEntry) bool { return e.approvers.include(person) })
	return ofEntry || c.approval.defaults.approvers.include(person)
}
