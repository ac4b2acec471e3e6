package schema

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// A node is a compiled schema or subschema. The functions below append the
// subschemas that a node applies, so that a value can be walked beside them.
type node = jsonschema.Schema

func appendPresent(to []*node, nodes ...*node) []*node {
	for _, n := range nodes {
		if n != nil {
			to = append(to, n)
		}
	}
	return to
}

// appendInPlace adds those for the value itself, apart from if, then and else.
func appendInPlace(to []*node, n *node, members object) []*node {
	to = appendPresent(to, n.Ref, n.RecursiveRef, n.DynamicRef, n.Not)
	to = append(append(append(to, n.AllOf...), n.AnyOf...), n.OneOf...)
	for key, dependency := range n.Dependencies {
		dependent, _ := dependency.(*node)
		if _, present := members[key]; present {
			to = appendPresent(to, dependent)
		}
	}
	for key, dependent := range n.DependentSchemas {
		if _, present := members[key]; present {
			to = append(to, dependent)
		}
	}
	return to
}

func appendForKey(to []*node, n *node, key string) []*node {
	before := len(to)
	to = appendPresent(to, n.Properties[key])
	for pattern, matched := range n.PatternProperties {
		if pattern.MatchString(key) {
			to = append(to, matched)
		}
	}
	if len(to) > before {
		return to
	}
	additional, _ := n.AdditionalProperties.(*node)
	return appendPresent(to, additional, n.UnevaluatedProperties)
}

func appendForIndex(to []*node, n *node, index int) []*node {
	to = appendPresent(to, n.Contains)
	tuple, isTuple := n.Items.([]*node)
	if !isTuple {
		tuple = n.PrefixItems
	}
	if index < len(tuple) {
		return append(to, tuple[index])
	}
	every, _ := n.Items.(*node)
	additional, _ := n.AdditionalItems.(*node)
	return appendPresent(to, every, additional, n.Items2020, n.UnevaluatedItems)
}

// A place is every node that may apply to one value, each once.
type place []*node

func placeOf(pending []*node, members object) place {
	var p place
	for len(pending) > 0 {
		n := pending[0]
		pending = pending[1:]
		if !slices.Contains(p, n) {
			p = append(p, n)
			pending = appendPresent(appendInPlace(pending, n, members), n.If, n.Then, n.Else)
		}
	}
	return p
}

func (p place) declares(name string) bool {
	return slices.ContainsFunc(p, func(n *node) bool {
		return n.Properties[name] != nil || slices.Contains(n.Required, name)
	})
}
