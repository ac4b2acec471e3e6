package main

import (
	"cmp"
	"slices"
)

// target is a ratio of CPU that toolgate must reach.
type target struct {
	order   int // in the table
	what    string
	limit   float64
	atLeast bool // otherwise at most
}

var (
	turnTarget    = target{1, "A coding agent's turn ÷ a bare proxy", 1.3, false}
	eventTarget   = target{2, "A streamed event through Envoy ÷ Envoy alone", 6, false}
	noopTarget    = target{4, "A check ÷ the gRPC no-op", 1.15, false}
	litellmTarget = target{5, "LiteLLM ÷ the proxy", 30, true}
)

func peerTarget(workload string) target {
	limits := map[string]float64{"small": 5, "call": 8, "agent": 12, "large": 10}
	return target{3, "OPA-Envoy ÷ a check", limits[workload], true}.of(workload)
}

func (t target) of(variant string) target {
	t.what += ", " + variant
	return t
}

func (t target) bound() string {
	if t.atLeast {
		return "at least " + figure(t.limit)
	}
	return "at most " + figure(t.limit)
}

// verdict goes by the median.
func (t target) verdict(ratios series) string {
	switch {
	case !ratios.measured():
		return "n/a"
	case t.atLeast && ratios.median() < t.limit, !t.atLeast && ratios.median() > t.limit:
		return "**no**"
	}
	return "yes"
}

// outcome is a target, and what was measured for it.
type outcome struct {
	target
	ratios series
}

func (b *bench) record(t target, ratios series) { b.outcomes = append(b.outcomes, outcome{t, ratios}) }

// printTargets has a row for each target whose part ran.
func (b *bench) printTargets() {
	if len(b.outcomes) == 0 {
		return
	}
	slices.SortStableFunc(b.outcomes, func(x, y outcome) int { return cmp.Compare(x.order, y.order) })
	t := newTable("Targets, as ratios of CPU", "Ratio", "Measured", "Must reach", "Met")
	for _, o := range b.outcomes {
		t.rows = append(t.rows, []string{o.what, o.ratios.String(), o.bound(), o.verdict(o.ratios)})
	}
	t.print()
}
