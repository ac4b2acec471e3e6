// Package replay finds the recorded decisions that other packs would change.
package replay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// maxGroups bounds the groups that name a tool, since clients choose the names.
const maxGroups = 1000

// A Report is the result of a replay.
type Report struct {
	Decisions int                   `json:"decisions"`
	Changed   int                   `json:"changed"`
	Changes   []*Change             `json:"changes"`
	Open      map[recording.Gap]int `json:"not_compared"` // by what they need
	Blind     []recording.BlindRule `json:"rules_not_judged"`
}

// A Change is a group of decisions that change alike.
type Change struct {
	kind
	Count   int     `json:"count"`
	Example Example `json:"example"`
}

type kind struct {
	Stage decision.Stage    `json:"stage"`
	Was   recording.Outcome `json:"was"`
	Now   recording.Outcome `json:"now"`
	Tool  string            `json:"tool,omitempty"`
	Rule  string            `json:"rule,omitempty"`
}

// An Example is the first decision of a group.
type Example struct {
	ID      string    `json:"decision_id"`
	Time    time.Time `json:"time"`
	Host    string    `json:"host,omitempty"`
	Path    string    `json:"path,omitempty"`
	Caller  string    `json:"caller,omitempty"`
	Message string    `json:"message,omitempty"`
}

// A Replay takes entries in their order, in bounded memory.
type Replay struct {
	engine   *engine.Engine
	report   Report
	groups   map[kind]*Change
	requests window
}

// New replays under the engine's packs.
func New(gate *engine.Engine) *Replay {
	r := &Replay{engine: gate, groups: map[kind]*Change{}}
	r.report = Report{Changes: []*Change{}, Open: map[recording.Gap]int{}, Blind: []recording.BlindRule{}}
	for _, loaded := range gate.Packs() {
		r.report.Blind = append(r.report.Blind, loaded.Rehearsal().Blind...)
	}
	return r
}

// Add decides one entry again.
func (r *Replay) Add(ctx context.Context, entry *recording.Entry) error {
	asked := r.requests.find(entry.ID)
	if entry.IsResponse() && asked != nil {
		if asked.ended { // this part of the response would never have come
			return nil
		}
		entry.Circumstances = asked.Circumstances
	} else if entry.IsResponse() && !slices.ContainsFunc(r.engine.Packs(), func(p *pack.Pack) bool { return p.Name() == entry.Pack }) {
		entry.Pack = "" // it has been renamed
	}
	now, err := r.engine.Replay(ctx, entry)
	if err != nil {
		return fmt.Errorf("the arguments in decision %.80q are damaged: %w", entry.ID, err)
	}
	refused := now.Open == "" && now.Outcome.Verdict != decision.Allow
	switch {
	case !entry.IsResponse() && entry.Awaits != "":
		r.requests.add(entry.ID, &request{entry.Circumstances, refused})
	case entry.Stage == decision.StageProposal && asked != nil:
		asked.ended = refused
	case now.Awaits != "" && now.Open == "" && !entry.IsResponse() && (len(entry.Tools) > 0 || entry.Lists):
		r.report.Open[recording.Responses]++
	}
	r.report.Decisions++
	if now.Open != "" {
		r.report.Open[now.Open]++
	} else if !now.Outcome.Equals(entry.Outcome) {
		r.count(entry, &now)
	}
	return nil
}

func (r *Replay) count(entry *recording.Entry, now *recording.Replayed) {
	key := kind{entry.Stage, entry.Outcome, now.Outcome, tool.Display(cmp.Or(now.Finding.Tool, loneTool(entry))), now.Finding.Rule}
	key.Was.RestsOn = ""
	if r.groups[key] == nil && len(r.groups) >= maxGroups {
		key.Tool = ""
	}
	if r.groups[key] == nil {
		r.groups[key] = &Change{kind: key, Example: Example{entry.ID, entry.Time, entry.Host, entry.Path, entry.Caller.ID, now.Finding.Message}}
		r.report.Changes = append(r.report.Changes, r.groups[key])
	}
	r.groups[key].Count++
	r.report.Changed++
}

func loneTool(entry *recording.Entry) string {
	switch {
	case len(entry.Tools)+len(entry.Calls) != 1:
		return ""
	case len(entry.Tools) == 1:
		return entry.Tools[0].Name
	}
	return entry.Calls[0].Name
}

// Report has the largest groups first.
func (r *Replay) Report() *Report {
	slices.SortStableFunc(r.report.Changes, func(a, b *Change) int { return b.Count - a.Count })
	return &r.report
}
