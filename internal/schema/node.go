package schema

import (
	"regexp"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// A node is a schema or a subschema, in one form for all drafts.
type node struct {
	never    bool // the schema false
	isLeaf   bool // it has no subschemas
	header   string
	resource *resource

	// The keywords that look at the value alone.
	assertions     *jsonschema.Schema // those that the library checks
	needsLibrary   bool               // some are unknown to [node.quickCheck]
	format         formatCheck
	pattern        *pattern
	enum, constant *choices
	uniqueItems    bool

	// The subschemas for the same value.
	allOf, anyOf, oneOf []*node // allOf includes the target of $ref
	not                 *node
	condition           *node // "if"
	then, otherwise     *node
	dependents          []dependent
	dynamicRefs         []*dynamicRef

	// The subschemas for an object's members.
	properties            map[string]*node
	patternProperties     []patternProperty
	additionalProperties  *node
	unevaluatedProperties *node
	propertyNames         *node

	// The subschemas for an array's items.
	prefixItems              []*node
	otherItems               *node // for those after prefixItems
	unevaluatedItems         *node
	contains                 *node
	containsEvaluates        bool // an item that fits contains is not left to unevaluatedItems
	minContains, maxContains int
}

// A dependent applies to an object that has the key.
type dependent struct {
	key    string
	schema *node
}

type patternProperty struct {
	keys   *regexp.Regexp
	schema *node
}

func appendPresent(to []*node, nodes ...*node) []*node {
	for _, n := range nodes {
		if n != nil {
			to = append(to, n)
		}
	}
	return to
}

// appendForKey appends the subschemas for a member, apart from unevaluatedProperties.
func (n *node) appendForKey(to []*node, key string) []*node {
	before := len(to)
	to = appendPresent(to, n.properties[key])
	for _, property := range n.patternProperties {
		if property.keys.MatchString(key) {
			to = append(to, property.schema)
		}
	}
	if len(to) > before {
		return to
	}
	return appendPresent(to, n.additionalProperties)
}

// forIndex returns the subschema for an item, or nil. It leaves out contains and unevaluatedItems.
func (n *node) forIndex(index int) *node {
	if index < len(n.prefixItems) {
		return n.prefixItems[index]
	}
	return n.otherItems
}

// appendInPlace appends every subschema that n might apply to the value itself.
func (n *node) appendInPlace(to []*node, members object) []*node {
	to = append(to, n.allOf...)
	to = append(to, n.anyOf...)
	to = append(to, n.oneOf...)
	to = appendPresent(to, n.not, n.condition, n.then, n.otherwise)
	for _, ref := range n.dynamicRefs {
		to = append(to, ref.candidates...)
	}
	for _, d := range n.dependents {
		if _, present := members[d.key]; present {
			to = append(to, d.schema)
		}
	}
	return to
}

// A nodeSet is every node that might apply to one value, each once.
type nodeSet []*node

// expand returns the nodes, and all that they might apply to the same value.
func expand(pending []*node, members object) nodeSet {
	var set nodeSet
	for len(pending) > 0 {
		n := pending[0]
		pending = pending[1:]
		if !slices.Contains(set, n) {
			set = append(set, n)
			pending = n.appendInPlace(pending, members)
		}
	}
	return set
}

// forKey returns the subschemas that might apply to a member.
func (set nodeSet) forKey(key string) []*node {
	var below []*node
	for _, n := range set {
		before := len(below)
		below = n.appendForKey(below, key)
		if len(below) == before {
			below = appendPresent(below, n.unevaluatedProperties)
		}
	}
	return below
}

// forIndex returns the subschemas that might apply to an item.
func (set nodeSet) forIndex(index int) []*node {
	var below []*node
	for _, n := range set {
		item := n.forIndex(index)
		if item == nil {
			item = n.unevaluatedItems
		}
		below = appendPresent(below, n.contains, item)
	}
	return below
}

func (set nodeSet) declares(name string) bool {
	return slices.ContainsFunc(set, func(n *node) bool {
		return n.properties[name] != nil || slices.Contains(n.assertions.Required, name)
	})
}
