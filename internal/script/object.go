package script

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	// reflective properties lead to Function, to a prototype, or to the global object.
	reflective = setOf(`constructor prototype __proto__ __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__
		prepareStackTrace getThis getFunction`)
	// hooks are the properties that the language calls by itself.
	hooks = setOf("toJSON toString valueOf toLocaleString then __proto__")
	// inherited are what every object has.
	inherited = setOf("toString valueOf toLocaleString hasOwnProperty isPrototypeOf propertyIsEnumerable")
)

func (w *walk) arrayLiteral(n *js.ArrayExpr, s *scope) value {
	var list arguments
	for _, element := range n.List {
		if element.Value == nil { // a hole, which some methods skip
			w.spread(&list, anything)
		}
		w.addArgument(&list, element.Value, element.Spread, s)
	}
	if list.rest != nil {
		return w.forget(list.all()...)
	}
	return w.newArray(n, list.known, false)
}

func (w *walk) addArgument(list *arguments, written js.IExpr, isSpread bool, s *scope) {
	v := w.expression(written, s)
	switch {
	case isSpread:
		w.spread(list, v)
	case list.rest != nil:
		list.rest = w.forget(list.rest, v)
	default:
		list.known = append(list.known, v)
	}
}

func (w *walk) spread(list *arguments, v value) {
	known, isArray := v.(*array)
	if !isArray || known.isSubset || list.rest != nil {
		list.rest = w.forget(list.rest, v)
	} else if w.spend(len(known.entries)) {
		list.known = append(list.known, known.entries...)
	}
}

// objectLiteral follows an object of plain data. One with a hook, a method, an unknown key or an unknown spread is unknown.
func (w *walk) objectLiteral(n *js.ObjectExpr, s *scope) value {
	ways := []*object{newObject(n)}
	var unfollowed []value
	for _, property := range n.List {
		if method, isMethod := property.Value.(*js.MethodDecl); isMethod {
			w.define(w.elementKey(&method.Name, s), w.method(method, s, false))
			unfollowed = append(unfollowed, anything)
			continue
		}
		if property.Spread {
			from := w.expression(property.Value, s)
			if merged := w.spreadInto(ways, from); merged != nil {
				ways = merged
			} else {
				unfollowed = append(unfollowed, from)
			}
			continue
		}
		key := w.propertyKey(property.Name, s)
		member := w.expression(property.Value, s)
		name, isKnown := textOf(key)
		if !isKnown || hooks[name] {
			w.define(key, member)
			unfollowed = append(unfollowed, anything)
			continue
		}
		w.noteDefinition(key, member)
		for _, way := range ways {
			way.set(name, member)
		}
	}
	results := make([]value, len(ways))
	for i, way := range ways {
		results[i] = w.allocate(n, way)
	}
	if unfollowed != nil {
		return w.forget(append(unfollowed, results...)...)
	}
	return w.either(results...)
}

// spreadInto returns each way to copy a value's members into one of some objects, or nil if it cannot tell.
func (w *walk) spreadInto(ways []*object, from value) []*object {
	options := optionsOf(from)
	if len(ways)*len(options) > maxChoices {
		return nil
	}
	var merged []*object
	for _, option := range options {
		source, isObject := option.(*object)
		switch option.(type) {
		case *object, null, undefined, bool, float64:
		default:
			return nil
		}
		for _, way := range ways {
			both := newObject(way.site)
			w.copyMembers(both, way)
			if isObject {
				w.copyMembers(both, source)
			}
			merged = append(merged, both)
		}
	}
	return merged
}

func (w *walk) copyMembers(to, from *object) {
	if !w.spend(len(from.keys)) {
		return
	}
	for _, key := range from.keys {
		to.set(key, from.members[key])
	}
}

// orderedKeys are in JavaScript's order: indexes first.
func (o *object) orderedKeys() []string {
	return slices.SortedStableFunc(slices.Values(o.keys), func(a, b string) int { return cmp.Compare(indexOf(a), indexOf(b)) })
}

// noIndex is above every index of an array.
const noIndex = math.MaxUint32

func indexOf(key string) uint64 {
	index, err := strconv.ParseUint(key, 10, 32)
	if err != nil || strconv.FormatUint(index, 10) != key {
		return noIndex
	}
	return index
}

func (w *walk) propertyKey(name *js.PropertyName, s *scope) value {
	switch {
	case name == nil:
		return anything
	case name.Computed != nil:
		return w.expression(name.Computed, s)
	case name.Literal.TokenType == js.StringToken:
		return w.literal(&name.Literal, s)
	case !js.IsNumeric(name.Literal.TokenType):
		return w.name(name.Literal.Data)
	case indexOf(string(name.Literal.Data)) != noIndex:
		return string(name.Literal.Data)
	default: // the parser gives "1.0" and 1.0 alike, which are different keys
		return anyNumber
	}
}
