package rules

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/policy/decision"
)

// Listed is a rule as its author sees it.
type Listed struct {
	Policy string
	Place  string // file:line
	About  string // a few words, and its tools

	column int
	tools  []packfile.At[string]
	paths  []packfile.At[string] // to the arguments that it reads
}

// list notes a rule that can decide something.
func (l *Loader) list(source rule, about string, paths []packfile.At[string], tools ...packfile.At[string]) {
	names := make([]string, len(tools))
	for i, toolName := range tools {
		names[i] = toolName.Value
	}
	l.chain.listed = append(l.chain.listed, Listed{source.policy, source.place, strings.TrimSpace(about + " " + strings.Join(names, ", ")), source.column, tools, paths})
}

// Rules lists them in the policies' default order.
func (c *Chain) Rules() []Listed { return c.listed }

// ReachedBy reports whether the rule had a say in a decision: it made a
// finding, waived one, or answered from the ledger.
func (r *Listed) ReachedBy(d *decision.Decision) bool {
	if r.Policy == "idempotency" && d.Verdict == decision.Replay && glob.New(r.tools[0].Value).Match(d.Calls[0].Name) {
		return true
	}
	return slices.ContainsFunc(d.Findings, func(f decision.Finding) bool {
		return (f.Policy == r.Policy && f.Rule == r.Place && f.Column == r.column) ||
			(f.Waived != nil && f.Waived.Rule == r.Place && f.Waived.Column == r.column)
	})
}
