package rules

import (
	"slices"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A Read says that one part of a rule depends on a fact.
type Read struct {
	Fact  tool.Fact
	About string // a few words, and its tools

	source source
	tools  *toolTable[bool] // nil for every message
	// decides picks the source's findings that come from the fact. nil picks all.
	decides func(*decision.Finding) bool
}

// Place is where the part is written, as file:line.
func (r *Read) Place() string { return r.source.place }

// readOf is the Read of an entry for the tools that one pattern names.
func readOf(fact tool.Fact, by source, about string, pattern packfile.At[string]) Read {
	read := Read{Fact: fact, About: about + " " + pattern.Value, source: by, tools: &toolTable[bool]{}}
	read.tools.add(Unescape(pattern.Value), true)
	return read
}

// Reads lists the parts of the chain that depend on a fact. The caller must not change the list.
func (c *Chain) Reads() []Read { return c.reads }

// FactBehind returns the fact that led to a finding, or "" if the tools, the
// calls and the caller's id, scopes and groups were enough.
func (c *Chain) FactBehind(f *decision.Finding) tool.Fact {
	if f.Code == decision.ApprovalDenied { // whichever rule asked
		return tool.FactState
	}
	for i := range c.reads {
		read := &c.reads[i]
		if read.source.made(f) && (read.decides == nil || read.decides(f)) {
			return read.Fact
		}
	}
	return ""
}

// ModeOf says how closely the parts that read a fact would look at a message.
func (c *Chain) ModeOf(fact tool.Fact, in *tool.Input) StageMode {
	mode := Ignores
	for i := range c.reads {
		read := &c.reads[i]
		if read.Fact == fact && read.appliesTo(in) {
			mode = max(mode, read.source.mode())
		}
	}
	return mode
}

func (r *Read) appliesTo(in *tool.Input) bool {
	if r.tools == nil {
		return true
	}
	return slices.ContainsFunc(in.Calls, func(call tool.Call) bool {
		return r.tools.has(call.Name, call.OtherNames)
	})
}
