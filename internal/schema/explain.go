package schema

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"toolgate.example/toolgate/internal/strictjson"
)

const (
	maxViolations = 50
	// maxExplanations bounds the memory for a value that is wrong all over.
	// Past it, each subschema stops at its first finding.
	maxExplanations = 1000
)

// A finding is a violation, and what it says about the branch that it is in.
type finding struct {
	pointer       string
	message       string
	wrongType     bool
	wrongConstant bool
}

// A target is a value, and its place in the whole.
type target struct {
	value   strictjson.Tree
	pointer string
}

type explanationKey struct {
	application
	pointer string
}

// violations says why a validation failed, and never returns nothing. It takes
// a copy, so that one that passes can stay on the stack.
func violations(v validation, root *node, value strictjson.Tree) []Violation {
	v.steps = 0 // the explanation has an allowance of its own
	v.explanations = map[explanationKey][]finding{}
	var found []Violation
	for _, f := range v.explain(root, target{value: value}, route{}) {
		found = append(found, Violation{Pointer: f.pointer, Message: f.message})
	}
	if v.refusal != "" {
		return []Violation{{Message: clip(v.refusal)}}
	}
	return sortViolations(found)
}

func sortViolations(found []Violation) []Violation {
	slices.SortFunc(found, func(a, b Violation) int {
		return cmp.Or(cmp.Compare(a.Pointer, b.Pointer), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(found)
}

// explain returns at least one finding for a value that does not fit n. The caller must not change them.
func (v *validation) explain(n *node, at target, r route) []finding {
	key := explanationKey{applicationOf(n, at.value, r), at.pointer}
	if saved := v.explanations[key]; saved != nil {
		return saved
	}
	e := explanation{validation: v, node: n, target: at, route: v.through(r, n)}
	if v.refusal == "" {
		e.build()
	}
	if e.found == nil {
		e.say("must fit the schema")
	}
	v.spend(len(e.found) + len(at.pointer)/writtenBytesPerStep)
	v.explanations[key] = e.found
	return e.found
}

// An explanation gathers the findings of one subschema on one value.
type explanation struct {
	*validation
	target
	node  *node
	route route
	found []finding
}

func (e *explanation) isFull() bool {
	room := maxViolations
	if len(e.explanations) > maxExplanations {
		room = 1
	}
	return len(e.found) >= room || e.refusal != ""
}

func (e *explanation) add(findings ...finding) {
	for _, f := range findings {
		if len(e.found) < maxViolations && !slices.Contains(e.found, f) {
			e.found = append(e.found, f)
		}
	}
}

func (e *explanation) say(sentence string) {
	sentence = clip(sentence)
	e.spend(len(sentence) / writtenBytesPerStep)
	e.add(finding{pointer: e.pointer, message: sentence})
}

func (e *explanation) build() {
	e.addAssertions()
	if len(e.found) > 0 && e.found[0].wrongType {
		return
	}
	switch container := e.value.(type) {
	case object:
		e.addMembers(container)
	case []strictjson.Tree:
		e.addItems(container)
	}
	e.addInPlace()
}

func (e *explanation) addAssertions() {
	n := e.node
	if e.passesAssertions(n, e.value) || e.refusal != "" {
		return
	}
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](n.assertions.Validate(e.value)); ok {
		for _, violation := range libraryViolations(invalid) {
			e.add(finding{pointer: e.pointer, message: violation.Message, wrongType: isTypeError(invalid)})
		}
		if isTypeError(invalid) {
			return
		}
	}
	if sentence := e.hiddenKeywordFault(n, e.value); sentence != "" {
		hasOneValue := n.constant != nil || (n.enum != nil && len(n.enum.values) == 1)
		e.add(finding{pointer: e.pointer, message: clip(sentence), wrongConstant: hasOneValue})
	}
}

func (e *explanation) addMembers(members object) {
	n := e.node
	evaluated := e.evaluatedBy(n, n.unevaluatedProperties, members, e.route)
	var forbidden []string
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if n.propertyNames != nil && e.failsBelow(n.propertyNames, key) {
			for _, f := range e.explainBelow(n.propertyNames, key, strictjson.Step(key)) {
				e.add(finding{pointer: f.pointer, message: clip("has a name that " + f.message)})
			}
		}
		for _, below := range e.appendForMember(nil, n, key, evaluated) {
			if below == n.additionalProperties && below.never {
				forbidden = append(forbidden, key)
			} else if e.failsBelow(below, members[key]) {
				e.add(e.explainBelow(below, members[key], strictjson.Step(key))...)
			}
		}
	}
	if forbidden != nil {
		e.say(forbiddenSentence(forbidden))
	}
}

func (e *explanation) addItems(items []strictjson.Tree) {
	n := e.node
	evaluated := e.evaluatedBy(n, n.unevaluatedItems, e.value, e.route)
	for i, item := range items {
		below := e.forItem(n, i, item, evaluated)
		if below != nil && e.failsBelow(below, item) {
			e.add(e.explainBelow(below, item, "/"+strconv.Itoa(i))...)
		}
	}
	if n.contains == nil {
		return
	}
	count := e.countContained(n, items, e.route)
	if count < n.minContains {
		e.say(fmt.Sprintf("must have %d or more items that fit the schema's 'contains', not %d", n.minContains, count))
	}
	if count > n.maxContains {
		e.say(fmt.Sprintf("must have %d or fewer items that fit the schema's 'contains', not %d", n.maxContains, count))
	}
}

// failsBelow reports whether a member or an item fails, while there is room to say so.
func (e *explanation) failsBelow(n *node, value strictjson.Tree) bool {
	return !e.isFull() && !e.passes(n, value, e.route.down())
}

func (e *explanation) explainBelow(n *node, value strictjson.Tree, step string) []finding {
	return e.explain(n, target{value, e.pointer + step}, e.route.down())
}

func (e *explanation) addInPlace() {
	n := e.node
	for _, required := range e.requiredInPlace(n, e.value, e.route) {
		if !e.isFull() && !e.passes(required, e.value, e.route) {
			e.add(e.explain(required, e.target, e.route)...)
		}
	}
	if n.not != nil && e.passes(n.not, e.value, e.route) {
		e.say("must not have the form that the schema's 'not' rules out")
	}
	if n.anyOf != nil && e.nextFit(n.anyOf, 0, e.value, e.route) < 0 {
		e.addChoice(n.anyOf)
	}
	if n.oneOf == nil {
		return
	}
	first := e.nextFit(n.oneOf, 0, e.value, e.route)
	if first < 0 {
		e.addChoice(n.oneOf)
		return
	}
	if second := e.nextFit(n.oneOf, first+1, e.value, e.route); second >= 0 {
		e.say(fmt.Sprintf("must fit only one of the allowed forms, not both form %d and form %d", first, second))
	}
}

// addChoice explains an anyOf or a oneOf of which no branch fits. If the value
// was plainly meant for one branch, that branch's findings are the answer.
func (e *explanation) addChoice(branches []*node) {
	var reasons [][]finding
	for _, branch := range branches {
		reasons = append(reasons, e.explain(branch, e.target, e.route))
	}
	reasons = withoutUnlikely(reasons, e.hasOtherType)
	reasons = withoutUnlikely(reasons, e.hasOtherTag)
	reasons = slices.CompactFunc(reasons, slices.Equal)
	if len(reasons) == 1 {
		e.add(reasons[0]...)
		return
	}
	var firsts []Violation
	for _, reason := range reasons {
		first := slices.MinFunc(reason, func(a, b finding) int {
			return cmp.Or(cmp.Compare(a.pointer, b.pointer), cmp.Compare(a.message, b.message))
		})
		firsts = append(firsts, Violation{Pointer: first.pointer, Message: first.message})
	}
	e.say(choiceSentence(e.pointer, firsts))
}

// withoutUnlikely drops the unlikely reasons, unless all are.
func withoutUnlikely(reasons [][]finding, isUnlikely func([]finding) bool) [][]finding {
	likely := slices.DeleteFunc(slices.Clone(reasons), isUnlikely)
	if len(likely) == 0 {
		return reasons
	}
	return likely
}

// hasOtherType reports whether a branch is for another type, as with null for an optional argument.
func (e *explanation) hasOtherType(reason []finding) bool {
	return len(reason) == 1 && reason[0].wrongType && reason[0].pointer == e.pointer
}

// hasOtherTag reports whether a branch wants another constant in a member, as in a tagged union.
func (e *explanation) hasOtherTag(reason []finding) bool {
	return slices.ContainsFunc(reason, func(f finding) bool {
		return f.wrongConstant && strings.Count(f.pointer[len(e.pointer):], "/") == 1
	})
}
