package pack

import (
	"fmt"
	"slices"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// route joins the routes of both layers. A layer's routes speak for that layer alone.
func (l *layers) route(joined *Pack, t *Target, isPreflight bool) Route {
	baseline := routeBy(l.baseline.routes, joined, t, isPreflight)
	own := routeBy(l.own.routes, joined, t, isPreflight)
	differ := baseline.IsCall() && own.IsCall() && (baseline.API != own.API || baseline.Tool != own.Tool)
	ownGivesWay := l.own.shadow && !l.baseline.shadow && (own.Err != nil || differ)
	baselineGivesWay := l.baseline.shadow && !l.own.shadow && (baseline.Err != nil || differ)
	switch {
	case own.passes(), ownGivesWay:
		baseline.Layer = rules.BaselineLayer
		return baseline
	case baseline.passes(), baselineGivesWay:
		own.Layer = rules.OwnLayer
		return own
	case baseline.Err != nil:
		return baseline
	case own.Err != nil:
		return own
	case differ:
		baseline.Err = tool.Errorf(decision.AmbiguousBody, "the pack and the baseline read this path as different calls; give both the same route")
		return baseline
	case own.IsCall() && !baseline.IsCall():
		own.Unrouted = rules.BaselineLayer
		return own
	case baseline.IsCall() && !own.IsCall():
		baseline.Unrouted = rules.OwnLayer
	}
	return baseline
}

// routeBy finds one layer's route, with a tool's name spelled as both layers spell it.
func routeBy(routes []route, joined *Pack, t *Target, isPreflight bool) Route {
	if len(routes) == 0 {
		return Route{}
	}
	layer := Pack{routes: routes, chain: joined.chain}
	return layer.Route(t, isPreflight)
}

func (r Route) passes() bool { return r.API == None && r.Err == nil }

// routeWarnings has one for each route that only the matching pack passes unread.
func (l *layers) routeWarnings() []packfile.Problem {
	var warnings []packfile.Problem
	for i := range l.own.routes {
		own := &l.own.routes[i]
		covers := func(other route) bool { return other.api == None && other.strict.Match(own.path) }
		if own.api == None && !l.baseline.shadow && !slices.ContainsFunc(l.baseline.routes, covers) {
			message := fmt.Sprintf("the baseline still reads %s, and refuses what it cannot read; to pass it unread, give the baseline this route too", own.path)
			warnings = append(warnings, packfile.Problem{Position: own.position, Message: message, Warning: true})
		}
	}
	return warnings
}
