package ledger

import (
	"context"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// bucketsPerPeriod bounds a budget's record. The calls in one bucket stop
// counting together, with the last of them, so no period ever holds too many.
const bucketsPerPeriod = 60

// A bucket is some calls that count until a time. Its JSON is a stored format.
type bucket struct {
	First time.Time `json:"first"`
	Until time.Time `json:"until"`
	Calls int       `json:"calls"`
}

// A counter is the calls to one tool in one period. Budgets with the same period share it.
type counter struct {
	owner  tool.Owner
	tool   string
	period time.Duration
}

func counterOf(budget tool.Budget) counter {
	return counter{owner: budget.Owner, tool: budget.Tool, period: budget.Per}
}

func (c *Claim) budgetKey(of counter) string {
	if of.owner.Baseline != "" {
		return baselineWide + "budget/" + hash(of.owner.Baseline, of.owner.Caller, of.tool, of.period.String())
	}
	counted := c.Subject
	counted.Tool = of.tool
	return "budget/" + hash(groupOf(&counted), of.period.String())
}

// buckets are those that still count, oldest first.
func (c *Claim) buckets(tx *txn, of counter) []bucket {
	buckets := loadList[bucket](tx, c.budgetKey(of))
	return slices.DeleteFunc(buckets, func(b bucket) bool { return !tx.Now().Before(b.Until) })
}

func (c *Claim) saveBuckets(tx *txn, of counter, buckets []bucket) {
	save(tx, c.budgetKey(of), buckets, buckets[len(buckets)-1].Until)
}

// overBudget reports the budget that takes longest to admit the call.
func (c *Claim) overBudget(tx *txn) (refused Reservation, isSpent bool) {
	for _, budget := range c.Budgets {
		wait := c.waitFor(tx, budget)
		if wait <= refused.RetryAfter {
			continue
		}
		finding := budget.Source(decision.BudgetExceeded, "this caller has used its %d calls to %s in %s; try again in %s",
			budget.MaxCalls, tool.Quoted(budget.Tool), shortDuration(budget.Per), shortDuration(wait))
		if budget.Calls > 1 {
			finding = budget.Source(decision.BudgetExceeded, "the script makes %d calls to %s, which is more than is left of this caller's %d in %s; make fewer",
				budget.Calls, tool.Quoted(budget.Tool), budget.MaxCalls, shortDuration(budget.Per))
		}
		refused = blocked(finding, decision.Impossible)
		refused.RetryAfter = wait
	}
	return refused, refused.RetryAfter > 0
}

// PeekBudgets returns the finding with which its budgets would refuse a claim now, or nil.
func (l *Ledger) PeekBudgets(ctx context.Context, claim *Claim) (*decision.Finding, error) {
	var finding *decision.Finding
	err := l.view(ctx, func(tx *txn) error {
		if refused, isSpent := claim.overBudget(tx); isSpent {
			finding = &refused.Finding
		}
		return nil
	})
	return finding, err
}

// waitFor is the time until a budget has room, rounded up to a second. It is zero if it has room now.
func (c *Claim) waitFor(tx *txn, budget tool.Budget) time.Duration {
	wait := budget.Per
	calls := budget.Calls - 1 // the others of its script
	for _, b := range slices.Backward(c.buckets(tx, counterOf(budget))) {
		if calls >= budget.MaxCalls {
			break
		}
		wait = b.Until.Sub(tx.Now())
		calls += b.Calls
	}
	if calls < budget.MaxCalls {
		return 0
	}
	return (wait + time.Second - 1).Truncate(time.Second)
}

// shortDuration writes 1h0m0s as 1h.
func shortDuration(d time.Duration) string {
	text := strings.Replace(d.String(), "m0s", "m", 1)
	return strings.Replace(text, "h0m", "h", 1)
}

// charges are the calls that the claim adds to each counter.
func (c *Claim) charges() map[counter]int {
	charges := map[counter]int{}
	for _, budget := range c.Budgets {
		of := counterOf(budget)
		charges[of] = max(charges[of], budget.Calls)
	}
	return charges
}

func (c *Claim) spendBudgets(tx *txn) {
	now := tx.Now()
	for of, calls := range c.charges() {
		buckets := c.buckets(tx, of)
		if len(buckets) == 0 || now.Sub(buckets[len(buckets)-1].First) >= of.period/bucketsPerPeriod {
			buckets = append(buckets, bucket{First: now})
		}
		last := &buckets[len(buckets)-1]
		last.Calls += calls
		if until := now.Add(of.period); last.Until.Before(until) {
			last.Until = until
		}
		c.saveBuckets(tx, of, buckets)
	}
}

func (c *Claim) refundBudgets(tx *txn, spentAt time.Time) {
	for of, calls := range c.charges() {
		buckets := c.buckets(tx, of)
		for i, b := range slices.Backward(buckets) {
			if !b.First.After(spentAt) && b.Calls > 0 {
				buckets[i].Calls = max(0, b.Calls-calls)
				c.saveBuckets(tx, of, buckets)
				break
			}
		}
	}
}
