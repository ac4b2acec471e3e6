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
	return slices.ContainsFunc(in.Calls, func(call tool.Call) bool {
		return m.guards(&call) || m.scripts.has(call.Name, call.OtherNames)
	})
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
