package script

import (
	"slices"
	"unicode/utf16"

	"github.com/tdewolff/parse/v2/js"
)

// reference evaluates the two halves of a.b or a[b].
func (w *walk) reference(expression js.IExpr, s *scope) (owner, key value, isMember bool) {
	written := ownerOf(expression)
	if written == nil {
		return nil, nil, false
	}
	owner = w.expression(written, s)
	return owner, w.keyOf(expression, s), true
}

// ownerOf is a in a.b or a[b], or nil for any other expression.
func ownerOf(expression js.IExpr) js.IExpr {
	switch n := expression.(type) {
	case *js.DotExpr:
		return n.X
	case *js.IndexExpr:
		return n.X
	default:
		return nil
	}
}

func (w *walk) keyOf(expression js.IExpr, s *scope) value {
	switch n := expression.(type) {
	case *js.DotExpr:
		return w.name([]byte(n.Y.String()))
	case *js.IndexExpr:
		return w.expression(n.Y, s)
	default:
		return anything
	}
}

// member reads a property.
func (w *walk) member(owner, key value) value {
	return w.eachPair(owner, key, func(owner, key value) value {
		name, isKnown := textOf(key)
		switch {
		case reflective[name]:
			return w.refuseUse("." + name)
		case isKnown:
			w.spendText(len(name))
			return w.namedMember(owner, name)
		case key == anyNumber:
			return w.anyMember(owner)
		default:
			return w.either(w.anyMember(owner), suspect)
		}
	})
}

// anyMember is the choice of a value's own members.
func (w *walk) anyMember(owner value) value {
	members := []value{undefined{}}
	switch owner := owner.(type) {
	case *array:
		members = append(members, owner.entries...)
	case *object:
		for _, key := range owner.keys {
			members = append(members, owner.members[key])
		}
	default:
		return w.forget(owner)
	}
	if w.changesBuiltins {
		members = append(members, anything)
	}
	return w.either(members...)
}

func (w *walk) namedMember(owner value, name string) value {
	switch owner := owner.(type) {
	case global:
		return w.globalMember(owner, name)
	case null, undefined: // after ?. it is undefined, and otherwise the script has stopped
		return undefined{}
	case string:
		if name == "length" && w.spendText(len(owner)) {
			return float64(len(utf16.Encode([]rune(owner))))
		}
	case *object:
		if member, present := owner.members[name]; present {
			return member
		}
		if !inherited[name] && !w.changesBuiltins {
			return undefined{}
		}
	case *array:
		return w.arrayMember(owner, name)
	case *function, kind:
		return w.forget(owner)
	}
	return anything
}

func (w *walk) arrayMember(owner *array, name string) value {
	index := indexOf(name)
	switch {
	case name == "length" && owner.isSubset:
		return anyNumber
	case name == "length":
		return float64(len(owner.entries))
	case index == noIndex:
		return anything
	case owner.isSubset:
		return w.anyMember(owner)
	case index < uint64(len(owner.entries)):
		return owner.entries[index]
	case w.changesBuiltins:
		return anything
	default:
		return undefined{}
	}
}

// write sets or deletes a property.
func (w *walk) write(owner, key, member value) {
	for _, option := range optionsOf(key) {
		if name, _ := textOf(option); reflective[name] {
			w.refuseUse("." + name)
		}
	}
	for _, option := range optionsOf(owner) {
		if name, isGlobal := option.(global); isGlobal {
			w.refuseUse("an assignment to a property of " + string(name))
		}
	}
	if w.forget(owner) == suspect {
		// Counting, as in totals[name].count++, can at worst put a number on a prototype.
		name, isKnown := textOf(key)
		if !isKnown || !isNumeric(member) || name == "length" {
			w.refuseSuspect()
		}
		w.learn(&w.changesBuiltins)
	}
	w.define(key, member)
}

// define gives a member to an object that is not followed.
func (w *walk) define(key, member value) {
	w.noteDefinition(key, member)
	w.escape(member)
}

// noteDefinition notes a member that could stand in for a method of arrays or strings.
func (w *walk) noteDefinition(key, member value) {
	name, isKnown := textOf(key)
	mayBeMethod := dataMethods[name] || callbackMethods[name] || (!isKnown && !isNumeric(key))
	if mayBeMethod && slices.ContainsFunc(optionsOf(member), mayBeFunction) {
		w.learn(&w.redefinesMethods)
	}
}

func mayBeFunction(v value) bool {
	switch v := v.(type) {
	case *function, global:
		return true
	case kind:
		return v > anyData
	default:
		return false
	}
}
