package schema

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/strictjson"
)

// The library tries every branch, keeps every error and cannot be interrupted.
// So its work is counted beforehand, in steps of about a microsecond and a few
// hundred bytes: one step is one subschema applied to one small value.
const (
	maxSteps            = 500_000
	maxBacktrackingTime = time.Second // for all the strings of a value
)

type meter struct {
	steps        int
	backtracking time.Duration
	pending      []*node // a stack, shared by all levels of the walk
}

// A refusal ends a whole validation, as a panic. Were it a mere mismatch, a
// "not" would turn it into a pass.
type refusal string

func catchRefusal(found *[]Violation) {
	cause := recover()
	if sentence, refused := cause.(refusal); refused {
		*found = []Violation{{Message: clip(string(sentence))}}
	} else if cause != nil {
		panic(cause)
	}
}

func (s *Schema) tooCostly(value strictjson.Tree) (found []Violation) {
	defer catchRefusal(&found)
	m := meter{pending: make([]*node, 0, 16)}
	m.walk(s.root, value, 0, 0)
	return nil
}

func (m *meter) spend(steps int) {
	m.steps += steps
	if m.steps > maxSteps {
		panic(refusal("must be smaller or less deeply nested to be checked against the schema"))
	}
}

// walk follows the library through a value. depth counts the nodes above n,
// and pointer is the length of the value's pointer: each error spells out both.
func (m *meter) walk(n *node, value strictjson.Tree, depth, pointer int) {
	m.spend(1 + depth/16 + depth*depth/1024 + pointer/64)
	base := len(m.pending)
	descend := func(nodes []*node, value strictjson.Tree, step int) {
		m.pending = nodes
		for _, below := range nodes[base:] {
			m.walk(below, value, depth+1, pointer+step)
		}
		m.pending = m.pending[:base]
	}
	members, _ := value.(object)
	items, _ := value.([]strictjson.Tree)
	m.spend(len(members)/2 + len(items)/8)
	m.keywords(n, value)
	for key, member := range members {
		m.spend(len(key) * (1 + len(n.PatternProperties)) / 256)
		descend(appendForKey(m.pending, n, key), member, 1+len(key))
		if n.PropertyNames != nil {
			m.walk(n.PropertyNames, key, depth+1, pointer+1+len(key))
		}
	}
	for i, item := range items {
		descend(appendForIndex(m.pending, n, i), item, 4)
	}
	descend(appendInPlace(m.pending, n, members), value, 0)
	if n.If != nil {
		before := m.steps
		m.walk(n.If, value, depth+1, pointer)
		m.spend(m.steps - before) // it runs here too, to choose the branch
		branch := n.Else
		if n.If.Validate(value) == nil {
			branch = n.Then
		}
		descend(appendPresent(m.pending, branch), value, 0)
	}
}

// keywords counts the work that n does without its subschemas.
func (m *meter) keywords(n *node, value strictjson.Tree) {
	own := ownKeywordsOf(n)
	if own.unique || own.enum != nil || own.constant != nil {
		m.spend(weight(value) - 1)
	}
	switch value := value.(type) {
	case string:
		m.spend(len(value) / 1024)
		if own.pattern != nil || n.Format != "" {
			m.spend(len(value) / 128)
		}
		if own.pattern != nil && own.pattern.backtracking != nil {
			start := time.Now()
			own.pattern.matches(value)
			m.backtracking += time.Since(start)
			if m.backtracking > maxBacktrackingTime {
				panic(own.pattern.tooSlow())
			}
		}
	case json.Number:
		m.spend(weight(value) - 1)
	}
}

// weight is the steps that it takes to compare a whole value with another.
func weight(value strictjson.Tree) int {
	steps := 1
	switch value := value.(type) {
	case string:
		steps += len(value) / 1024
	case json.Number: // arithmetic is exact, so 1e10000 has as many digits
		exponent := 0
		if at := strings.IndexAny(string(value), "eE"); at >= 0 {
			exponent, _ = strconv.Atoi(string(value[at+1:]))
		}
		steps += (len(value) + max(exponent, -exponent)) / 32
	case object:
		for key, member := range value {
			steps += len(key)/1024 + weight(member)
		}
	case []strictjson.Tree:
		for _, item := range value {
			steps += weight(item)
		}
	}
	return steps
}
