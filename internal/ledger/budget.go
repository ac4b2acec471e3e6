package ledger

import (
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

func (c *Claim) budgetKey(period time.Duration) string {
	return "budget/" + hash(groupOf(&c.Subject), period.String())
}

// buckets are those that still count, oldest first.
func (c *Claim) buckets(tx *txn, period time.Duration) []bucket {
	buckets := loadList[bucket](tx, c.budgetKey(period))
	return slices.DeleteFunc(buckets, func(b bucket) bool { return !tx.Now().Before(b.Until) })
}

func (c *Claim) saveBuckets(tx *txn, period time.Duration, buckets []bucket) {
	save(tx, c.budgetKey(period), buckets, buckets[len(buckets)-1].Until)
}

// overBudget reports the budget that takes longest to admit the call.
func (c *Claim) overBudget(tx *txn) (refused Reservation, isSpent bool) {
	for _, budget := range c.Budgets {
		wait := c.waitFor(tx, budget)
		if wait <= refused.RetryAfter {
			continue
		}
		finding := budget.Source(decision.BudgetExceeded, "this caller has used its %d calls to %s in %s; try again in %s",
			budget.MaxCalls, tool.Quoted(c.Tool), shortDuration(budget.Per), shortDuration(wait))
		refused = blocked(finding, decision.Impossible)
		refused.RetryAfter = wait
	}
	return refused, refused.RetryAfter > 0
}

// waitFor is the time until a budget has room, rounded up to a second. It is zero if it has room now.
func (c *Claim) waitFor(tx *txn, budget tool.Budget) time.Duration {
	wait := budget.Per
	calls := 0
	for _, b := range slices.Backward(c.buckets(tx, budget.Per)) {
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

// periods lists each once, since budgets with the same period share a count.
func (c *Claim) periods() []time.Duration {
	var periods []time.Duration
	for _, budget := range c.Budgets {
		periods = append(periods, budget.Per)
	}
	slices.Sort(periods)
	return slices.Compact(periods)
}

func (c *Claim) spendBudgets(tx *txn) {
	now := tx.Now()
	for _, period := range c.periods() {
		buckets := c.buckets(tx, period)
		if len(buckets) == 0 || now.Sub(buckets[len(buckets)-1].First) >= period/bucketsPerPeriod {
			buckets = append(buckets, bucket{First: now})
		}
		last := &buckets[len(buckets)-1]
		last.Calls++
		if until := now.Add(period); last.Until.Before(until) {
			last.Until = until
		}
		c.saveBuckets(tx, period, buckets)
	}
}

func (c *Claim) refundBudgets(tx *txn, spentAt time.Time) {
	for _, period := range c.periods() {
		buckets := c.buckets(tx, period)
		for i, b := range slices.Backward(buckets) {
			if !b.First.After(spentAt) && b.Calls > 0 {
				buckets[i].Calls--
				c.saveBuckets(tx, period, buckets)
				break
			}
		}
	}
}
