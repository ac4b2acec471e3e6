package rules

import (
	"slices"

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

// mayApprove reports whether a person satisfies every entry that names a tool.
func (c *Chain) mayApprove(toolName string, person *tool.Caller) bool {
	isNamed := false
	for entry := range c.approval.tools.matching(toolName, nil) {
		isNamed = true
		if !entry.approvers.include(person) {
			return false
		}
	}
	return isNamed || c.approval.defaults.approvers.include(person)
}

// MayAnswer reports whether a person satisfies all that asked for one approval.
func (c *Chain) MayAnswer(askers tool.Askers, person *tool.Caller) bool {
	if askers.Rules && !c.approval.defaults.approvers.include(person) {
		return false
	}
	return !slices.ContainsFunc(askers.Tools, func(name string) bool { return !c.mayApprove(name, person) })
}

// MayApproveSome reports whether a person is an approver of any tool.
func (c *Chain) MayApproveSome(person *tool.Caller) bool {
	ofEntry := slices.ContainsFunc(c.approval.approvers, func(a approvers) bool { return a.include(person) })
	return ofEntry || c.approval.defaults.approvers.include(person)
}
