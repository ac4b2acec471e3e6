package schema

import (
	"context"
	"reflect"
	"slices"
	"time"

	"toolgate.example/toolgate/internal/strictjson"
)

// stepsWorthSaving is the least work whose verdict is saved. So any verdict
// can be had again in fewer steps, and a small call allocates nothing.
const stepsWorthSaving = 64

// Validate returns what is wrong with a value, in a stable order. The
// sentences never quote the value, since they are logged. If ctx ends first,
// the value is refused.
func (s *Schema) Validate(ctx context.Context, value strictjson.Tree) []Violation {
	v := validation{ctx: ctx, maxHops: s.nodeCount}
	if v.passes(s.root, value, route{}) && v.refusal == "" {
		return nil
	}
	return violations(v, s.root, value)
}

// A validation is the state of one call of [Schema.Validate].
type validation struct {
	ctx context.Context
	// Once refusal is set, verdicts mean nothing, and the walk only unwinds.
	refusal          string
	steps            int
	unsavedSteps     int // those that no saved verdict covers
	backtrackingTime time.Duration
	maxHops          int

	// Several branches can lead to one subschema for one value. Saving its
	// verdict keeps the work from multiplying at each level.
	verdicts     map[application]bool
	explanations map[explanationKey][]finding
	scopes       map[scope]*scope
}

// A route is how the walk came to a subschema.
type route struct {
	scope *scope
	hops  int // subschemas that were applied to the same value on the way
}

// down is the route to a member or an item.
func (r route) down() route { return route{scope: r.scope} }

// through is the route from n to its subschemas for the same value.
func (v *validation) through(r route, n *node) route {
	if r.hops > v.maxHops {
		v.refuse(endless)
	}
	return route{scope: v.enter(r.scope, n), hops: r.hops + 1}
}

// An application is one subschema applied to one value.
type application struct {
	node  *node
	scope *scope
	value any // comparable: a scalar, or the address of an object or an array
}

func applicationOf(n *node, value strictjson.Tree, r route) application {
	switch value.(type) {
	case object, []strictjson.Tree:
		return application{n, r.scope, reflect.ValueOf(value).UnsafePointer()}
	default:
		return application{n, r.scope, value}
	}
}

// passes reports whether a value fits n.
func (v *validation) passes(n *node, value strictjson.Tree, r route) bool {
	if n.isLeaf {
		return v.passesAssertions(n, value)
	}
	if v.verdicts != nil {
		if verdict, saved := v.verdicts[applicationOf(n, value, r)]; saved {
			v.spend(1)
			return verdict
		}
	}
	unsavedBefore := v.unsavedSteps
	verdict := v.evaluate(n, value, v.through(r, n))
	if v.unsavedSteps-unsavedBefore >= stepsWorthSaving {
		if v.verdicts == nil {
			v.verdicts = map[application]bool{}
		}
		v.verdicts[applicationOf(n, value, r)] = verdict
		v.unsavedSteps = unsavedBefore + 1
	}
	return verdict
}

func (v *validation) evaluate(n *node, value strictjson.Tree, r route) bool {
	if !v.passesAssertions(n, value) || !v.passesInPlace(n, value, r) {
		return false
	}
	switch container := value.(type) {
	case object:
		return v.membersPass(n, container, r)
	case []strictjson.Tree:
		return v.itemsPass(n, container, value, r)
	default:
		return true
	}
}

// passesInPlace applies the subschemas for the value itself.
func (v *validation) passesInPlace(n *node, value strictjson.Tree, r route) bool {
	for _, required := range v.requiredInPlace(n, value, r) {
		if !v.passes(required, value, r) {
			return false
		}
	}
	if n.not != nil && v.passes(n.not, value, r) {
		return false
	}
	if n.anyOf != nil && v.nextFit(n.anyOf, 0, value, r) < 0 {
		return false
	}
	if n.oneOf != nil {
		first := v.nextFit(n.oneOf, 0, value, r)
		return first >= 0 && v.nextFit(n.oneOf, first+1, value, r) < 0
	}
	return true
}

// requiredInPlace returns the subschemas that the value itself must fit, every one.
func (v *validation) requiredInPlace(n *node, value strictjson.Tree, r route) []*node {
	required := slices.Clip(n.allOf) // so that appending makes a copy
	for _, ref := range n.dynamicRefs {
		required = append(required, r.scope.resolve(ref))
	}
	members, _ := value.(object)
	for _, d := range n.dependents {
		if _, present := members[d.key]; present {
			required = append(required, d.schema)
		}
	}
	if n.condition == nil {
		return required
	}
	if v.passes(n.condition, value, r) {
		return appendPresent(required, n.then)
	}
	return appendPresent(required, n.otherwise)
}

// nextFit returns the index of the first branch from start on that the value fits, or -1.
func (v *validation) nextFit(branches []*node, start int, value strictjson.Tree, r route) int {
	for i := start; i < len(branches); i++ {
		if v.passes(branches[i], value, r) {
			return i
		}
	}
	return -1
}

// membersPass goes on after a member that fails, so that whether a limit is
// reached does not depend on the order of a map.
func (v *validation) membersPass(n *node, members object, r route) bool {
	evaluated := v.evaluatedBy(n, n.unevaluatedProperties, members, r)
	verdict := true
	var buffer [4]*node
	for key, member := range members {
		if n.propertyNames != nil && !v.passes(n.propertyNames, key, r.down()) {
			verdict = false
		}
		for _, below := range v.appendForMember(buffer[:0], n, key, evaluated) {
			if !v.passes(below, member, r.down()) {
				verdict = false
			}
		}
		if v.refusal != "" {
			return false
		}
	}
	return verdict
}

// itemsPass takes the array also as a Tree, since converting it back would allocate.
func (v *validation) itemsPass(n *node, items []strictjson.Tree, array strictjson.Tree, r route) bool {
	evaluated := v.evaluatedBy(n, n.unevaluatedItems, array, r)
	verdict := true
	for i, item := range items {
		below := v.forItem(n, i, item, evaluated)
		if below != nil && !v.passes(below, item, r.down()) {
			verdict = false
		}
		if v.refusal != "" {
			return false
		}
	}
	if !verdict || n.contains == nil {
		return verdict
	}
	count := v.countContained(n, items, r)
	return n.minContains <= count && count <= n.maxContains
}

func (v *validation) countContained(n *node, items []strictjson.Tree, r route) int {
	count := 0
	for _, item := range items {
		if v.passes(n.contains, item, r.down()) {
			count++
		}
	}
	return count
}
