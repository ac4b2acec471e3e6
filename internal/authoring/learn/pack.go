package learn

import (
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
)

const entryIndent = "      "

// sections are the lists and mappings of a pack, as YAML.
type sections struct {
	declared, schemas, results, pins, approvals, keys strings.Builder

	items      string // the blocks for resources and prompts
	dataFlow   string // the settings of that policy
	hadFormats bool   // some schema came with one
}

// Pack returns the pack or, given an old one, what that lacks.
func (l *Learner) Pack(old *Old) string {
	var s sections
	for _, name := range sorted(l.tools) {
		if old.denied.Has(name) {
			l.warnf("%s is left out: the old pack denies it", quoted(name))
		} else {
			l.addTool(&s, name, old)
		}
	}
	s.items = l.itemBlocks(old)
	s.dataFlow = l.flowBlock(old)
	var out strings.Builder
	if old.path == "" {
		out.WriteString("# Written by toolgate learn. It allows every tool that it was shown:\n# read it, and take out what an agent should not have.\n")
	} else {
		out.WriteString("# Written by toolgate learn: only what " + strconv.Quote(old.path) + " lacks. Read it, and merge it in.\n")
	}
	for _, note := range sorted(l.notes) {
		l.warn(note)
		out.WriteString("# Note: " + note + ".\n")
	}
	if s.hadFormats {
		out.WriteString("# The schemas are without `format`, since servers send and accept values that break it.\n# Add it where you want it enforced.\n")
	}
	isEmpty := s.declared.Len()+s.schemas.Len()+s.results.Len()+s.pins.Len()+len(s.items)+len(s.dataFlow) == 0
	if old.path != "" && isEmpty {
		return out.String() + "# Nothing is new.\n"
	}
	if old.path == "" {
		out.WriteString("pack:\n  version: \"1\"\n  # mode: shadow  # to see what it would refuse, before it does\n\n")
	}
	s.write(&out)
	return out.String()
}

func (l *Learner) addTool(s *sections, name string, old *Old) {
	t := l.tools[name]
	isDeclared := old.declares(name)
	if !isDeclared {
		l.addDeclaration(&s.declared, name, t)
		s.suggest(name, t)
	}
	inputsHadFormats := l.addSchema(&s.schemas, name, "schema", t.inputs, old.schemas, isDeclared)
	resultsHadFormats := l.addSchema(&s.results, name, "result schema", t.outputs, old.results, isDeclared)
	s.hadFormats = s.hadFormats || inputsHadFormats || resultsHadFormats
	l.addPin(s, name, sorted(t.pins), old.pins[rules.Literal(name)])
}

func (l *Learner) addDeclaration(section *strings.Builder, name string, t *learnedTool) {
	if !t.wasWanted {
		l.remark(section, name, "was recorded only where toolgate refused it; take it out unless that was wrong")
	}
	if hasHiddenPath(name) {
		l.remark(section, name, "was recorded without its path, which may be a secret. The * permits every path on that host; write the real one in its place")
	} else if hasOwnPath(name) {
		l.remark(section, tool.WithoutPath(name), "is declared with its path. If that holds a key, keep this pack as secret as the key")
	}
	section.WriteString(entryIndent + "- " + scalar(declaration(name)))
	if t.description != "" {
		section.WriteString("  # “" + t.description + "”")
	}
	section.WriteString("\n")
}

func (l *Learner) addPin(s *sections, name string, pins []string, oldPin string) {
	switch {
	case len(pins) == 0 || (len(pins) == 1 && pins[0] == oldPin):
	case len(pins) > 1:
		l.remark(&s.pins, name, "was listed with different definitions, so it has no pin")
	case !strings.HasPrefix(pins[0], "sha256:"):
		l.remark(&s.pins, name, "has no pin, since its definition repeats a key or is not valid Unicode")
	default:
		if oldPin != "" {
			l.remark(&s.pins, name, "has changed since it was pinned; read its definition before you take this pin")
		}
		s.pins.WriteString(key(entryIndent, rules.Literal(name)) + " " + scalar(pins[0]) + "\n")
	}
}

