package rules

import (
	"slices"
	"time"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const defaultRemember = time.Hour

// memorySettings are what a rule says of the memory that it needs.
type memorySettings struct {
	by       source
	enforces bool // some part of the rule is not in shadow
	duration packfile.At[time.Duration]
	trusts   func(*tool.Call) bool // the call's result is trusted
	guards   func(*tool.Call) bool // the call's verdict depends on what was read
}

// A Memory says what the engine must remember of a caller that has no
// conversation, and for which calls the rules need to know it.
type Memory struct {
	// Duration is how long an untrusted result counts.
	Duration time.Duration

	source         source
	trusts, guards func(*tool.Call) bool
	scripts        *toolTable[*scriptTool]
	layers         *Layers // nil unless it is a baseline's
}

// remember has the engine keep what callers read, and give it to the rules as [tool.Input.UntrustedRead].
func (l *Loader) remember(settings memorySettings, info *Info) {
	by := settings.by
	by.shadow = !settings.enforces
	by.asks = false
	l.chain.memory = &Memory{
		Duration: l.duration(settings.duration, defaultRemember),
		source:   by,
		trusts:   settings.trusts,
		guards:   settings.guards,
		scripts:  &l.chain.scripts,
	}
	info.Reads = append(info.Reads, Read{Fact: tool.FactState, About: "memory of what a caller has read", source: by})
}

// Memory returns nil if no rule needs one.
func (c *Chain) Memory() *Memory { return c.memory }

// IsShadow reports whether the memory serves only rules in shadow.
func (m *Memory) IsShadow() bool { return m.source.shadow }

// Guards reports whether the verdict on a request may depend on what its caller has read.
func (m *Memory) Guards(in *tool.Input) bool {
	return slices.ContainsFunc(in.Calls, func(call tool.Call) bool { return m.guardsCall(&call) })
}

func (m *Memory) guardsCall(call *tool.Call) bool {
	isOwnScript := m.layers != nil && m.layers.Own.scripts.has(call.Name, call.OtherNames)
	return m.guards(call) || m.scripts.has(call.Name, call.OtherNames) || isOwnScript
}

// CallerOf returns the id under which a caller's reading is remembered.
func (m *Memory) CallerOf(caller *tool.Caller) string {
	if m.layers != nil {
		return tool.BaselineCaller(caller).ID
	}
	return caller.ID
}

// CanRemember reports whether a message's caller has an identity, or needs none.
func (m *Memory) CanRemember(in *tool.Input) bool {
	if m.layers != nil {
		return m.CallerOf(&in.Caller) != "" || m.layers.AnonymousState
	}
	return in.Caller.ID != "" || in.AnonymousState
}

// ModeFor says how closely the rules that need the memory look at a message. m may be nil.
func (m *Memory) ModeFor(in *tool.Input) StageMode {
	if m == nil || in.Stage != decision.StageCall || !m.Guards(in) {
		return Ignores
	}
	return m.source.mode()
}

// Trusts reports whether the result of a call is trusted.
func (m *Memory) Trusts(call *tool.Call) bool { return m.trusts(call) }

// Finding is a refusal in the name of the rule that needs the memory.
func (m *Memory) Finding(code decision.Code, format string, args ...any) decision.Finding {
	return m.source.finding(code, "", "", format, args...)
}
