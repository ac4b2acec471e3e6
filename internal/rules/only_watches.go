package rules

import "slices"

// OnlyWatches reports whether the chain has rules, and all of them are in shadow.
func (c *Chain) OnlyWatches() bool {
	enforces := func(rule Listed) bool { return !rule.source.shadow }
	return len(c.listed) > 0 && !slices.ContainsFunc(c.listed, enforces)
}
