package rules

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/policy/decision"
)

// Listed is a part of a rule that can decide something, as its author sees it.
type Listed struct {
	Policy string
	Place  string // file:line
	About  string // a few words, and its tools

	source  source
	tools   []packfile.At[string]
	paths   []packfile.At[string] // to the arguments that it reads
	replays bool                  // it answers a repeated call from the ledger, with no finding
}

func newListed(by source, about string, paths []packfile.At[string], tools ...packfile.At[string]) Listed {
	names := strings.Join(packfile.Values(tools), ", ")
	return Listed{
		Policy: by.policy,
		Place:  by.place,
		About:  strings.TrimSpace(about + " " + names),
		source: by,
		tools:  tools,
		paths:  paths,
	}
}

// list notes a part of the rule, with the arguments that it reads and the tools that it is for.
func (i *Info) list(by source, about string, paths []packfile.At[string], tools ...packfile.At[string]) {
	i.Listed = append(i.Listed, newListed(by, about, paths, tools...))
}

// Rules lists the parts of every rule, in the policies' default order, and then the exceptions.
func (c *Chain) Rules() []Listed { return c.listed }

// ReachedBy reports whether the part had a say in a decision: it made a
// finding or an edit, waived a finding, or answered from the ledger.
func (r *Listed) ReachedBy(d *decision.Decision) bool {
	if r.replays && d.Verdict == decision.Replay {
		return glob.New(Unescape(r.tools[0].Value)).Match(d.Calls[0].Name)
	}
	if slices.ContainsFunc(d.Edits, func(e decision.Edit) bool { return e.Policy == r.Policy && e.Rule == r.Place }) {
		return true
	}
	return slices.ContainsFunc(d.Findings, func(f decision.Finding) bool {
		waivedIt := f.Waived != nil && f.Waived.Rule == r.Place && f.Waived.Column == r.source.column
		return waivedIt || r.source.made(&f)
	})
}

// OnlyWatches reports whether the chain has rules, and all of them are in shadow.
func (c *Chain) OnlyWatches() bool {
	enforces := func(rule Listed) bool { return !rule.source.shadow }
	return len(c.listed) > 0 && !slices.ContainsFunc(c.listed, enforces)
}
