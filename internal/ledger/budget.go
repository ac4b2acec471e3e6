package ledger

import (
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// slicesOfPeriod bounds a budget's record. Calls in one slice stop counting
// together, with the last of them, so no period ever holds too many.
const slicesOfPeriod = 60

// A spending is some calls that count until a time.
type spending struct {
	First time.Time `json:"first"`
	Until time.Time `json:"until"`
	Calls int       `json:"calls"`
}

func (c *Claim) budgetKey(per time.Duration) string {
	return "budget/" + hash(groupOf(&c.Subject), per.String())
}

// spendings are those that still count, oldest first.
func (c *Claim) spendings(b *book, per time.Duration) []spending {
	record := load[[]spending](b, c.budgetKey(per))
	if record == nil {
		return nil
	}
	return slices.DeleteFunc(*record, func(s spending) bool { return !b.Now().Before(s.Until) })
}

// overBudget reports the budget that takes longest to admit the call.
func (c *Claim) overBudget(b *book) (settled Settlement, exceeded bool) {
	for _, budget := range c.Budgets {
		wait := budget.Per
		calls := 0
		for _, s := range slices.Backward(c.spendings(b, budget.Per)) {
			if calls < budget.MaxCalls {
				wait = s.Until.Sub(b.Now())
				calls = calls + s.Calls
			}
		}
		wait = (wait + time.Second - 1).Truncate(time.Second)
		if calls >= budget.MaxCalls && wait > settled.RetryAfter {
			settled = blocked(budget.Source(decision.BudgetExceeded, "this caller has used its %d calls to %s in %s; try again in %s",
				budget.MaxCalls, tool.Quoted(c.Tool), brief(budget.Per), brief(wait)), decision.Impossible)
			settled.RetryAfter = wait
			exceeded = true
		}
	}
	return settled, exceeded
}

// brief writes 1h0m0s as 1h.
func brief(d time.Duration) string {
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}

// periods has each once, since budgets with the same period share a count.
func periods(budgets []tool.Budget) (all []time.Duration) {
	for _, budget := range budgets {
		all = append(all, budget.Per)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (c *Claim) spendBudgets(b *book) {
	now := b.Now()
	for _, per := range periods(c.Budgets) {
		spent := c.spendings(b, per)
		if len(spent) == 0 || now.Sub(spent[len(spent)-1].First) >= per/slicesOfPeriod {
			spent = append(spent, spending{First: now})
		}
		last := &spent[len(spent)-1]
		last.Calls++
		if last.Until.Before(now.Add(per)) {
			last.Until = now.Add(per)
		}
		save(b, c.budgetKey(per), spent, last.Until)
	}
}

func (c *Claim) refundBudgets(b *book, spentAt time.Time) {
	for _, per := range periods(c.Budgets) {
		spent := c.spendings(b, per)
		for i, s := range slices.Backward(spent) {
			if !s.First.After(spentAt) && s.Calls > 0 {
				spent[i].Calls--
				save(b, c.budgetKey(per), spent, spent[len(spent)-1].Until)
				break
			}
		}
	}
}
