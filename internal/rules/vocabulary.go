package rules

import (
	"net/url"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// A vocabulary is every name and pattern of tools that a pack writes.
type vocabulary struct {
	written glob.Table[struct{}]
	folded  glob.Table[glob.Pattern] // the same, without letter case
	servers []string                 // those that start with "mcp:"
	paths   map[string]bool          // the servers whose whole path is written, by serverPath
	types   map[string][]string      // by "builtin:" name, the exact names that may be a type of that tool
}

func (v *vocabulary) add(pattern string) {
	compiled := glob.New(pattern)
	v.written.Add(pattern, struct{}{})
	v.folded.Add(strictjson.Fold(pattern), compiled)
	if compiled.IsExact() && tool.ReservedPrefix(pattern) == "" {
		v.addType(pattern)
	}
	if !strings.HasPrefix(pattern, tool.MCPPrefix) {
		return
	}
	v.servers = append(v.servers, pattern)
	if compiled.IsExact() || strings.ContainsAny(compiled.Prefix(), "?#") {
		if v.paths == nil {
			v.paths = map[string]bool{}
		}
		v.paths[serverPath(compiled.Prefix())] = true
	}
}

func (v *vocabulary) addType(name string) {
	if v.types == nil {
		v.types = map[string][]string{}
	}
	builtin := tool.BuiltinName(name)
	v.types[builtin] = append(v.types[builtin], name)
}

// TypesOf returns the names that the pack writes for a "builtin:" tool as its vendor does, such as bash_20250124.
func (c *Chain) TypesOf(builtin string) []string {
	if c.layers != nil {
		return slices.Concat(c.layers.Baseline.TypesOf(builtin), c.layers.Own.TypesOf(builtin))
	}
	return c.vocabulary.types[builtin]
}

// Names reports whether the pack writes exactly this name.
func (c *Chain) Names(name string) bool {
	if c.layers != nil {
		return c.layers.Baseline.Names(name) || c.layers.Own.Names(name)
	}
	for pattern := range c.vocabulary.written.Matching(name) {
		if pattern.IsExact() {
			return true
		}
	}
	return false
}

// Spelling returns the pack's own spelling of a name that came in a path, whose
// letter case a server may ignore. It reports false if there is no telling.
func (c *Chain) Spelling(name string) (string, bool) {
	if c.layers != nil {
		return c.layers.spelling(name)
	}
	if c.Names(name) {
		return name, true
	}
	for _, pattern := range c.vocabulary.folded.Matching(strictjson.Fold(name)) {
		if pattern.IsExact() {
			return pattern.Prefix(), true
		}
		if !pattern.Match(name) {
			return name, false
		}
	}
	return name, true
}

// SpellsOut reports whether the pack writes the whole path of an "mcp:" name,
// with no wildcard. The user and the query of the URL are not compared.
func (c *Chain) SpellsOut(name string) bool {
	if c.layers != nil {
		return c.layers.Baseline.SpellsOut(name) || c.layers.Own.SpellsOut(name)
	}
	return c.vocabulary.paths[serverPath(name)]
}

// serverPath is the host and the path of an "mcp:" name. The path stays as it
// was sent, because a segment that ".." cancels may still be a secret.
func serverPath(name string) string {
	address, err := url.Parse(strings.TrimPrefix(name, tool.MCPPrefix))
	if err != nil || address.Host == "" {
		return name
	}
	return strings.ToLower(address.Hostname()) + strings.TrimSuffix(address.EscapedPath(), "/")
}

// ellipsis stands for the parts of a server's URL that are never written down.
const ellipsis = "…"

// NeedsWholeURL reports whether the pack could tell servers apart by what was
// cut from a recorded name.
func (c *Chain) NeedsWholeURL(recorded string) bool {
	if c.layers != nil {
		return c.layers.Baseline.NeedsWholeURL(recorded) || c.layers.Own.NeedsWholeURL(recorded)
	}
	if !strings.HasPrefix(recorded, tool.MCPPrefix) || !strings.Contains(recorded, ellipsis) {
		return false
	}
	pathIsCut := strings.HasPrefix(pathOf(recorded), "/"+ellipsis)
	for _, pattern := range c.vocabulary.servers {
		if strings.ContainsAny(pattern, "?#@") {
			return true
		}
		if pathIsCut && dependsOnPath(pattern, recorded) {
			return true
		}
	}
	return false
}

// dependsOnPath reports whether a pattern covers only some paths of a recorded name's host.
func dependsOnPath(pattern, recorded string) bool {
	if !strings.Contains(pattern, "://") {
		return strings.Contains(pattern, "*") && strings.Trim(pattern[len(tool.MCPPrefix):], "*") != ""
	}
	hosts := glob.New(authorityOf(normalName(pattern)))
	if !hosts.Match(authorityOf(normalName(recorded))) {
		return false
	}
	return strings.Trim(pathOf(pattern), "/*") != ""
}

// pathOf is what follows the host in a name that holds a URL.
func pathOf(name string) string {
	_, rest, _ := strings.Cut(name, "://")
	return strings.TrimPrefix(rest, authorityOf(name))
}