// addSchema writes a tool's schema, unless the old pack has it. It reports whether that was written without its formats.
func (l *Learner) addSchema(section *strings.Builder, name, noun string, seen shapes, old map[string]tree, isDeclared bool) bool {
	held, isHeld := old[rules.Literal(name)]
	if isHeld && seen.areAllIn(held) {
		return false
	}
	m := seen.merge(noun)
	if m.schema == nil && isDeclared && !isHeld {
		return false // the old pack has no schema either
	}
	for _, remark := range m.remarks {
		l.remark(section, name, remark)
	}
	if m.schema == nil {
		return false
	}
	if isHeld {
		section.WriteString(entryIndent + "# The old pack has another.\n")
	}
	writeMember(section, entryIndent, rules.Literal(name), m.schema)
	return m.hadFormats
}

// remark tells both whoever runs the command and whoever reads the pack.
func (l *Learner) remark(section *strings.Builder, name, text string) {
	l.warn(quoted(name) + " " + text)
	section.WriteString(entryIndent + "# " + quoted(name) + " " + text + ".\n")
}

// suggest adds the approval and the key that a tool's annotations call for.
func (s *sections) suggest(name string, t *learnedTool) {
	if t.destroys {
		writeMember(&s.approvals, entryIndent, rules.Literal(name), object{"expires": "15m"})
	}
	if t.repeatsEffect && t.keyArgument != "" {
		writeMember(&s.keys, entryIndent, rules.Literal(name), object{"key": t.keyArgument})
	} else if t.repeatsEffect {
		writeMember(&s.keys, entryIndent, rules.Literal(name), object{"keep": "10m"})
	}
}

func (s *sections) write(out *strings.Builder) {
	if s.approvals.Len()+s.keys.Len()+len(s.dataFlow) > 0 {
		out.WriteString("## The suggestions below keep state by caller, so they need an identity. To count all callers as one:\n# identity: {anonymous_state: true}\n\n")
	}
	out.WriteString("policy:\n  tool-validation:\n    declared_tools:")
	if s.declared.Len() == 0 {
		out.WriteString(" []")
	}
	out.WriteString("\n" + s.declared.String())
	if s.schemas.Len() > 0 {
		out.WriteString("    schemas:\n" + s.schemas.String())
		out.WriteString("\n  # Holds each call to its schema.\n  argument-validation: {}\n")
	}
	if s.results.Len() > 0 {
		out.WriteString("\n  # Withholds a result that breaks its schema.\n  result-validation:\n    schemas:\n" + s.results.String())
	}
	if s.pins.Len() > 0 {
		out.WriteString("\n  # Hides a tool that is not declared, or whose definition has changed.\n  tool-listing:\n    pins:\n" + s.pins.String())
	}
	out.WriteString(s.items)
	writeSuggestion(out, "By their annotations, these may destroy something. To have a person approve each call:", "approval", underTools(&s.approvals))
	writeSuggestion(out, "By their annotations, these act again when they are repeated. To run each call once:", "idempotency", underTools(&s.keys))
	writeSuggestion(out, flowReason, "data-flow", s.dataFlow)
}

const flowReason = `To ask a person when a call's target came only from something untrusted. Check each
  ## entry, and add trusted_results: the tools whose results no outsider can write to.`

func underTools(entries *strings.Builder) string {
	if entries.Len() == 0 {
		return ""
	}
	return "    tools:\n" + entries.String()
}

// writeSuggestion writes a block that is valid once each line loses its "# ".
func writeSuggestion(out *strings.Builder, reason, policy, settings string) {
	if settings == "" {
		return
	}
	out.WriteString("\n  ## " + reason + "\n")
	for line := range strings.Lines("  " + policy + ":\n" + settings) {
		out.WriteString("  # " + strings.TrimPrefix(line, "  "))
	}
}
