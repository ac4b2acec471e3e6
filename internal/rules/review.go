package rules

import (
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
)

// Review warns of rules that are legal, and cannot apply. It comes after all else is loaded.
func (l *Loader) Review() {
	if len(l.schemaTools) > 0 && !l.schemasUsed {
		l.File.Warnf(l.schemaTools[0].Position, "no arguments are checked against these schemas; add `argument-validation: {}` under policy")
	}
	l.reviewScopes(l.scopesNeeded, l.Granted)
	l.reviewScopes(l.Granted, l.scopesNeeded)
	for _, toolName := range l.guarded {
		if !l.mayBeCalled(toolName.Value) {
			l.File.Warnf(toolName.Position, "%q is no declared tool, so this never applies; %s", toolName.Value, l.cure(toolName.Value))
		}
	}
	for _, rule := range l.chain.listed {
		for _, path := range rule.paths {
			if steps, _ := splitPath(path.Value); len(rule.tools) > 0 && !slices.ContainsFunc(rule.tools, func(toolName packfile.At[string]) bool {
				return l.mayHave(toolName.Value, steps)
			}) {
				l.File.Warnf(path.Position, "the schema of %s has no argument %q; check its spelling", rule.tools[0].Value, path.Value)
			}
		}
	}
}

// scopes notes those that a rule needs.
func (l *Loader) scopes(written []packfile.At[string]) []string {
	l.scopesNeeded = append(l.scopesNeeded, written...)
	return packfile.Values(written)
}

// reviewScopes passes over an odd scope that the pack both grants and needs, since that one does match.
func (l *Loader) reviewScopes(scopes, counterparts []packfile.At[string]) {
	for _, scope := range scopes {
		switch isMistyped := tool.LooksMistyped(strings.ReplaceAll(scope.Value, " ", "")); {
		case !isMistyped && !strings.Contains(scope.Value, " "):
		case slices.ContainsFunc(counterparts, func(other packfile.At[string]) bool { return other.Value == scope.Value }):
		case isMistyped:
			l.File.Warnf(scope.Position, "the scope %+q has curly quotes or an invisible character; retype it", scope.Value)
		default:
			l.File.Warnf(scope.Position, "%q is read as one scope, and OAuth's have no spaces; write a list, with commas", scope.Value)
		}
	}
}

func (l *Loader) admit(tools []packfile.At[string]) {
	for i := 0; i < len(tools) && l.admitted != nil; i++ {
		l.admitted.names.Add(tools[i].Value, struct{}{})
	}
}

func (l *Loader) mayBeCalled(pattern string) bool {
	if l.admitted == nil {
		return true
	}
	wanted := glob.New(pattern)
	if wanted.IsExact() {
		return l.admitted.covers(wanted.Prefix())
	}
	for admitted := range l.admitted.names.All() {
		if admitted.Overlaps(wanted) {
			return true
		}
	}
	return false
}

func (l *Loader) cure(name string) string {
	if len(l.File.Problems) < maxSuggestions {
		var names []string
		for admitted := range l.admitted.names.All() {
			names = append(names, strings.Join(admitted, "*"))
		}
		slices.Sort(names)
		if closest := packfile.Closest(name, names); closest != "" {
			return "did you mean " + strconv.Quote(closest) + "?"
		}
	}
	return "add it to declared_tools, or remove this"
}

// maxSuggestions keeps a long pack with many strays from taking quadratic time.
const maxSuggestions = 50

// mayHave is false only if a schema of this very tool lists its arguments without these steps.
func (l *Loader) mayHave(toolName string, steps []string) bool {
	for _, entry := range l.argumentSchemas.Matching(toolName) {
		if entry.Schema == nil || !entry.Lacks(steps) {
			return true
		}
	}
	return !glob.New(toolName).IsExact() || !l.argumentSchemas.Has(toolName)
}
