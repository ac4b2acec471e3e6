package rules

import "toolgate.example/toolgate/internal/tool"

// A Coverage tells a pack's author which stages an approval or a budget applies to.
type Coverage struct {
	Place       string // file:line
	Description string
}

var coverageWords = map[coverage]string{
	coversNever:  " covers calls, and no proposals",
	coversAlways: " covers calls and proposals",
	coversOwnTools: " covers calls, and proposals only under run; " +
		"write proposals: true if the agent runs the tool itself, or false if the call passes through toolgate",
}

func (e *proposalEntry) describe() Coverage {
	return Coverage{Place: e.place, Description: e.about + coverageWords[e.coverage]}
}

// Coverages has one for each approval and budget.
func (c *Chain) Coverages() (all []Coverage) {
	for _, step := range c.steps {
		switch rule := step.rule.(type) {
		case *approval:
			all = append(all, rule.coverages...)
		case *toolBudget:
			all = append(all, rule.coverages...)
		}
	}
	return all
}

// Uncovered has the approvals and budgets of a tool that leave its proposals to the way in.
func (c *Chain) Uncovered(call *tool.Call) (all []Coverage) {
	add := func(entry *proposalEntry) {
		if entry.coverage == coversOwnTools {
			all = append(all, entry.describe())
		}
	}
	for _, step := range c.steps {
		switch rule := step.rule.(type) {
		case *approval:
			for entry := range rule.tools.forCall(call) {
				add(&entry.proposalEntry)
			}
		case *toolBudget:
			for entry := range rule.budgets.forCall(call) {
				add(&entry.proposalEntry)
			}
		}
	}
	return all
}
