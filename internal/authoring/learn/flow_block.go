package learn

import (
	"regexp"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/flow"
	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
)

// oldFlow is an existing pack's data-flow block.
type oldFlow struct {
	tools glob.Table[object]
	known flow.Known
}

func readOldFlow(root tree) (old oldFlow) {
	for pattern, entry := range at[object](root, "policy", "data-flow", "tools") {
		old.tools.Add(rules.Unescape(pattern), at[object](entry))
	}
	for _, entry := range listOf(at[tree](root, "policy", "data-flow", "known")) {
		_ = old.known.Add(at[string](entry)) // the pack has loaded
	}
	return old
}

// listOf reads a list, which a pack may write as its only entry.
func listOf(written tree) []tree {
	if text, isText := written.(string); isText {
		return []tree{text}
	}
	return at[[]tree](written)
}

// readingName stands in for readOnlyHint where a tool has no annotations.
var readingName = regexp.MustCompile(`(^|[_.])(get|list|search|find|read|lookup|fetch)(_|$)`)

// flowEntry drafts a tool's entry under data-flow. It is empty if the tool needs none.
func (t *learnedTool) flowEntry(name string) object {
	for written := range t.inputs {
		schema, _ := decode(written) // one that is broken has its own remark
		t.arguments.noteSchema(schema, schema, "", "", 0)
	}
	onlyReads := !t.acts && (t.isAnnotated || readingName.MatchString(snakeCase(name)))
	var targets, links, ids []tree
	for _, path := range sorted(t.arguments) {
		switch seen := t.arguments[path]; {
		case seen.isLink: // to fetch a link is to send it
			targets = append(targets, path)
		case onlyReads:
		case seen.isAddress:
			targets = append(targets, path)
		case seen.isText:
			links = append(links, path)
		case seen.isID:
			ids = append(ids, path)
		}
	}
	switch {
	case len(targets) > 0 && len(links) > 0:
		return object{"targets": targets, "links": links}
	case len(targets) > 0:
		return object{"targets": targets}
	case t.destroys && len(ids) > 0:
		return object{"targets": ids, "from": "user"}
	case t.acts && !t.destroys && len(links) > 0:
		return object{"links": links}
	case t.acts:
		return object{"after_untrusted": true}
	default:
		return nil
	}
}

// passedTargets returns what an entry would have judged in the calls that passed.
func (l *Learner) passedTargets(name string, entry object) (targets []string) {
	if entry["from"] == "user" { // known does not count there, and the value may be a password
		return nil
	}
	collect := func(path string, set valueSet) {
		if set.isFull {
			l.warnf("%s had over %d values at %s, so none of them is under known", quoted(name), maxValues, quoted(path))
		}
		targets = append(targets, sorted(set.texts)...)
	}
	seen := l.tools[name].arguments
	for _, path := range listOf(entry["targets"]) {
		collect(at[string](path), seen.at(at[string](path)).values)
	}
	for _, path := range listOf(entry["links"]) {
		collect(at[string](path), seen.at(at[string](path)).links)
	}
	return slices.DeleteFunc(targets, isPrivateLink)
}

// isPrivateLink reports whether a link may hold a secret, as a webhook's does.
func isPrivateLink(target string) bool {
	return flow.IsLink(target) && (strings.Contains(target, "@") || mayHoldSecret(tool.MCPPrefix+target))
}

// flowBlock drafts the settings of data-flow. Beside an old pack it has entries
// only for new tools, since the user may have changed or removed the others.
func (l *Learner) flowBlock(old *Old) string {
	var tools strings.Builder
	var targets []string
	for _, name := range sorted(l.tools) {
		if old.denied.Has(name) {
			continue
		}
		for _, entry := range old.flow.tools.Matching(name) {
			targets = append(targets, l.passedTargets(name, entry)...)
		}
		if old.declares(name) || old.flow.tools.Has(name) {
			continue
		}
		if entry := l.tools[name].flowEntry(name); entry != nil {
			writeMember(&tools, entryIndent, rules.Literal(name), entry)
			targets = append(targets, l.passedTargets(name, entry)...)
		}
	}
	var known []tree
	for _, entry := range flow.DraftKnown(slices.DeleteFunc(targets, old.flow.known.Has)) {
		known = append(known, entry)
	}
	var block strings.Builder
	if len(known) > 0 {
		writeMember(&block, "    ", "known", known)
	}
	if tools.Len() > 0 {
		block.WriteString("    tools:\n" + tools.String())
	}
	return block.String()
}
