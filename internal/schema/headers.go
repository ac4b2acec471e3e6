package schema

import (
	"cmp"
	"fmt"
	"maps"
	"net/textproto"
	"slices"
)

// maxHeaderPaths bounds the paths to headers, which double with each definition that is used twice.
const maxHeaderPaths = 1000

// A HeaderParam is an argument that MCP clients repeat in a header.
type HeaderParam struct {
	Header string   // canonical, such as "Mcp-Param-Region"
	Keys   []string // the path of properties to the argument
}

// HeaderParams lists the properties that have x-mcp-header, in order of
// header. The caller must not change the list.
func (s *Schema) HeaderParams() []HeaderParam { return s.headerParams }

func findHeaderParams(root *node) ([]HeaderParam, []Violation) {
	search := headerSearch{above: map[*node]bool{}}
	search.visit(root, nil)
	if search.paths > maxHeaderPaths {
		message := fmt.Sprintf("over %d paths lead to an x-mcp-header; mark fewer properties", maxHeaderPaths)
		return nil, []Violation{{Message: message}}
	}
	compare := func(a, b HeaderParam) int {
		return cmp.Or(cmp.Compare(a.Header, b.Header), slices.Compare(a.Keys, b.Keys))
	}
	slices.SortFunc(search.found, compare)
	return slices.CompactFunc(search.found, func(a, b HeaderParam) bool { return compare(a, b) == 0 }), nil
}

// A headerSearch follows properties, $ref and allOf to each x-mcp-header.
type headerSearch struct {
	found []HeaderParam
	paths int
	above map[*node]bool // the nodes on the way to the current one
}

func (s *headerSearch) visit(n *node, keys []string) {
	if s.paths > maxHeaderPaths || !leadsToHeader(n, maps.Clone(s.above)) {
		return
	}
	if n.header != "" {
		s.paths++
		if len(keys) > 0 {
			header := textproto.CanonicalMIMEHeaderKey("Mcp-Param-" + n.header)
			s.found = append(s.found, HeaderParam{header, slices.Clone(keys)})
		}
	}
	s.above[n] = true
	for _, same := range n.allOf {
		s.visit(same, keys)
	}
	for key, property := range n.properties {
		s.visit(property, append(keys, key))
	}
	delete(s.above, n)
}

// leadsToHeader does not go through the nodes in seen, and adds to them.
func leadsToHeader(n *node, seen map[*node]bool) bool {
	if seen[n] {
		return false
	}
	seen[n] = true
	if n.header != "" {
		return true
	}
	for _, below := range slices.AppendSeq(slices.Clone(n.allOf), maps.Values(n.properties)) {
		if leadsToHeader(below, seen) {
			return true
		}
	}
	return false
}
