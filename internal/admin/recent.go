package admin

import (
	"slices"
	"strings"
	"sync"
	"time"

	"toolgate.example/toolgate/policy/decision"
)

const (
	recentSize = 500
	namesKept  = 3
)

// Recent keeps this replica's last decisions. It keeps no arguments, and no
// messages, which may quote them.
type Recent struct {
	display func(string) string
	mu      sync.Mutex
	ring    [recentSize]entry
	count   int
}

type entry struct {
	Time                   time.Time
	ID, Pack, Caller       string
	Stage                  decision.Stage
	Verdict, ShadowVerdict decision.Verdict
	Code                   decision.Code
	Policy, Rule           string
	Effect                 decision.Effect
	ApprovalID             string
	Action                 decision.Action
	names                  [namesKept]string
	tools                  int
}

// NewRecent takes what makes a caller's name for a tool short and free of secrets.
func NewRecent(display func(string) string) *Recent { return &Recent{display: display} }

// Record is for [policy.Options.Observe].
func (r *Recent) Record(seen decision.Observation) {
	names := seen.Details.RequestedTools
	if len(seen.Details.UndeclaredTools) > 0 && !seen.Allowed() {
		names = seen.Details.UndeclaredTools
	}
	if len(names) == 0 && len(seen.Calls) > 0 {
		names = []string{seen.Calls[0].Name}
	}
	if len(names) == 0 && seen.Code == "" && seen.Action == nil {
		return // traffic with no tools would crowd out the rest
	}
	e := entry{
		Time: seen.Time, ID: r.display(seen.ID), Pack: seen.Pack, Caller: r.display(seen.Caller), Stage: seen.Stage,
		Verdict: seen.Verdict, ShadowVerdict: seen.ShadowVerdict, Code: seen.Code, Policy: seen.Policy,
		Effect: seen.Effect, ApprovalID: seen.ApprovalID, tools: len(names),
	}
	for i, name := range names[:min(len(names), namesKept)] {
		e.names[i] = strings.Clone(r.display(name)) // lest it keep a whole body alive
	}
	if i := slices.IndexFunc(seen.Findings, func(f decision.Finding) bool { return f.Code == seen.Code && f.Waived == nil }); i >= 0 {
		e.Rule = seen.Findings[i].Rule
	}
	if seen.Action != nil {
		e.Action = *seen.Action
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ring[r.count%recentSize] = e
	r.count++
}

// Tools returns the names that were kept.
func (e entry) Tools() []string { return e.names[:min(e.tools, namesKept)] }

// MoreTools counts the others.
func (e entry) MoreTools() int { return max(e.tools-namesKept, 0) }

func (e entry) visible(maySee func(pack, tool string) bool) bool {
	pack, _, _ := strings.Cut(e.Pack, "@")
	return !slices.ContainsFunc(e.names[:max(len(e.Tools()), 1)], func(tool string) bool { return !maySee(pack, tool) })
}

func (r *Recent) oldestFirst() []entry {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.count <= recentSize {
		return slices.Clone(r.ring[:r.count])
	}
	return slices.Concat(r.ring[r.count%recentSize:], r.ring[:r.count%recentSize])
}

// rows returns the newest first, with each call and its result as one.
func (r *Recent) rows(maySee func(pack, tool string) bool) []row {
	var rows []row
	calls := map[string]int{}
	for _, e := range r.oldestFirst() {
		at, found := calls[e.ID]
		switch {
		case !e.visible(maySee):
		case found && e.isOutcome():
			rows[at].addOutcome(e)
		default:
			if e.Stage == decision.StageCall {
				calls[e.ID] = len(rows)
			}
			rows = append(rows, newRow(e))
		}
	}
	slices.Reverse(rows)
	return rows
}
