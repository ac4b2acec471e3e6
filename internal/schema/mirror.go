package schema

import (
	"cmp"
	"net/textproto"
	"slices"
)

// A Mirror is an argument that MCP clients repeat in a header.
type Mirror struct {
	Header string   // canonical, such as "Mcp-Param-Region"
	Keys   []string // the path of properties to the argument
}

// MirroredHeaders lists the properties that have x-mcp-header, in order of
// header. The caller must not change the list.
func (s *Schema) MirroredHeaders() []Mirror { return s.mirrors }

func mirrorsOf(root *node) []Mirror {
	var found []Mirror
	var visit func(n *node, keys []string, above []*node)
	visit = func(n *node, keys []string, above []*node) {
		if slices.Contains(above, n) {
			return
		}
		if header := ownKeywordsOf(n).header; header != "" && len(keys) > 0 {
			found = append(found, Mirror{textproto.CanonicalMIMEHeaderKey("Mcp-Param-" + header), slices.Clone(keys)})
		}
		above = append(above, n)
		for _, same := range appendPresent(slices.Clone(n.AllOf), n.Ref) {
			visit(same, keys, above)
		}
		for key, property := range n.Properties {
			visit(property, append(keys, key), above)
		}
	}
	visit(root, nil, nil)
	order := func(a, b Mirror) int { return cmp.Or(cmp.Compare(a.Header, b.Header), slices.Compare(a.Keys, b.Keys)) }
	slices.SortFunc(found, order)
	return slices.CompactFunc(found, func(a, b Mirror) bool { return order(a, b) == 0 })
}
