package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// dynamicAnchors holds the nodes that have $dynamicAnchor, by the root of their resource.
type dynamicAnchors map[*node][]*node

func (d dynamicAnchors) add(ctx jsonschema.CompilerContext, name string) {
	// Before 2020-12 the keyword means nothing, and the name does not resolve.
	if anchor, err := ctx.CompileRef("#"+name, "$dynamicAnchor", false); err == nil {
		if resource, err := ctx.CompileRef("#", "$dynamicAnchor", false); err == nil {
			d[resource] = append(d[resource], anchor)
		}
	}
}

// dropUnreachable disarms the anchors of resources that validation can never
// enter. The library lets a $dynamicRef land on any anchor in the document.
func (d dynamicAnchors) dropUnreachable(root *node) {
	seen := map[*node]bool{}
	entered := map[*node]bool{}
	for pending := []*node{root}; len(d) > 0 && len(pending) > 0; pending = pending[1:] {
		if n := pending[0]; !seen[n] {
			resource := d.resourceOf(n)
			seen[n] = true
			entered[resource] = true
			pending = append(appendEvery(pending, n), d[resource]...)
		}
	}
	for resource, anchors := range d {
		for _, anchor := range anchors {
			if !entered[resource] {
				anchor.DynamicAnchor = ""
			}
		}
	}
}

func (d dynamicAnchors) resourceOf(n *node) (innermost *node) {
	for resource := range d {
		if strings.HasPrefix(n.Location+"/", resource.Location+"/") && (innermost == nil || len(resource.Location) > len(innermost.Location)) {
			innermost = resource
		}
	}
	return innermost
}

// appendEvery adds the subschemas that n could apply to any value.
func appendEvery(to []*node, n *node) []*node {
	to = appendPresent(appendInPlace(to, n, nil), n.If, n.Then, n.Else, n.PropertyNames,
		n.UnevaluatedProperties, n.Items2020, n.Contains, n.UnevaluatedItems)
	to = slices.AppendSeq(append(to, n.PrefixItems...), maps.Values(n.Properties))
	to = slices.AppendSeq(slices.AppendSeq(to, maps.Values(n.PatternProperties)), maps.Values(n.DependentSchemas))
	for _, field := range slices.AppendSeq([]any{n.AdditionalProperties, n.Items, n.AdditionalItems}, maps.Values(n.Dependencies)) {
		one, _ := field.(*node)
		several, _ := field.([]*node)
		to = append(appendPresent(to, one), several...)
	}
	return to
}
