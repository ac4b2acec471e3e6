package rules

import (
	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/tool"
)

// joinRedactions returns one that finds what either finds, for results and for
// concealing. Each layer still searches requests itself. Either may be nil.
func joinRedactions(baseline, own *redaction) *redaction {
	if baseline == nil {
		return own
	}
	if own == nil {
		return baseline
	}
	both := &redaction{source: baseline.source, detector: sensitive.Union(baseline.detector, own.detector)}
	both.results = ResultRedaction{
		rule:         both,
		Shadow:       baseline.results.Shadow && own.results.Shadow,
		Reports:      baseline.results.Reports && own.results.Reports,
		FindsSecrets: baseline.results.FindsSecrets || own.results.FindsSecrets,
	}
	return both
}

// RedactingLayer says whose redaction applies to the answer to a request, if any does.
// A result is searched once, so one in shadow gives way to one that is enforced.
func (c *Chain) RedactingLayer(in *tool.Input) Layer {
	l := c.layers
	switch {
	case l == nil:
		return BothLayers
	case !l.Own.RedactsResultOf(in):
		return BaselineLayer
	case !l.Baseline.RedactsResultOf(l.BaselineInput(in)):
		return OwnLayer
	case l.Baseline.redaction.shadow == l.Own.redaction.shadow:
		return BothLayers
	case l.Own.redaction.shadow:
		return BaselineLayer
	default:
		return OwnLayer
	}
}

// ResultRedactionOf is [Chain.ResultRedaction] for a layer. If a reload has taken that one away, it is what is left.
func (c *Chain) ResultRedactionOf(layer Layer) *ResultRedaction {
	l := c.layers
	switch {
	case l != nil && layer == BaselineLayer && l.Baseline.Redacts():
		return l.Baseline.ResultRedaction()
	case l != nil && layer == OwnLayer && l.Own.Redacts():
		return l.Own.ResultRedaction()
	default:
		return c.ResultRedaction()
	}
}

// memory serves both layers, since a caller has one mark. One in shadow gives way to one that is enforced.
func (l *Layers) memory() *Memory {
	baseline := l.Baseline.memory
	own := l.Own.memory
	if baseline == nil || (own != nil && baseline.IsShadow() && !own.IsShadow()) {
		return own
	}
	both := *baseline
	both.layers = l
	if own == nil || own.IsShadow() != baseline.IsShadow() {
		return &both
	}
	both.Duration = max(baseline.Duration, own.Duration)
	both.trusts = func(call *tool.Call) bool { return baseline.trusts(call) && own.trusts(call) }
	both.guards = func(call *tool.Call) bool { return baseline.guardsCall(call) || own.guardsCall(call) }
	return &both
}
