package schema

import (
	"slices"

	"toolgate.example/toolgate/internal/strictjson"
)

// An evaluator is a subschema that applies to an object or an array. The
// members and items that no evaluator covers are the unevaluated ones.
type evaluator struct {
	node  *node
	route route
}

// evaluatedBy returns n, then the subschemas that apply to the same value
// through it. It returns nil if n's keyword for the unevaluated is absent.
func (v *validation) evaluatedBy(n, unevaluated *node, value strictjson.Tree, r route) []evaluator {
	if unevaluated == nil {
		return nil
	}
	found := []evaluator{{n, r}}
	for i := 0; i < len(found) && v.refusal == ""; i++ {
		outer := found[i]
		for _, inner := range v.appliedInPlace(outer.node, value, outer.route) {
			next := evaluator{inner, v.through(outer.route, inner)}
			isKnown := slices.ContainsFunc(found, func(e evaluator) bool {
				return e.node == inner && e.route.scope == next.route.scope
			})
			v.spend(1 + len(found)/stepsWorthSaving)
			if !isKnown {
				found = append(found, next)
			}
		}
	}
	return found
}

// appliedInPlace returns the subschemas that the value must fit, and the optional ones that it does fit.
func (v *validation) appliedInPlace(n *node, value strictjson.Tree, r route) []*node {
	applied := v.requiredInPlace(n, value, r)
	for _, optional := range appendPresent(slices.Concat(n.anyOf, n.oneOf), n.condition) {
		if v.passes(optional, value, r) {
			applied = append(applied, optional)
		}
	}
	return applied
}

// appendForMember appends the subschemas that a member must fit.
func (v *validation) appendForMember(to []*node, n *node, key string, evaluators []evaluator) []*node {
	v.spend(n.keySteps(key))
	before := len(to)
	to = n.appendForKey(to, key)
	if len(to) > before || evaluators == nil {
		return to
	}
	v.spend(len(evaluators) / itemsPerStep)
	for _, e := range evaluators[1:] {
		v.spend(e.node.keySteps(key))
		if e.node.unevaluatedProperties != nil || len(e.node.appendForKey(to, key)) > before {
			return to
		}
	}
	return append(to, n.unevaluatedProperties)
}

func (n *node) keySteps(key string) int {
	return len(key) * (1 + len(n.patternProperties)) / keyBytesPerStep
}

// forItem returns the subschema that an item must fit, or nil.
func (v *validation) forItem(n *node, index int, item strictjson.Tree, evaluators []evaluator) *node {
	below := n.forIndex(index)
	if below != nil || evaluators == nil {
		return below
	}
	v.spend(len(evaluators) / itemsPerStep)
	for _, e := range evaluators {
		takesTheRest := e.node != n && e.node.unevaluatedItems != nil
		if takesTheRest || e.node.forIndex(index) != nil {
			return nil
		}
		if e.node.contains != nil && e.node.containsEvaluates && v.passes(e.node.contains, item, e.route.down()) {
			return nil
		}
	}
	return n.unevaluatedItems
}
