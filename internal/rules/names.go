package rules

import (
	"iter"
	"net/url"
	"path"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
)

// A permit is a list of tools that lets something through. There, "*" does not
// reach a vendor's tool, a remote server or a stored reference unless the
// prefix is written out, so that "*_search" cannot open the web by accident.
type permit struct{ names glob.Table[struct{}] }

func (l *Loader) permit(patterns []packfile.At[string]) (p permit) {
	for _, pattern := range patterns {
		p.names.Add(l.toolPattern(pattern), struct{}{})
		_, address, isURL := strings.Cut(pattern.Value, "://")
		if host, _, _ := strings.Cut(address, "/"); isURL && host != "*" && strings.Contains(host, "*") {
			l.File.Warnf(pattern.Position, "a * in a host also matches \"/\" and \"@\", so this permits any host; list the hosts")
		}
	}
	return p
}

func (p *permit) covers(name string) bool {
	for pattern := range p.names.Matching(name) {
		if pattern.IsExact() || strings.HasPrefix(pattern.Prefix(), tool.ReservedPrefix(name)) {
			return true
		}
	}
	return false
}

// plainName gives the spellings of a vendor's tool or a remote server's URL
// one form, so that a capital, a default port or a query does not dodge a denial.
func plainName(name string) string {
	if !strings.HasPrefix(name, tool.MCPPrefix) {
		return tool.Canonical(name)
	}
	address, err := url.Parse(strings.TrimSpace(name[len(tool.MCPPrefix):]))
	if err != nil || address.Host == "" {
		return name
	}
	host := strings.TrimSuffix(address.Host, map[string]string{"https": ":443", "http": ":80"}[address.Scheme])
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if address.Path == "" && strings.HasSuffix(host, "*") {
		return tool.MCPPrefix + address.Scheme + "://" + host
	}
	return tool.MCPPrefix + address.Scheme + "://" + host + path.Clean("/"+address.Path)
}

// toolPattern checks a tool's name for the marks of a slip in YAML, since a
// rule for a name that no tool has guards nothing.
func (l *Loader) toolPattern(pattern packfile.At[string]) string {
	name := pattern.Value
	l.vocabulary.add(name)
	switch {
	case !pattern.IsSet():
	case name == "":
		l.File.Errorf(pattern.Position, "a tool's name cannot be empty")
	case tool.LooksMistyped(name):
		l.File.Errorf(pattern.Position, "the name %+q has curly quotes, outer spaces or an invisible character; retype it", name)
	case tool.Canonical(name) != name:
		l.File.Warnf(pattern.Position, "this tool is read as %q, whatever its version; write that", tool.Canonical(name))
	case strings.Contains(name, " - ") || strings.Contains(name, ", ") || strings.HasSuffix(name, ","):
		l.File.Warnf(pattern.Position, "%q is read as one name; check the indentation and the commas", name)
	}
	return name
}

// calledPattern is toolPattern for a rule that looks at calls.
func (l *Loader) calledPattern(pattern packfile.At[string]) string {
	if tool.VendorRuns(pattern.Value) && !strings.HasSuffix(pattern.Value, "*") {
		l.File.Warnf(pattern.Position, "the vendor runs %s itself, so toolgate never sees its arguments", pattern.Value)
	}
	return l.guardedPattern(pattern)
}

// guardedPattern is toolPattern for a rule that applies only to a declared tool.
func (l *Loader) guardedPattern(pattern packfile.At[string]) string {
	l.guarded = append(l.guarded, pattern)
	return l.toolPattern(pattern)
}

// distinct yields an entry once, even if several of its patterns match.
func distinct[T comparable](table *glob.Table[T], name string) iter.Seq[T] {
	return func(yield func(T) bool) {
		seen := make([]T, 0, 8)
		for _, entry := range table.Matching(name) {
			if !slices.Contains(seen, entry) && !yield(entry) {
				return
			}
			seen = append(seen, entry)
		}
	}
}
