package schema

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// spellings holds a schema's property names, from all its levels, by their folded form.
type spellings map[string][]string

func (g *graph) spellings() spellings {
	all := spellings{}
	for _, n := range g.nodes {
		for name := range n.properties {
			all.add(name)
		}
		for _, name := range n.assertions.Required {
			all.add(name)
		}
	}
	return all
}

func (s spellings) add(name string) {
	folded := strictjson.Fold(name)
	if at, known := slices.BinarySearch(s[folded], name); !known {
		s[folded] = slices.Insert(s[folded], at, name)
	}
}

// recasedIn reports whether any key in value is one of the names in another case.
func (s spellings) recasedIn(value strictjson.Tree) bool {
	members, _ := value.(object)
	for key, member := range members {
		names := s[strictjson.Fold(key)]
		hasOtherSpelling := len(names) > 1 || (len(names) == 1 && names[0] != key)
		if hasOtherSpelling || s.recasedIn(member) {
			return true
		}
	}
	items, _ := value.([]strictjson.Tree)
	return slices.ContainsFunc(items, s.recasedIn)
}

// Ambiguity finds keys that a server which ignores case, as Go's do, would read
// otherwise than the schema: two keys for one declared property, or one key in
// the wrong case that carries past the schema a value that it would refuse.
// The second is not reported of a value that [Schema.Validate] refuses anyway.
func (s *Schema) Ambiguity(ctx context.Context, value strictjson.Tree) *Violation {
	if !s.spellings.recasedIn(value) {
		return nil
	}
	asWritten := validation{ctx: ctx, maxHops: s.nodeCount}
	isValid := asWritten.passes(s.root, value, route{})
	if asWritten.refusal != "" {
		return nil
	}
	choices := 1
	for choice := 0; choice < choices; choice++ {
		r := respeller{spellings: s.spellings, choice: choice}
		respelled := r.respell([]*node{s.root}, value)
		if r.clash != nil || len(r.changes) == 0 {
			return r.clash
		}
		if faults := s.Validate(ctx, respelled); len(faults) > 0 {
			if !isValid {
				return nil
			}
			return r.blame(faults[0])
		}
		choices = max(choices, r.choices)
	}
	return nil
}

// A respeller copies a value as a server that ignores case would see it.
type respeller struct {
	spellings spellings
	// A key may fold to several declared names, and a server could pick any.
	choice  int // which of them this copy takes
	choices int // the most that one key had
	changes []change
	clash   *Violation // two keys for one property
}

// A change is a key that was read as a declared name.
type change struct{ key, name string }

func (r *respeller) respell(nodes []*node, value strictjson.Tree) strictjson.Tree {
	if len(nodes) == 0 {
		return value
	}
	switch value := value.(type) {
	case object:
		return r.members(expand(nodes, value), value)
	case []strictjson.Tree:
		return r.items(expand(nodes, nil), value)
	}
	return value
}

func (r *respeller) items(here nodeSet, items []strictjson.Tree) []strictjson.Tree {
	copied := make([]strictjson.Tree, len(items))
	for i, item := range items {
		copied[i] = r.respell(here.forIndex(i), item)
		if r.clash != nil {
			r.clash.Pointer = "/" + strconv.Itoa(i) + r.clash.Pointer
			break
		}
	}
	return copied
}

func (r *respeller) members(here nodeSet, members object) object {
	copied := make(object, len(members))
	seen := map[string]string{} // a key for each folded form
	recased := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		folded := strictjson.Fold(key)
		name := r.nameOf(here, key, folded)
		recased[folded] = recased[folded] || name != key
		if other, twice := seen[folded]; twice && recased[folded] {
			r.clash = &Violation{Message: fmt.Sprintf("must not have both %.80q and %.80q, which some servers read as one key", other, key)}
			break
		}
		seen[folded] = key
		copied[name] = r.respell(here.forKey(name), members[key])
		if r.clash != nil {
			r.clash.Pointer = strictjson.Step(key) + r.clash.Pointer
			break
		}
	}
	return copied
}

// nameOf is the declared property that a key would be bound to, or else the key.
func (r *respeller) nameOf(here nodeSet, key, folded string) string {
	names := slices.DeleteFunc(slices.Clone(r.spellings[folded]), func(name string) bool { return !here.declares(name) })
	if len(names) == 0 || slices.Contains(names, key) {
		return key
	}
	name := names[r.choice%len(names)]
	r.choices = max(r.choices, len(names))
	r.changes = append(r.changes, change{key, name})
	return name
}

// blame adds to a fault of the respelled value the key that led to it.
func (r *respeller) blame(fault Violation) *Violation {
	steps := map[string]bool{}
	for step := range strings.SplitSeq(fault.Pointer, "/") {
		steps["/"+step] = true
	}
	cause := r.changes[0]
	for _, c := range r.changes {
		if steps[strictjson.Step(c.name)] {
			cause = c
			break
		}
	}
	fault.Message += fmt.Sprintf("; some servers read the key %.80q as %.80q, so spell it that way", cause.key, cause.name)
	return &fault
}
