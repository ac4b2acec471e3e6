package rules

import (
	"strings"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
)

// toolPattern checks a name or pattern of tools, and returns it as a glob. One
// that no tool can match is an error, since its rule would guard nothing.
func (l *Loader) toolPattern(written packfile.At[string]) string {
	pattern := Unescape(written.Value)
	l.chain.vocabulary.add(pattern)
	if !written.IsSet() {
		return pattern
	}
	if pattern == "" {
		l.File.Errorf(written.Position, "a tool's name cannot be empty")
	} else if tool.LooksMistyped(pattern) {
		l.File.Errorf(written.Position, "the name %+q has curly quotes, outer spaces or an invisible character; retype it", written.Value)
	} else if err := checkSyntax(written.Value); err != nil {
		l.File.Errorf(written.Position, "%v", err)
	}
	return pattern
}

const anyVersion = "this tool is read as %q, whatever its version; write that"

// permit compiles a list that lets tools through.
func (l *Loader) permit(list []packfile.At[string]) permit {
	var p permit
	for _, written := range list {
		pattern := l.toolPattern(written)
		p.add(pattern)
		if canonical := tool.Canonical(pattern); canonical != pattern {
			l.File.Errorf(written.Position, anyVersion, canonical)
		}
		host := authorityOf(pattern)
		if host != "*" && strings.HasSuffix(host, "*") && !strings.HasSuffix(host, ":*") {
			l.File.Warnf(written.Position, "a * at the end of a host permits anyone's domain that starts alike; end the host with /")
		}
	}
	return p
}

// restrictingPattern is toolPattern for a list that restricts.
func (l *Loader) restrictingPattern(written packfile.At[string]) string {
	pattern := l.toolPattern(written)
	if canonical := tool.Canonical(pattern); canonical != pattern {
		l.File.Warnf(written.Position, anyVersion, canonical)
	}
	return pattern
}

// guardedPattern is restrictingPattern for a rule that only declared tools get to.
func (l *Loader) guardedPattern(written packfile.At[string]) string {
	l.guarded = append(l.guarded, written)
	return l.restrictingPattern(written)
}

// calledPattern is guardedPattern for a rule that looks at calls.
func (l *Loader) calledPattern(written packfile.At[string]) string {
	name := written.Value
	mayCoverClientTools := strings.HasPrefix(name, tool.BuiltinPrefix) && strings.Contains(name, "*")
	vendorRuns := tool.VendorRuns(tool.Canonical(name)) || tool.IsHostedType(name)
	if vendorRuns && !mayCoverClientTools {
		l.File.Errorf(written.Position, "the vendor runs %s itself, so toolgate never sees its arguments; deny the tool, or remove this rule", name)
	}
	return l.guardedPattern(written)
}
