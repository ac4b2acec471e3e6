package script

import (
	"github.com/tdewolff/parse/v2/js"
)

// bind gives the names in a declaration's pattern their parts of a value.
// isFirst is false where the declaration may run twice, or not at all.
func (w *walk) bind(pattern js.IBinding, given value, s *scope, isFirst bool) {
	defer w.leave()
	if !w.enter() {
		return
	}
	switch pattern := pattern.(type) {
	case *js.Var:
		w.store(pattern, given, s, isFirst)
	case *js.BindingArray:
		for i, element := range pattern.List {
			w.bindElement(element, w.entryAt(given, i), s, isFirst)
		}
		if pattern.Rest != nil {
			w.bind(pattern.Rest, w.entriesFrom(pattern, given, len(pattern.List)), s, isFirst)
		}
	case *js.BindingObject:
		var taken []value
		for _, item := range pattern.List {
			key := w.propertyKey(item.Key, s)
			taken = append(taken, key)
			w.bindElement(item.Value, w.member(given, key), s, isFirst)
		}
		if pattern.Rest != nil {
			w.store(pattern.Rest, w.without(pattern, given, taken), s, isFirst)
		}
	}
}

func (w *walk) bindElement(element js.BindingElement, given value, s *scope, isFirst bool) {
	if element.Default != nil {
		fallback := w.expression(element.Default, s)
		given = w.each(given, func(v value) value {
			switch v.(type) {
			case undefined:
				return fallback
			case kind:
				return w.either(v, fallback)
			default:
				return v
			}
		})
	}
	w.bind(element.Binding, given, s, isFirst)
}

// entryAt is what iterating over a value gives at an index.
func (w *walk) entryAt(list value, index int) value {
	return w.each(list, func(v value) value {
		if known, isArray := v.(*array); isArray && !known.isSubset {
			return argument(known.entries, index)
		}
		return w.forget(v)
	})
}

// entriesFrom is the rest of an array pattern.
func (w *walk) entriesFrom(site js.INode, list value, index int) value {
	known, isArray := list.(*array)
	if !isArray || known.isSubset {
		return w.forget(list)
	}
	return w.newArray(site, known.entries[min(index, len(known.entries)):], false)
}

// without is the rest of an object pattern.
func (w *walk) without(site js.INode, from value, keys []value) value {
	known, isObject := from.(*object)
	if !isObject {
		return w.forget(from)
	}
	isTaken := map[string]bool{}
	for _, key := range keys {
		name, isKnown := textOf(key)
		if !isKnown {
			return w.forget(from)
		}
		isTaken[name] = true
	}
	rest := newObject(site)
	w.spend(len(known.keys))
	for _, key := range known.keys {
		if !isTaken[key] {
			rest.set(key, known.members[key])
		}
	}
	return w.allocate(site, rest)
}

// assign gives a value to the target of an assignment.
func (w *walk) assign(target js.IExpr, given value, s *scope) {
	defer w.leave()
	if !w.enter() {
		return
	}
	switch target := target.(type) {
	case nil:
	case *js.Var:
		w.store(target, given, s, false)
	case *js.GroupExpr:
		w.assign(target.X, given, s)
	case *js.DotExpr, *js.IndexExpr:
		owner, key, _ := w.reference(target, s)
		w.write(owner, key, given)
	case *js.BinaryExpr: // a default in a pattern
		w.assign(target.X, w.either(given, w.expression(target.Y, s)), s)
	case *js.ArrayExpr:
		part := w.forget(given)
		for _, element := range target.List {
			w.assign(element.Value, part, s)
		}
	case *js.ObjectExpr:
		whole := w.forget(given)
		for _, property := range target.List {
			w.assignProperty(property, whole, s)
		}
	default:
		w.refuseUse("an assignment to something that is no variable or property")
	}
}

func (w *walk) assignProperty(property js.Property, whole value, s *scope) {
	part := whole
	if property.Name != nil {
		part = w.member(whole, w.propertyKey(property.Name, s))
	}
	if property.Init != nil {
		part = w.either(part, w.expression(property.Init, s))
	}
	w.assign(property.Value, part, s)
}
