package schema

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"toolgate.example/toolgate/internal/strictjson"
)

// A graph turns the library's compiled schemas into nodes. It is needed only at load.
type graph struct {
	root        *node
	rootSchema  *jsonschema.Schema
	nodes       map[*jsonschema.Schema]*node
	resources   map[string]*resource // by location
	dynamicRefs []*dynamicRef
	links       int // how often a node was asked for
}

func buildGraph(root *jsonschema.Schema, dynamicAnchors []*jsonschema.Schema) *graph {
	g := &graph{rootSchema: root, nodes: map[*jsonschema.Schema]*node{}, resources: map[string]*resource{}}
	g.root = g.node(root)
	for _, anchor := range dynamicAnchors {
		g.node(anchor)
	}
	g.findCandidates()
	return g
}

// node returns the node of a schema, and builds it the first time. It returns nil for nil.
func (g *graph) node(compiled *jsonschema.Schema) *node {
	if compiled == nil {
		return nil
	}
	g.links++
	if n := g.nodes[compiled]; n != nil {
		return n
	}
	n := &node{never: compiled.Always != nil && !*compiled.Always}
	g.nodes[compiled] = n
	written := sourceOf(compiled)
	n.header, _ = written.keywords["x-mcp-header"].(string)
	n.setAssertions(compiled, written)
	g.setResource(n, compiled, written)

	linksBefore := g.links
	g.linkInPlace(n, compiled, written)
	g.linkMembers(n, compiled, written)
	g.linkItems(n, compiled, written)
	n.isLeaf = g.links == linksBefore
	return n
}

func (g *graph) nodeList(list []*jsonschema.Schema) []*node {
	var nodes []*node
	for _, compiled := range list {
		nodes = append(nodes, g.node(compiled))
	}
	return nodes
}

func (g *graph) booleanNode(passes bool) *node {
	return g.node(&jsonschema.Schema{
		Always:        &passes,
		MinProperties: unset, MaxProperties: unset,
		MinItems: unset, MaxItems: unset,
		MinLength: unset, MaxLength: unset,
	})
}

func (g *graph) linkInPlace(n *node, compiled *jsonschema.Schema, written *source) {
	n.allOf = appendPresent(g.nodeList(compiled.AllOf), g.node(compiled.Ref), g.node(written.below["$ref"]))
	n.anyOf = g.nodeList(compiled.AnyOf)
	n.oneOf = g.nodeList(compiled.OneOf)
	n.not = g.node(compiled.Not)
	n.condition = g.node(written.below["if"])
	if n.condition != nil {
		n.then = g.node(written.below["then"])
		n.otherwise = g.node(written.below["else"])
	}
	g.linkDynamicRefs(n, compiled, written)

	for _, key := range slices.Sorted(maps.Keys(compiled.Dependencies)) {
		if schema, isSchema := compiled.Dependencies[key].(*jsonschema.Schema); isSchema {
			n.dependents = append(n.dependents, dependent{key, g.node(schema)})
		}
	}
	dependents, _ := written.keywords["dependentSchemas"].(object)
	for _, key := range slices.Sorted(maps.Keys(dependents)) {
		n.dependents = append(n.dependents, dependent{key, g.node(written.below[dependentSchemaPath(key)])})
	}
}

func (g *graph) linkMembers(n *node, compiled *jsonschema.Schema, written *source) {
	n.properties = make(map[string]*node, len(compiled.Properties))
	for name, schema := range compiled.Properties {
		n.properties[name] = g.node(schema)
	}
	for keys, schema := range compiled.PatternProperties {
		n.patternProperties = append(n.patternProperties, patternProperty{keys, g.node(schema)})
	}
	slices.SortFunc(n.patternProperties, func(a, b patternProperty) int {
		return cmp.Compare(a.keys.String(), b.keys.String())
	})
	switch additional := compiled.AdditionalProperties.(type) {
	case bool:
		n.additionalProperties = g.booleanNode(additional)
	case *jsonschema.Schema:
		n.additionalProperties = g.node(additional)
	}
	n.propertyNames = g.node(cmp.Or(compiled.PropertyNames, written.below["propertyNames"]))
	n.unevaluatedProperties = g.node(written.below["unevaluatedProperties"])
}

// linkItems reads both ways to write a tuple: a list under items, followed by
// additionalItems, and prefixItems, followed by items.
func (g *graph) linkItems(n *node, compiled *jsonschema.Schema, written *source) {
	prefixItems, _ := written.keywords["prefixItems"].([]strictjson.Tree)
	for i := range prefixItems {
		n.prefixItems = append(n.prefixItems, g.node(written.below[prefixItemPath(i)]))
	}
	switch items := compiled.Items.(type) {
	case []*jsonschema.Schema:
		n.prefixItems = g.nodeList(items)
	case *jsonschema.Schema:
		n.otherItems = g.node(items)
	default:
		n.otherItems = g.node(compiled.Items2020)
	}
	if n.otherItems == nil && n.prefixItems != nil {
		n.otherItems = g.node(written.below["additionalItems"])
		if passes, isBool := written.keywords["additionalItems"].(bool); isBool {
			n.otherItems = g.booleanNode(passes)
		}
	}
	n.unevaluatedItems = g.node(written.below["unevaluatedItems"])

	n.contains = g.node(written.below["contains"])
	n.containsEvaluates = compiled.Draft != jsonschema.Draft2019
	n.minContains = written.count("minContains", 1)
	n.maxContains = written.count("maxContains", math.MaxInt)
}

// count returns a keyword's whole number, or else fallback.
func (s *source) count(keyword string, fallback int) int {
	number, isNumber := s.keywords[keyword].(json.Number)
	if !isNumber {
		return fallback
	}
	value, _ := number.Float64() // infinity if it is too large
	if value >= math.MaxInt {
		return math.MaxInt
	}
	return int(value)
}
