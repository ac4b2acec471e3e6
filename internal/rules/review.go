package rules

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
)

// review finds the problems that show only once every block is compiled.
func (l *Loader) review() {
	if len(l.schemas.all) > 0 && !l.schemas.isUsed {
		l.File.Warnf(l.schemas.all[0].pattern.Position, "no arguments are checked against these schemas; add argument-validation to policies.chain")
	}
	l.reviewScopes(l.scopesNeeded, l.Granted)
	l.reviewScopes(l.Granted, l.scopesNeeded)
	l.reviewGuarded()
	l.reviewDenied()
	for i := range l.chain.listed {
		l.reviewPaths(&l.chain.listed[i])
	}
}

// scopes notes, for the review, the scopes that a rule needs.
func (l *Loader) scopes(written []packfile.At[string]) []string {
	l.scopesNeeded = append(l.scopesNeeded, written...)
	return packfile.Values(written)
}

// reviewScopes finds scopes that no token will have. It passes over one that
// the pack both grants and needs, since that one does match.
func (l *Loader) reviewScopes(scopes, counterparts []packfile.At[string]) {
	for _, scope := range scopes {
		hasSpace := strings.Contains(scope.Value, " ")
		isMistyped := tool.LooksMistyped(strings.ReplaceAll(scope.Value, " ", ""))
		if !hasSpace && !isMistyped {
			continue
		}
		if slices.Contains(packfile.Values(counterparts), scope.Value) {
			continue
		}
		if isMistyped {
			l.File.Errorf(scope.Position, "the scope %+q has curly quotes or an invisible character; retype it", scope.Value)
		} else {
			l.File.Warnf(scope.Position, "%q is read as one scope, and OAuth's have no spaces; write a list, with commas", scope.Value)
		}
	}
}

// admit notes, for the review, tools that get past tool-validation.
func (l *Loader) admit(tools []packfile.At[string]) {
	if l.admitted == nil {
		return
	}
	for _, written := range tools {
		l.admitted.add(Unescape(written.Value))
	}
}

// maxSuggestions keeps a long pack with many undeclared names from taking quadratic time.
const maxSuggestions = 50

// reviewGuarded finds rules for tools that are not declared. Such a tool is
// refused anyway, so the rule may be a precaution. But a name that is close to
// a declared one may leave that tool unguarded, and is an error.
func (l *Loader) reviewGuarded() {
	if l.admitted == nil {
		return
	}
	var declared []string
	for pattern := range l.admitted.patterns.All() {
		declared = append(declared, strings.Join(pattern, "*"))
	}
	slices.Sort(declared)
	if slices.ContainsFunc(declared, func(name string) bool { return strings.HasPrefix(name, tool.StoredPrefix) }) {
		return // a stored reference may bring any tool
	}

	for _, written := range l.guarded {
		name := tool.Canonical(Unescape(written.Value))
		if l.mayBeCalled(name) || checkSyntax(written.Value) != nil {
			continue
		}
		closest := ""
		if len(l.File.Problems) < maxSuggestions {
			closest = packfile.Closest(name, declared)
		}
		const problem = "%q is no declared tool, so this never applies; "
		if closest == "" {
			l.File.Warnf(written.Position, problem+"add it to declared_tools, or remove this", written.Value)
		} else {
			l.File.Errorf(written.Position, problem+"did you mean %q? If not, declare it or remove this", written.Value, closest)
		}
	}
}

// mayBeCalled reports whether a tool that gets past tool-validation may match a pattern, by any of its names.
func (l *Loader) mayBeCalled(pattern string) bool {
	wanted := glob.New(pattern)
	if wanted.IsExact() && l.admitted.covers(wanted.Prefix()) {
		return true
	}
	asBuiltin := tool.BuiltinName(pattern)
	inNamespace := glob.New("mcp__*__" + pattern)
	for admitted := range l.admitted.patterns.All() {
		if !wanted.IsExact() && admitted.Overlaps(wanted) {
			return true
		}
		if admitted.IsExact() && admitted.Prefix() == asBuiltin {
			return true
		}
		if strings.HasPrefix(admitted.Prefix(), "mcp__") && admitted.Overlaps(inNamespace) {
			return true
		}
	}
	return false
}

// reviewDenied finds a denial such as Notebook.*, which is a fair glob and may
// also be meant as a regular expression. It is an error if the pack declares
// tools that only the regular expression would deny.
func (l *Loader) reviewDenied() {
	for _, written := range l.denied {
		stem, _, hasDotStar := strings.Cut(written.Value, ".*")
		isEscaped := strings.HasSuffix(stem, `\`)
		if !hasDotStar || isEscaped || strings.Contains(stem, "://") || checkSyntax(written.Value) != nil {
			continue
		}
		withoutDot := strings.ReplaceAll(written.Value, ".*", "*")
		report := l.File.Warnf
		if l.declaresOnlyUndotted(glob.New(written.Value), glob.New(withoutDot)) {
			report = l.File.Errorf
		}
		report(written.Position, `%q matches only names that have a dot there; write %q for any, or \. if the dot is meant`,
			written.Value, withoutDot)
	}
}

// declaresOnlyUndotted reports whether the pack declares tools that match a pattern without its dot, and none with it.
func (l *Loader) declaresOnlyUndotted(dotted, undotted glob.Pattern) bool {
	found := false
	for declared := range l.chain.names.declared.patterns.All() {
		if declared.Overlaps(dotted) {
			return false
		}
		found = found || declared.Overlaps(undotted)
	}
	return found
}

// reviewPaths finds the arguments that a rule reads, and that its tools' schemas do not list.
func (l *Loader) reviewPaths(rule *Listed) {
	if len(rule.tools) == 0 {
		return
	}
	for _, path := range rule.paths {
		steps := parseField(path.Value).steps
		mayExist := slices.ContainsFunc(rule.tools, func(pattern packfile.At[string]) bool {
			return l.mayHaveArgument(Unescape(pattern.Value), steps)
		})
		if !mayExist {
			l.File.Warnf(path.Position, "the schema of %s has no argument %q; check its spelling", rule.tools[0].Value, path.Value)
		}
	}
}

// mayHaveArgument is false only if a schema of this very tool lists its arguments without these steps.
func (l *Loader) mayHaveArgument(pattern string, steps []string) bool {
	if !glob.New(pattern).IsExact() {
		return true
	}
	hasSchema := false
	for entry := range l.schemas.byTool.matching(pattern, nil) {
		hasSchema = true
		if entry.schema == nil || !entry.schema.Lacks(steps) {
			return true
		}
	}
	return !hasSchema
}
