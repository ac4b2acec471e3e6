// Package model_test holds the engine to a reference model: a slow, plain
// statement of what the manual promises, which shares no code with the engine.
package model_test

import (
	"slices"
	"strings"
)

// A finding is an objection of the model's.
type finding struct {
	code, tool string
	shadow     bool
}

// A ruling is what must become of a request.
type ruling struct {
	policy   string   // the one that blocks, if it is a policy
	blocks   []string // "code tool", sorted; none for an allow
	reported bool     // something in shadow would have blocked
}

func (p pack) rule(r request, front frontEnd) ruling {
	switch {
	case r.otherHost:
		return ruling{blocks: []string{"no_pack "}}
	case p.disabled || r.api == "none":
		return ruling{}
	case r.caller.forged || (p.required && r.caller.id == ""):
		return p.refusal("unauthenticated")
	case r.fault == "unsupported_body" && (r.api == "mcp" || r.api == "batch"): // plain text is a parse error to an MCP server
		return p.refusal("malformed_body")
	case r.fault != "":
		return p.refusal(r.fault)
	}
	var result ruling
	for _, name := range p.chain {
		for _, f := range p.findings(name, r, front) {
			switch {
			case p.waives(name, f.tool, r.caller):
			case p.shadow || p.shadowed[name] || f.shadow:
				result.reported = true
			default:
				result.blocks = append(result.blocks, f.code+" "+f.tool)
			}
		}
		if result.blocks != nil {
			return ruling{policy: name, blocks: set(result.blocks)}
		}
	}
	return result
}

func (p pack) refusal(code string) ruling {
	if p.shadow {
		return ruling{reported: true}
	}
	return ruling{blocks: []string{code + " "}}
}

func (p pack) findings(policy string, r request, front frontEnd) []finding {
	switch policy {
	case toolValidation:
		return p.names(r, front)
	case argumentValidation:
		return p.schemas(r)
	case toolSecurity:
		return p.patterns(r)
	default:
		return p.access(r)
	}
}

func (p pack) names(r request, front frontEnd) (found []finding) {
	for _, tool := range r.tools() {
		if p.atProposal && front != forwardAuth && r.calls == nil && prefixOf(tool) == "" {
			continue // it is judged when the model calls it
		}
		denied := false
		for _, e := range p.denied {
			if r.restrictedBy(e.tools, tool) {
				found = append(found, finding{"denied_tool", tool, e.shadow})
				denied = denied || !e.shadow
			}
		}
		if !denied && !p.allowUndeclared && !permits(p.declared, tool) {
			found = append(found, finding{code: "undeclared_tool", tool: tool})
		}
	}
	return found
}

func (p pack) schemas(r request) (found []finding) {
	for _, c := range r.calls {
		switch hasSchema := matches(p.schemaFor, c.tool); {
		case hasSchema && (c.query == "" || c.rows > maxRows):
			found = append(found, finding{code: "invalid_arguments", tool: c.tool})
		case !hasSchema && p.requireSchema:
			found = append(found, finding{code: "missing_schema", tool: c.tool})
		}
	}
	return found
}

func (p pack) patterns(r request) (found []finding) {
	for _, e := range p.blocked {
		if r.calls == nil && strings.Contains(r.prompt, e.word) {
			found = append(found, finding{"blocked_pattern", "", e.shadow})
		}
	}
	for _, c := range r.calls {
		for _, e := range slices.Concat(p.blocked, p.rules) {
			inSight := strings.Contains(c.query, e.word) || (!e.queryOnly && strings.Contains(c.note, e.word))
			if inSight && (e.tools == "" || matches(e.tools, c.tool)) {
				found = append(found, finding{"blocked_pattern", c.tool, e.shadow})
			}
		}
	}
	return found
}

func (p pack) access(r request) (found []finding) {
	for _, e := range p.guards {
		for _, tool := range r.tools() {
			granted := p.grant == e.scope && r.caller.group == "editors"
			switch {
			case !r.restrictedBy(e.tools, tool):
			case r.caller.id == "":
				found = append(found, finding{"unauthenticated", tool, e.shadow})
			case r.caller.scope != e.scope && !granted:
				found = append(found, finding{"missing_scope", tool, e.shadow})
			}
		}
		for _, c := range r.calls {
			if matches(e.tools, c.tool) && e.recipients && !strings.HasSuffix(strings.ToLower(c.to), "@example.org") {
				found = append(found, finding{"recipient_not_allowed", c.tool, e.shadow})
			}
			if matches(e.tools, c.tool) && e.condition && c.rows < 1 {
				found = append(found, finding{"condition_failed", c.tool, e.shadow})
			}
		}
	}
	return found
}

func (p pack) waives(policy, tool string, who caller) bool {
	return slices.ContainsFunc(p.exceptions, func(e exception) bool {
		forTool := e.tools == "" || (tool != "" && permits([]string{e.tools}, tool))
		forCaller := e.caller == "" || e.caller == who.id || e.caller == "group:"+who.group
		return e.policy == policy && !e.expired && forTool && forCaller
	})
}

// matches is a whole match, in which * is any run of characters.
func matches(pattern, name string) bool {
	if rest, isStar := strings.CutPrefix(pattern, "*"); isStar {
		return matches(rest, name) || (name != "" && matches(pattern, name[1:]))
	}
	if pattern == "" || name == "" {
		return pattern == name
	}
	return pattern[0] == name[0] && matches(pattern[1:], name[1:])
}

// restrictedBy is matches for a list that restricts, which also knows a vendor's tool by its own words.
func (r request) restrictedBy(pattern, name string) bool {
	return slices.ContainsFunc(append(r.otherNames(name), name), func(known string) bool { return matches(pattern, known) })
}

func permits(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return matches(pattern, name) && strings.HasPrefix(pattern, prefixOf(name))
	})
}

func prefixOf(name string) string {
	if kind, _, found := strings.Cut(name, ":"); found {
		return kind + ":"
	}
	return ""
}

func set(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
