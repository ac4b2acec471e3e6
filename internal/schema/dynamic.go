package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// recursiveAnchor stands for "$recursiveAnchor": true, which is a dynamic anchor without a name.
const recursiveAnchor = "#"

// A resource is a file, or a subschema with an id of its own.
type resource struct {
	anchors map[string]*node // its dynamic anchors, by name
}

// A dynamicRef is a $dynamicRef or a $recursiveRef. It leads to the anchor of
// that name in the outermost resource that validation has entered.
type dynamicRef struct {
	anchor     string
	fallback   *node
	candidates []*node // wherever it could lead
}

// A scope lists the resources with dynamic anchors that validation has
// entered, innermost first. It is nil for all but a few schemas.
type scope struct {
	resource *resource
	outer    *scope
}

func (s *scope) resolve(ref *dynamicRef) *node {
	target := ref.fallback
	for ; s != nil; s = s.outer {
		if anchor := s.resource.anchors[ref.anchor]; anchor != nil {
			target = anchor
		}
	}
	return target
}

// enter returns the scope inside n. Equal scopes are one pointer, so that they can be part of a key.
func (v *validation) enter(outer *scope, n *node) *scope {
	if len(n.resource.anchors) == 0 {
		return outer
	}
	for s := outer; s != nil; s = s.outer {
		if s.resource == n.resource {
			return outer
		}
	}
	inner := scope{n.resource, outer}
	if v.scopes == nil {
		v.scopes = map[scope]*scope{}
	}
	if v.scopes[inner] == nil {
		v.scopes[inner] = new(inner)
	}
	return v.scopes[inner]
}

func (g *graph) setResource(n *node, compiled *jsonschema.Schema, written *source) {
	location := fileOf(compiled) + "#"
	if written.resource != nil {
		location = written.resource.Location
	}
	if g.resources[location] == nil {
		g.resources[location] = &resource{anchors: map[string]*node{}}
	}
	n.resource = g.resources[location]
	if compiled.DynamicAnchor != "" {
		n.resource.anchors[compiled.DynamicAnchor] = n
	}
	if compiled.RecursiveAnchor && compiled.Location == location {
		n.resource.anchors[recursiveAnchor] = n
	}
}

func fileOf(compiled *jsonschema.Schema) string {
	file, _, _ := strings.Cut(compiled.Location, "#")
	return file
}

// linkDynamicRefs treats a reference whose target has no matching anchor as a plain $ref.
func (g *graph) linkDynamicRefs(n *node, compiled *jsonschema.Schema, written *source) {
	link := func(target *jsonschema.Schema, anchor string, isDynamic bool) {
		if !isDynamic {
			n.allOf = append(n.allOf, g.node(target))
			return
		}
		ref := &dynamicRef{anchor: anchor, fallback: g.node(target)}
		n.dynamicRefs = append(n.dynamicRefs, ref)
		g.dynamicRefs = append(g.dynamicRefs, ref)
	}
	if target := compiled.RecursiveRef; target != nil {
		link(target, recursiveAnchor, target.RecursiveAnchor)
	}
	if target := compiled.DynamicRef; target != nil {
		address, isWritten := written.keywords["$dynamicRef"].(string)
		namesAnchor := !isWritten || strings.HasSuffix(address, "#"+target.DynamicAnchor)
		link(target, target.DynamicAnchor, target.DynamicAnchor != "" && namesAnchor)
	}
}

func (g *graph) findCandidates() {
	locations := slices.Sorted(maps.Keys(g.resources))
	for _, ref := range g.dynamicRefs {
		ref.candidates = []*node{ref.fallback}
		for _, location := range locations {
			ref.candidates = appendPresent(ref.candidates, g.resources[location].anchors[ref.anchor])
		}
	}
}
