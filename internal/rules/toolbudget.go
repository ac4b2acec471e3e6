package rules

import (
	"context"
	"time"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
)

var toolBudgetPolicy = policy{
	name:         "tool-budget",
	about:        "Limits how often a tool runs.",
	block:        blockOf(newToolBudget),
	mainKeys:     "budgets",
	noExceptions: true,
}

type toolBudgetSettings struct {
	Entry
	Budgets packfile.Map[budgetSettings] `key:"budgets" about:"Each caller's budget for each tool, by name or pattern."`
}

type budgetSettings struct {
	Entry
	MaxCalls int                        `key:"max_calls" is:"required" about:"How many calls fit in a period."`
	Per      packfile.At[time.Duration] `key:"per" is:"required" about:"The period, such as 1h."`
}

// toolBudget limits how often each caller may call each tool.
type toolBudget struct {
	info    Info
	budgets toolTable[*budget]
}

// A budget is one entry of "budgets".
type budget struct {
	source
	maxCalls int
	per      time.Duration
}

func newToolBudget(l *Loader, settings *toolBudgetSettings) Rule {
	b := &toolBudget{}
	for _, written := range settings.Budgets {
		entry := &budget{
			source:   l.source(written.Value.Entry),
			maxCalls: written.Value.MaxCalls,
			per:      l.duration(written.Value.Per, 0),
		}
		b.budgets.add(l.calledPattern(written.Key), entry)
		b.info.listStateful(entry.source, "budget of", nil, written.Key)
	}
	return b
}

func (b *toolBudget) Info() Info { return b.info }

func (b *toolBudget) Check(ctx context.Context, in *tool.Input) (outcome tool.Outcome) {
	needs := &outcome.Needs
	for call := range callsOf(ctx, in) {
		for entry := range b.budgets.forCall(call) {
			if objections := entry.checkStateful(in, call); objections != nil {
				outcome.Report(objections...)
				continue
			}
			needed := tool.Budget{Source: entry.forLedger(call.Name), MaxCalls: entry.maxCalls, Per: entry.per}
			if entry.shadow {
				needs.ShadowBudgets = append(needs.ShadowBudgets, needed)
			} else {
				needs.Budgets = append(needs.Budgets, needed)
			}
		}
	}
	return outcome
}
