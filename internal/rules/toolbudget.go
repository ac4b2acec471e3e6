package rules

import (
	"context"
	"strings"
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
	proposalSettings
	MaxCalls int                        `key:"max_calls" is:"required" about:"How many calls fit in a period."`
	Per      packfile.At[time.Duration] `key:"per" is:"required" about:"The period, such as 1h."`
}

// toolBudget limits how often each caller may call each tool.
type toolBudget struct {
	info      Info
	budgets   toolTable[*budget]
	coverages []Coverage
}

// A budget is one entry of "budgets".
type budget struct {
	proposalEntry
	maxCalls int
	per      time.Duration
}

func newToolBudget(l *Loader, settings *toolBudgetSettings) Rule {
	b := &toolBudget{}
	for _, written := range settings.Budgets {
		entry := &budget{
			proposalEntry: l.proposalEntry("budget of "+written.Key.Value, written.Value.Entry, written.Value.proposalSettings, &b.info),
			maxCalls:      written.Value.MaxCalls,
			per:           l.duration(written.Value.Per, 0),
		}
		b.budgets.add(l.calledPattern(written.Key), entry)
		b.coverages = append(b.coverages, entry.describe())
		b.info.listStateful(entry.source, "budget of", nil, written.Key)
	}
	return b
}

func (b *toolBudget) Info() Info { return b.info }

// A budgetUse is one budget, for one of the tools that it names.
type budgetUse struct {
	entry    *budget
	toolName string
}

func (b *toolBudget) Check(ctx context.Context, in *tool.Input) (outcome tool.Outcome) {
	outcome.Report(checkUnseenOffer(in, &b.budgets)...)
	var uses []budgetUse
	counts := map[budgetUse]int{} // a script may call a tool many times
	for call := range callsOf(ctx, in) {
		for entry := range b.budgets.forCall(call) {
			if !entry.coversCallsOf(in) {
				continue
			}
			if objections := entry.checkStateful(in, call); objections != nil {
				outcome.Report(objections...)
				continue
			}
			use := budgetUse{entry: entry, toolName: call.Name}
			if counts[use] == 0 {
				uses = append(uses, use)
			}
			counts[use]++
		}
	}
	for _, use := range uses {
		use.addTo(&outcome.Needs, counts[use])
	}
	return outcome
}

func (u budgetUse) addTo(needs *tool.Needs, calls int) {
	name := strings.Clone(u.toolName) // a need may outlive its request
	needed := tool.Budget{Source: u.entry.forLedger(name), Tool: name, Calls: calls, MaxCalls: u.entry.maxCalls, Per: u.entry.per}
	if u.entry.shadow {
		needs.ShadowBudgets = append(needs.ShadowBudgets, needed)
	} else {
		needs.Budgets = append(needs.Budgets, needed)
	}
}
