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
	changeKey
	Count   int     `json:"count"`
	Example Example `json:"example"`
}

// A changeKey is what the decisions of one group share.
type changeKey struct {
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
	groups   map[changeKey]*Change
	requests window
}

// New replays under the engine's packs.
func New(e *engine.Engine) *Replay {
	r := &Replay{engine: e, groups: map[changeKey]*Change{}}
	r.report = Report{Changes: []*Change{}, Open: map[recording.Gap]int{}, Blind: []recording.BlindRule{}}
	listed := map[recording.BlindRule]bool{} // a baseline's rules are in every pack
	for _, p := range e.Packs() {
		rules := slices.DeleteFunc(blindRules(p), func(rule recording.BlindRule) bool { return listed[rule] })
		for _, rule := range rules {
			listed[rule] = true
		}
		r.report.Blind = append(r.report.Blind, rules...)
	}
	return r
}

// blindGaps are those that leave a rule unjudged, in the order of the report.
// A rule that reads headers or earlier listings is still judged in the main.
var blindGaps = []recording.Gap{recording.Validator, recording.Prompts, recording.Conversation, recording.Claims, recording.State, recording.Results}

func blindRules(p *pack.Pack) []recording.BlindRule {
	var blind []recording.BlindRule
	for _, gap := range blindGaps {
		for _, read := range p.Chain().Reads() {
			if recording.Gap(read.Fact) == gap {
				blind = append(blind, recording.BlindRule{Rule: read.Place(), About: read.About, Needs: gap})
			}
		}
	}
	return blind
}

// Add decides one entry again.
func (r *Replay) Add(ctx context.Context, entry *recording.Entry) error {
	if entry.IsResponse() {
		return r.addPart(ctx, entry)
	}
	now, err := r.decide(ctx, entry)
	if err != nil {
		return err
	}
	mayBringTools := len(entry.Tools) > 0 || entry.Lists || len(entry.ListsItems) > 0
	if entry.Awaits != "" {
		r.requests.add(entry.ID, &request{Circumstances: entry.Circumstances, storedTools: now.StoredTools, ended: isRefusal(&now)})
	} else if now.Awaits != "" && now.Open == "" && mayBringTools {
		r.report.Open[recording.Responses]++
	}
	return nil
}

// addPart decides a part of a response, in the circumstances of its request if that is remembered.
func (r *Replay) addPart(ctx context.Context, entry *recording.Entry) error {
	asked := r.requests.find(entry.ID)
	switch {
	case asked != nil && asked.ended: // this part would never have come
		return nil
	case asked != nil:
		entry.Circumstances = asked.Circumstances
		entry.StoredTools = asked.storedTools
	case pack.Named(r.engine.Packs(), entry.Pack) == nil: // it has been renamed
		entry.Pack = ""
	}
	now, err := r.decide(ctx, entry)
	if asked != nil && entry.Stage == decision.StageProposal {
		asked.ended = isRefusal(&now)
	}
	return err
}

func isRefusal(now *recording.Replayed) bool {
	return now.Open == "" && now.Outcome.Verdict != decision.Allow
}

// decide replays an entry, and enters it in the report.
func (r *Replay) decide(ctx context.Context, entry *recording.Entry) (recording.Replayed, error) {
	now, err := r.engine.Replay(ctx, entry)
	if err != nil {
		return now, fmt.Errorf("the arguments in decision %.80q are damaged: %w", entry.ID, err)
	}
	r.report.Decisions++
	if now.Open != "" {
		r.report.Open[now.Open]++
	} else if !now.Outcome.Equals(entry.Outcome) {
		r.countChange(entry, &now)
	}
	return now, nil
}

func (r *Replay) countChange(entry *recording.Entry, now *recording.Replayed) {
	key := changeKey{
		Stage: entry.Stage,
		Was:   entry.Outcome,
		Now:   now.Outcome,
		Tool:  tool.Display(cmp.Or(now.Finding.Tool, loneTool(entry))),
		Rule:  now.Finding.Rule,
	}
	key.Was.RestsOn = ""
	if r.groups[key] == nil && len(r.groups) >= maxGroups {
		key.Tool = ""
	}
	group := r.groups[key]
	if group == nil {
		group = &Change{changeKey: key, Example: Example{
			ID:      entry.ID,
			Time:    entry.Time,
			Host:    entry.Host,
			Path:    entry.Path,
			Caller:  entry.Caller.ID,
			Message: now.Finding.Message,
		}}
		r.groups[key] = group
		r.report.Changes = append(r.report.Changes, group)
	}
	group.Count++
	r.report.Changed++
}

// loneTool names an entry's tool, call or item, if it has just one.
func loneTool(entry *recording.Entry) string {
	switch {
	case len(entry.Items) == 1:
		return string(entry.Items[0].Kind) + ":" + entry.Items[0].Name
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
