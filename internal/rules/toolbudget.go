package rules

import (
	"context"
	"time"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

type toolBudgetSettings struct {
	Entry
	Budgets packfile.Map[struct {
		Entry
		MaxCalls int                        `key:"max_calls" is:"required" about:"How many calls fit in a period."`
		Per      packfile.At[time.Duration] `key:"per" is:"required" about:"The period, such as 1h."`
	}] `key:"budgets" about:"Each caller's budget for each tool, by name or pattern."`
}

// toolBudget limits how often each caller may call each tool.
type toolBudget struct{ budgets glob.Table[*budget] }

type budget struct {
	rule
	maxCalls int
	per      time.Duration
}

func newToolBudget(l *Loader, settings *toolBudgetSettings) policy {
	b := &toolBudget{}
	for _, toolName := range settings.Budgets {
		entry := &budget{l.statefulRule(toolName.Value.Entry), toolName.Value.MaxCalls, l.duration(toolName.Value.Per, 0)}
		b.budgets.Add(l.calledPattern(toolName.Key), entry)
		l.list(entry.rule, "budget of", nil, toolName.Key)
	}
	return b
}

func (b *toolBudget) check(_ context.Context, in *Input) (findings []decision.Finding) {
	for i := range in.Calls {
		call := &in.Calls[i]
		for _, entry := range b.budgets.Matching(call.Name) {
			needed := tool.Budget{Source: entry.source(call.Name), MaxCalls: entry.maxCalls, Per: entry.per}
			switch objections := entry.mayKeepState(in, call); {
			case objections != nil:
				findings = append(findings, objections...)
			case entry.shadow:
				in.Needs.ShadowBudgets = append(in.Needs.ShadowBudgets, needed)
			default:
				in.Needs.Budgets = append(in.Needs.Budgets, needed)
			}
		}
	}
	return findings
}
