package script

import (
	"slices"

	"github.com/tdewolff/parse/v2/js"
)

// arrayMethod works out the methods that leave an array as it is. It returns nil for others.
func (w *walk) arrayMethod(n *js.CallExpr, list *array, name string, args arguments) value {
	switch {
	case args.rest != nil || !w.spend(len(list.entries)):
		return nil
	case callbackMethods[name] && len(args.known) == 1:
		return w.iterate(n, list, name, args.at(0))
	case name == "join":
		return w.joinArray(list, args.at(0))
	case name == "includes" || name == "indexOf":
		return anyNumber
	case name == "at":
		return w.anyMember(list)
	case name == "slice":
		return w.slice(n, list, args)
	case name == "concat":
		return w.flatten(n, append([]value{list}, args.known...), false)
	case name == "entries" && !list.isSubset:
		pairs := make([]value, len(list.entries))
		for i, entry := range list.entries {
			pairs[i] = w.newArray(n, []value{float64(i), entry}, false)
		}
		return w.newArray(n, pairs, true) // an iterator, which may have been partly used
	default:
		return nil
	}
}

func (w *walk) iterate(n *js.CallExpr, list *array, name string, callback value) value {
	var whole value = list
	if list.isSubset { // an iterator does not pass itself
		whole = choice{list, undefined{}}
	}
	var results []value
	isUnrolled := w.eachEntry(list, func(entry, index value) {
		// The results have a site of their own, so that changing one leaves the list of them alone.
		results = append(results, w.apply(&n.Args, callback, given(entry, index, whole)))
	})
	switch {
	case name == "filter" && is(callback, global("Boolean")):
		return w.withoutFalsy(n, list)
	case name == "filter":
		return w.newArray(n, list.entries, true)
	case name == "find" || name == "findLast":
		return w.anyMember(list)
	case name != "map" && name != "flatMap":
		return anyNumber
	case !isUnrolled:
		return w.forget(results...)
	case name == "flatMap":
		return w.flatten(n, results, list.isSubset)
	default:
		return w.newArray(n, results, list.isSubset)
	}
}

func (w *walk) withoutFalsy(site js.INode, list *array) value {
	var kept []value
	isSubset := list.isSubset
	for _, entry := range list.entries {
		switch entry.(type) {
		case choice, kind:
			isSubset = true
		default:
			if isFalsy(entry) {
				continue
			}
		}
		kept = append(kept, entry)
	}
	return w.newArray(site, kept, isSubset)
}

// flatten makes one array of values, and of the entries of those that are arrays.
func (w *walk) flatten(site js.INode, values []value, isSubset bool) value {
	var entries []value
	for _, v := range values {
		switch v := v.(type) {
		case choice, kind:
			return w.forget(values...)
		case *array:
			if v.isSubset || !w.spend(len(v.entries)) {
				return w.forget(values...)
			}
			entries = append(entries, v.entries...)
		default:
			entries = append(entries, v)
		}
	}
	return w.newArray(site, entries, isSubset)
}

func (w *walk) slice(site js.INode, list *array, args arguments) value {
	length := len(list.entries)
	bounds := []int{0, length}
	for i, bound := range args.known[:min(2, len(args.known))] {
		number, isKnown := bound.(float64)
		if !isKnown || list.isSubset {
			return w.newArray(site, list.entries, true)
		}
		bounds[i] = min(int(number), length)
		if bounds[i] < 0 {
			bounds[i] = max(0, length+bounds[i])
		}
	}
	return w.newArray(site, list.entries[bounds[0]:max(bounds[0], bounds[1])], list.isSubset)
}

func (w *walk) joinArray(list *array, separator value) value {
	if is(separator, undefined{}) {
		separator = ","
	}
	between, isKnown := textOf(separator)
	if !isKnown || list.isSubset {
		return anything
	}
	parts := slices.Clone(list.entries)
	for i, part := range parts {
		parts[i] = w.each(part, func(v value) value {
			if isNullish(v) {
				return ""
			}
			return v
		})
	}
	return w.join(parts, between)
}

// isNullish and isFalsy are false for a value that is not known.
func isNullish(v value) bool { return is(v, null{}) || is(v, undefined{}) }

func isFalsy(v value) bool { return isNullish(v) || is(v, false) || is(v, "") || is(v, 0.0) }
