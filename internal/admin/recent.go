package admin

import (
	"slices"
	"strings"
	"sync"
	"time"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	recentSize = 500
	namesKept  = 3
)

// Recent is the audit sink that keeps this replica's last decisions for the
// console. It keeps no arguments, and no messages, which may quote them. Its
// zero value is ready to use.
type Recent struct {
	mu    sync.Mutex
	ring  [recentSize]entry
	count int // of all the entries that were ever added
}

// An entry is what is kept of one event.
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
	toolCount              int
}

// Record is an [audit.Sink].
func (r *Recent) Record(event *audit.Event) {
	names := namesToShow(&event.Decision)
	if len(names) == 0 && event.Code == "" && event.Action == nil {
		return // traffic with no tools would crowd out the rest
	}
	e := newEntry(event, names)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ring[r.count%recentSize] = e
	r.count++
}

// namesToShow returns the tools that a decision is about.
func namesToShow(d *decision.Decision) []string {
	switch {
	case len(d.Details.UndeclaredTools) > 0 && !d.Allowed():
		return d.Details.UndeclaredTools
	case len(d.Details.RequestedTools) == 0 && len(d.Calls) > 0:
		return []string{d.Calls[0].Name}
	default:
		return d.Details.RequestedTools
	}
}

func newEntry(event *audit.Event, names []string) entry {
	e := entry{
		Time:          event.Time,
		ID:            tool.Display(event.ID),
		Pack:          event.Pack,
		Caller:        tool.Display(event.Caller),
		Stage:         event.Stage,
		Verdict:       event.Verdict,
		ShadowVerdict: event.ShadowVerdict,
		Code:          event.Code,
		Policy:        event.Policy,
		Rule:          decidingRule(&event.Decision),
		Effect:        event.Effect,
		ApprovalID:    event.ApprovalID,
		toolCount:     len(names),
	}
	for i, name := range names[:min(len(names), namesKept)] {
		e.names[i] = strings.Clone(tool.Display(name)) // a copy, so that it keeps no body alive
	}
	if event.Action != nil {
		e.Action = *event.Action
	}
	return e
}

func decidingRule(d *decision.Decision) string {
	for _, finding := range d.Findings {
		if finding.Code == d.Code && finding.Waived == nil {
			return finding.Rule
		}
	}
	return ""
}

// Tools returns the names that were kept.
func (e entry) Tools() []string { return e.names[:min(e.toolCount, namesKept)] }

// MoreTools counts the others.
func (e entry) MoreTools() int { return max(e.toolCount-namesKept, 0) }

// isVisible reports whether a person may see each tool that the entry names.
// An entry with no tool counts as one whose tool's name is empty.
func (e entry) isVisible(maySee func(packName, toolName string) bool) bool {
	packName, _, _ := strings.Cut(e.Pack, "@")
	if e.toolCount == 0 {
		return maySee(packName, "")
	}
	for _, name := range e.Tools() {
		if !maySee(packName, name) {
			return false
		}
	}
	return true
}

func (r *Recent) oldestFirst() []entry {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.count <= recentSize {
		return slices.Clone(r.ring[:r.count])
	}
	oldest := r.count % recentSize
	return slices.Concat(r.ring[oldest:], r.ring[:oldest])
}

// rows returns the newest first, with each call and its result as one.
func (r *Recent) rows(maySee func(packName, toolName string) bool) []row {
	var rows []row
	rowOfCall := map[string]int{}
	for _, e := range r.oldestFirst() {
		if !e.isVisible(maySee) {
			continue
		}
		if at, found := rowOfCall[e.ID]; found && e.isOutcome() {
			rows[at].addOutcome(e)
			continue
		}
		if e.Stage == decision.StageCall {
			rowOfCall[e.ID] = len(rows)
		}
		rows = append(rows, newRow(e))
	}
	slices.Reverse(rows)
	return rows
}
