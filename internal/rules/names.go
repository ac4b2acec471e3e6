package rules

import (
	"iter"
	"net/url"
	"path"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/tool"
)

// A permit is a list of tools that lets something through. It goes by a tool's
// one name. There, "*" does not reach a vendor's tool, a remote server or a
// stored reference unless the prefix is written out, so that "*_search" cannot
// open the web by accident.
type permit struct{ patterns glob.Table[struct{}] }

func (p *permit) add(pattern string) { p.patterns.Add(pattern, struct{}{}) }

func (p *permit) covers(name string) bool {
	for pattern := range p.patterns.Matching(name) {
		if pattern.IsExact() {
			return true
		}
		if strings.HasPrefix(pattern.Prefix(), tool.ReservedPrefix(name)) && hostMatches(pattern, name) {
			return true
		}
	}
	return false
}

// hostMatches keeps a "*" in the host of a URL from reaching past the host, as
// it would in https://evil.test/.example.org/mcp. Other patterns pass.
func hostMatches(pattern glob.Pattern, name string) bool {
	if !strings.HasPrefix(name, tool.MCPPrefix) {
		return true
	}
	written := authorityOf(strings.Join(pattern, "*"))
	if !strings.Contains(written, "*") {
		return true
	}
	sent := authorityOf(name)
	hidesHost := strings.Contains(sent, "@") && !strings.Contains(written, "@")
	return written == "*" || (!hidesHost && glob.New(written).Match(sent))
}

// authorityOf is the user, host and port in a name, or "" if it holds no URL.
func authorityOf(name string) string {
	_, rest, _ := strings.Cut(name, "://")
	if end := strings.IndexAny(rest, `/\?#`); end >= 0 {
		return rest[:end]
	}
	return rest
}

// A toolTable is a list of tools that restricts, with an entry for each. It
// matches every name that a tool goes by, so that none is a way round it.
type toolTable[T comparable] struct {
	patterns glob.Table[T]
	size     int
}

func (t *toolTable[T]) add(pattern string, entry T) {
	t.patterns.Add(normalName(pattern), entry)
	t.size++
}

// matching yields each entry that applies to a tool, once.
func (t *toolTable[T]) matching(name string, otherNames []string) iter.Seq[T] {
	return func(yield func(T) bool) {
		if t.size == 0 {
			return
		}
		seen := map[T]bool{}
		for spelling := range spellings(name, otherNames) {
			for _, entry := range t.patterns.Matching(spelling) {
				if seen[entry] {
					continue
				}
				seen[entry] = true
				if !yield(entry) {
					return
				}
			}
		}
	}
}

// forCall yields each entry that applies to a call, once.
func (t *toolTable[T]) forCall(call *tool.Call) iter.Seq[T] {
	return t.matching(call.Name, call.OtherNames)
}

// has reports whether any entry applies to a tool.
func (t *toolTable[T]) has(name string, otherNames []string) bool {
	if t.size == 0 {
		return false
	}
	for spelling := range spellings(name, otherNames) {
		if t.patterns.Has(spelling) {
			return true
		}
	}
	return false
}

// spellings yields the names by which a list that restricts knows a tool. The
// other names of a vendor's tool count with its prefix too, for patterns such
// as builtin:web_search_2025*.
func spellings(name string, otherNames []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !yield(normalName(name)) {
			return
		}
		isBuiltin := strings.HasPrefix(name, tool.BuiltinPrefix)
		for _, other := range otherNames {
			if !yield(normalName(other)) {
				return
			}
			if isBuiltin && !yield(tool.BuiltinPrefix+other) {
				return
			}
		}
	}
}

var defaultPorts = map[string]string{"https": ":443", "http": ":80"}

// normalName gives the spellings of a vendor's tool or a remote server's URL
// one form, so that a capital, a default port or a query does not dodge a rule.
func normalName(name string) string {
	written, isServer := strings.CutPrefix(name, tool.MCPPrefix)
	if !isServer {
		return tool.Canonical(name)
	}
	address, err := url.Parse(strings.TrimSpace(written))
	if err != nil || address.Host == "" {
		return name
	}
	host := strings.TrimSuffix(address.Host, defaultPorts[address.Scheme])
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	origin := tool.MCPPrefix + address.Scheme + "://" + host
	if address.Path == "" && strings.HasSuffix(host, "*") {
		return origin
	}
	return origin + path.Clean("/"+address.Path)
}
