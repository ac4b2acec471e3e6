package model_test

import "slices"

const (
	toolValidation     = "tool-validation"
	argumentValidation = "argument-validation"
	toolSecurity       = "tool-security"
	toolAccess         = "tool-access"

	maxRows = 10
)

var (
	policies = []string{toolValidation, argumentValidation, toolSecurity, toolAccess}
	// A rule on arguments cannot name a tool that only the vendor runs.
	calledPatterns = []string{"sql", "send", "docs_*", "docs_delete", "*_search", "*", "d*s_*e*", "b*", "builtin:*", "*:*"}
	patterns       = append(slices.Clip(calledPatterns), "builtin:web_search", "mcp:https://tools.example.org/*", "stored:*")
	words          = []string{"DROP", "clé/secrète"}
	scopes         = []string{"read", "write"}
)

type pack struct {
	disabled, shadow, required bool
	grant                      string // a scope for the editors
	chain                      []string
	chainIsWritten             bool
	shadowed                   map[string]bool // by policy

	declared                    []string
	allowUndeclared, atProposal bool
	schemaFor                   string // the tools whose calls need a query, and at most maxRows
	requireSchema               bool
	schemasAreImplied           bool // argument-validation runs with no block of its own

	denied, blocked, rules, guards []entry
	exceptions                     []exception
}

// An entry is a denial, a pattern or a rule of access.
type entry struct {
	tools, word, scope                       string
	shadow, queryOnly, recipients, condition bool
}

type exception struct {
	policy, tools, caller string
	expired               bool
}

func (d dice) pack() pack {
	p := pack{
		disabled: d.oneIn(40), shadow: d.oneIn(10), required: d.oneIn(10), grant: pick(d, scopes...),
		chain: some(d, policies, 3+d.IntN(2)), chainIsWritten: d.oneIn(2), shadowed: map[string]bool{},
		declared: some(d, patterns, d.IntN(8)), allowUndeclared: d.oneIn(4), atProposal: d.oneIn(4), requireSchema: d.oneIn(3),
	}
	if !p.chainIsWritten {
		slices.SortFunc(p.chain, func(a, b string) int { return slices.Index(policies, a) - slices.Index(policies, b) })
	}
	if slices.Contains(p.chain, toolValidation) {
		p.schemaFor = pick(d, "sql", "docs_*", "*")
	}
	for _, name := range p.chain {
		p.shadowed[name] = d.oneIn(6)
	}
	if !p.chainIsWritten && p.schemaFor != "" && !slices.Contains(p.chain, argumentValidation) {
		p.schemasAreImplied = true
		p.requireSchema = false
		p.chain = slices.Insert(p.chain, 1, argumentValidation)
		p.shadowed[argumentValidation] = p.shadowed[toolValidation]
	}
	for _, tools := range some(d, patterns, d.IntN(3)) {
		p.denied = append(p.denied, entry{tools: tools, shadow: d.oneIn(3)})
	}
	for _, word := range some(d, words, d.IntN(3)) {
		p.blocked = append(p.blocked, entry{word: word, shadow: d.oneIn(3)})
	}
	for _, tools := range some(d, calledPatterns, d.IntN(4)) {
		p.rules = append(p.rules, entry{tools: tools, word: pick(d, words...), queryOnly: d.oneIn(2), shadow: d.oneIn(3)})
	}
	for _, tools := range some(d, []string{"*", "s*", "docs_*", "sql", "builtin:*"}, d.IntN(3)) {
		p.guards = append(p.guards, entry{tools: tools, scope: pick(d, scopes...), recipients: !d.oneIn(3), condition: !d.oneIn(4), shadow: d.oneIn(3)})
	}
	for range d.IntN(4) {
		e := exception{policy: pick(d, p.chain...), tools: pick(d, "", "*", pick(d, patterns...)), expired: d.oneIn(4)}
		if e.tools == "" || d.oneIn(2) {
			e.caller = pick(d, "ann", "group:editors")
		}
		p.exceptions = append(p.exceptions, e)
	}
	return p
}

// document is the pack as its author would write it.
func (p pack) document() object {
	all := object{
		toolValidation: object{
			"declared_tools": each(p.declared, func(name string) any { return name }), "allow_undeclared": p.allowUndeclared,
			"enforce_at":   either(p.atProposal, "proposal", "offer"),
			"denied_tools": each(p.denied, func(e entry) any { return moded(e.shadow, object{"name": e.tools}) }),
			"schemas":      object{p.schemaFor: object{"required": list{"query"}, "properties": object{"rows": object{"maximum": maxRows}}}},
		},
		argumentValidation: object{"require_schema": p.requireSchema},
		toolSecurity: object{
			"blocked_patterns": each(p.blocked, func(e entry) any { return moded(e.shadow, object{"pattern": e.word}) }),
			"rules": each(p.rules, func(e entry) any {
				return moded(e.shadow, object{"tools": list{e.tools}, "pattern": e.word, "fields": only(e.queryOnly, list{"query"})})
			}),
		},
	}
	guards := object{}
	for _, e := range p.guards {
		guards[e.tools] = moded(e.shadow, object{
			"scopes": list{e.scope}, "require": only(e.condition, "args.rows >= 1"),
			"recipients": only(e.recipients, object{"fields": list{"to"}, "domains": list{"example.org"}}),
		})
	}
	all[toolAccess] = object{"tools": guards}
	blocks := object{}
	for _, name := range p.chain {
		block, _ := all[name].(object)
		blocks[name] = moded(p.shadowed[name], block)
	}
	if p.schemasAreImplied {
		delete(blocks, argumentValidation)
	}
	return object{
		"pack": moded(p.shadow, object{"enabled": !p.disabled}), "match": object{"hosts": list{host}}, "policy": blocks,
		"policies": only(p.chainIsWritten, object{"chain": each(p.chain, func(name string) any { return name })}),
		"routes":   list{object{"path": "/tools/{tool}", "api": "rest"}, object{"path": "/run", "api": "call"}, object{"path": "/raw/*", "api": "none"}},
		"identity": object{
			"required": p.required, "grants": object{"group:editors": list{p.grant}},
			"jwt": object{"issuer": issuerURL, "audience": "tools", "jwks": "keys.json"},
		},
		"exceptions": each(p.exceptions, func(e exception) any {
			return object{
				"policy": e.policy, "tools": only(e.tools != "", list{e.tools}), "callers": only(e.caller != "", list{e.caller}),
				"until": either(e.expired, "2001-01-01", "2999-01-01"),
			}
		}),
	}
}

func moded(shadow bool, settings object) object {
	settings["mode"] = only(shadow, "shadow")
	return settings
}

// withoutShadow drops every block and entry that is in shadow.
func (p pack) withoutShadow() pack {
	for name, entries := range map[string][]*[]entry{toolValidation: {&p.denied}, toolSecurity: {&p.blocked, &p.rules}, toolAccess: {&p.guards}} {
		for _, of := range entries {
			*of = slices.DeleteFunc(slices.Clone(*of), func(e entry) bool { return e.shadow || p.shadowed[name] })
		}
	}
	p.allowUndeclared = p.allowUndeclared || p.shadowed[toolValidation]
	if p.shadowed[argumentValidation] {
		p.chainIsWritten = true // or the schemas would apply by themselves
		p.chain = slices.DeleteFunc(slices.Clone(p.chain), func(name string) bool { return name == argumentValidation })
	}
	p.shadowed = nil
	return p
}
