package schema

import (
	"cmp"
	"fmt"
	"maps"
	"net/textproto"
	"slices"
)

// maxMirrors bounds the paths to headers, which double with each definition that is used twice.
const maxMirrors = 1000

// A Mirror is an argument that MCP clients repeat in a header.
type Mirror struct {
	Header string   // canonical, such as "Mcp-Param-Region"
	Keys   []string // the path of properties to the argument
}

// MirroredHeaders lists the properties that have x-mcp-header, in order of
// header. The caller must not change the list.
func (s *Schema) MirroredHeaders() []Mirror { return s.mirrors }

func mirrorsOf(root *node) ([]Mirror, []Violation) {
	var found []Mirror
	paths := 0
	above := map[*node]bool{}
	var visit func(n *node, keys []string)
	visit = func(n *node, keys []string) {
		if paths > maxMirrors || !leadsToHeader(n, maps.Clone(above)) {
			return
		}
		if header := ownKeywordsOf(n).header; header != "" {
			paths++
			if len(keys) > 0 {
				found = append(found, Mirror{textproto.CanonicalMIMEHeaderKey("Mcp-Param-" + header), slices.Clone(keys)})
			}
		}
		above[n] = true
		for _, same := range sameValue(n) {
			visit(same, keys)
		}
		for key, property := range n.Properties {
			visit(property, append(keys, key))
		}
		delete(above, n)
	}
	visit(root, nil)
	if paths > maxMirrors {
		return nil, []Violation{{Message: fmt.Sprintf("over %d paths lead to an x-mcp-header; mark fewer properties", maxMirrors)}}
	}
	order := func(a, b Mirror) int { return cmp.Or(cmp.Compare(a.Header, b.Header), slices.Compare(a.Keys, b.Keys)) }
	slices.SortFunc(found, order)
	return slices.CompactFunc(found, func(a, b Mirror) bool { return order(a, b) == 0 }), nil
}

func sameValue(n *node) []*node { return appendPresent(slices.Clone(n.AllOf), n.Ref) }

// leadsToHeader does not go through the nodes in seen, and adds to them.
func leadsToHeader(n *node, seen map[*node]bool) bool {
	if seen[n] {
		return false
	}
	seen[n] = true
	return ownKeywordsOf(n).header != "" || slices.ContainsFunc(slices.AppendSeq(sameValue(n), maps.Values(n.Properties)),
		func(below *node) bool { return leadsToHeader(below, seen) })
}
