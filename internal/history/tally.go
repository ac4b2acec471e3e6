package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/policy/decision"
)

const (
	// maxKinds bounds a stored tally, since clients choose the names of tools and may have many callers.
	maxKinds = 10_000
	// others names the callers and tools that a tally has no room for.
	others = "(others)"
)

// A tally counts the rows of one step, by kind.
type tally map[kind]Counts

// A kind is all that an overview groups or hides rows by. Lists are joined with NUL.
type kind struct{ pack, caller, tools, rules, shadowRules string }

func joinNames(names []string) string {
	if len(names) == 1 {
		return strings.ReplaceAll(names[0], "\x00", "\uFFFD")
	}
	cleaned := make([]string, len(names))
	for i := range names {
		cleaned[i] = joinNames(names[i : i+1])
	}
	slices.Sort(cleaned)
	return strings.Join(slices.Compact(cleaned), "\x00")
}

func splitNames(joined string) []string {
	if joined == "" {
		return nil
	}
	return strings.Split(joined, "\x00")
}

func (r *Row) counts() Counts {
	var c Counts
	if r.Stage == decision.StageAdmin || r.Stage == StageGap {
		return c
	}
	if r.IsCall() && len(r.Tools) > 0 {
		c.Calls = 1
	}
	switch {
	case r.Verdict == decision.Block:
		c.Refused = 1
	case r.Verdict == decision.Pending:
		c.Pending = 1
	case r.ShadowVerdict != "":
		c.Shadow = 1
	}
	return c
}

// tallies counts rows by the start of their step.
func tallies(rows []Row, step time.Duration) map[int64]tally {
	byStart := map[int64]tally{}
	for i := range rows {
		r := &rows[i]
		shares := r.Shares
		if len(shares) == 0 {
			shares = []Share{r.whole()}
		}
		start := startOf(nanos(r.Time), step)
		for _, share := range shares {
			if share.Counts == (Counts{}) {
				continue
			}
			if byStart[start] == nil {
				byStart[start] = tally{}
			}
			byStart[start].add(r.kindOf(&share), share.Counts)
		}
	}
	return byStart
}

func (r *Row) kindOf(share *Share) kind {
	tools := r.Tools
	if share.Tool != "" {
		tools = []string{share.Tool}
	}
	return kind{r.Pack, r.Caller, joinNames(tools), joinNames(share.Rules), joinNames(share.ShadowRules)}
}

func startOf(at int64, step time.Duration) int64 { return at - at%int64(step) }

func (t tally) add(k kind, counts Counts) { t[k] = t[k].plus(counts) }

// shrink keeps the totals, and gives up the rarest callers and, if that is not enough, tools.
func (t tally) shrink() {
	t.fold(func(k *kind) { k.caller = others })
	t.fold(func(k *kind) { k.tools = others })
}

func (t tally) fold(blur func(*kind)) {
	if len(t) <= maxKinds {
		return
	}
	weight := func(k kind) int64 { return t[k].Calls + t[k].stopped() }
	kinds := slices.SortedFunc(maps.Keys(t), func(a, b kind) int { return cmp.Compare(weight(b), weight(a)) })
	for _, k := range kinds[maxKinds/2:] {
		counts := t[k]
		delete(t, k)
		blur(&k)
		t.add(k, counts)
	}
}
