package rules

import (
	"net/url"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// A vocabulary is every name and pattern of tools that a pack writes.
type vocabulary struct {
	written glob.Table[struct{}]
	folded  glob.Table[glob.Pattern]
	paths   map[string]bool // the remote servers whose whole path is written, by serverPath
}

func (v *vocabulary) add(pattern string) {
	v.written.Add(pattern, struct{}{})
	v.folded.Add(strictjson.Fold(pattern), glob.New(pattern))

	compiled := glob.New(pattern)
	pathIsWhole := compiled.IsExact() || strings.ContainsAny(compiled.Prefix(), "?#")
	if pathIsWhole && strings.HasPrefix(pattern, tool.MCPPrefix) {
		if v.paths == nil {
			v.paths = map[string]bool{}
		}
		v.paths[serverPath(compiled.Prefix())] = true
	}
}

// SpellsOut reports whether the pack writes the whole path of an "mcp:" name,
// with no wildcard. The user and the query of the URL are not compared.
func (c *Chain) SpellsOut(name string) bool { return c.vocabulary.paths[serverPath(name)] }

// serverPath is the host and the path of an "mcp:" name. The path stays as it
// was sent, because a segment that ".." cancels may still be a secret.
func serverPath(name string) string {
	address, err := url.Parse(strings.TrimPrefix(name, tool.MCPPrefix))
	if err != nil || address.Host == "" {
		return name
	}
	return strings.ToLower(address.Hostname()) + strings.TrimSuffix(address.EscapedPath(), "/")
}

// Spelling returns the pack's own spelling of a name that came in a path, whose
// letter case a server may ignore. It reports false if there is no telling.
func (c *Chain) Spelling(name string) (string, bool) {
	for pattern := range c.vocabulary.written.Matching(name) {
		if pattern.IsExact() {
			return name, true
		}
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
