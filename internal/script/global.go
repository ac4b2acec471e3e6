package script

import (
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

var (
	// globals are the names that a script may use without declaring them. None leads to tools.
	globals = setOf(`Array ArrayBuffer BigInt Boolean DataView Date Error Intl JSON Map Math Number Object Promise RangeError RegExp
		Set String Symbol SyntaxError TypeError AggregateError TextDecoder TextEncoder URL URLSearchParams Uint8Array WeakMap WeakSet
		atob btoa decodeURI decodeURIComponent encodeURI encodeURIComponent isFinite isNaN parseFloat parseInt structuredClone
		audio clearTimeout console exit generatedImage image load notify setTimeout store text yield_control`)
	// objectMembers leaves out what reads or changes prototypes and descriptors.
	objectMembers = setOf("assign entries freeze fromEntries groupBy hasOwn is keys values")
	// trusted globals have members that are worked out, so they must not be changed under another name.
	trusted = setOf("Array JSON Object Promise console")
	// readers neither keep, change nor call their arguments.
	readers = setOf("Array.isArray Boolean Number Object.hasOwn console.error console.log notify store text")
)

func (w *walk) global(name string) value {
	switch {
	case name == toolsName:
		return w.refuse("it uses tools other than to call one by name; write each call as tools.NAME({…}), and look in ALL_TOOLS for the names")
	case name == "undefined":
		return undefined{}
	case name == "NaN" || name == "Infinity":
		return anyNumber
	case name == "ALL_TOOLS":
		return anything
	case globals[name]:
		return global(name)
	default:
		return w.refuse("it uses %.80s, which it does not declare and which could hide a call; "+
			"leave that out, and write each call as tools.NAME({…})", name)
	}
}

func (w *walk) globalMember(owner global, name string) value {
	switch {
	case owner == "Object" && !objectMembers[name]:
		return w.refuseUse("Object." + name)
	case owner == "Object" && name == "fromEntries":
		w.learn(&w.redefinesMethods)
	case inherited[name]: // valueOf would give its owner
		return w.escape(owner)
	case owner != "String" && !trusted[string(owner)]:
		return w.escape(owner)
	case owner == "String" && w.changesBuiltins:
		return anything
	}
	return global(string(owner) + "." + name)
}

func (w *walk) escapeGlobal(name global) {
	if trusted[string(name)] {
		w.refuseUse(string(name) + " as a value")
	}
	if name == "String" {
		w.learn(&w.changesBuiltins)
	}
	if name == "JSON.parse" { // a reviver can put a function under any key
		w.learn(&w.redefinesMethods)
	}
}

func (w *walk) callGlobal(site js.INode, callee global, args arguments) value {
	name := string(callee)
	first := args.at(0)
	switch {
	case readers[name]:
		return anything
	case name == "JSON.parse" && !isNullish(args.at(1)):
		w.escapeGlobal(callee)
	case args.rest != nil:
	case name == "String" && len(args.known) > 0:
		return w.join([]value{first}, "")
	case name == "Object.freeze":
		return first
	case name == "JSON.stringify" && isNullish(args.at(1)):
		return w.stringify(first, args.at(2))
	case name == "Object.keys" || name == "Object.values" || name == "Object.entries":
		return w.each(first, func(v value) value { return w.listMembers(site, name, v) })
	case name == "Promise.resolve":
		return w.newPromise(site, w.awaited(first))
	case name == "Promise.all" || name == "Promise.allSettled":
		return w.newPromise(site, w.each(first, func(v value) value { return w.awaitAll(site, name, v) }))
	}
	return w.escape(args.all()...)
}

// listMembers is Object.keys, values or entries.
func (w *walk) listMembers(site js.INode, name string, from value) value {
	known, isObject := from.(*object)
	if !isObject {
		return w.forget(from)
	}
	var entries []value
	for _, key := range known.orderedKeys() {
		switch strings.TrimPrefix(name, "Object.") {
		case "keys":
			entries = append(entries, key)
		case "values":
			entries = append(entries, known.members[key])
		default:
			entries = append(entries, w.newArray(site, []value{key, known.members[key]}, false))
		}
	}
	return w.newArray(site, entries, false)
}

// awaitAll keeps the length of a list of promises, so that a loop over their results has known indexes.
func (w *walk) awaitAll(site js.INode, name string, list value) value {
	known, isArray := list.(*array)
	if !isArray {
		return w.forget(list)
	}
	results := make([]value, len(known.entries))
	for i, entry := range known.entries {
		results[i] = w.awaited(entry)
		if name == "Promise.allSettled" {
			results[i] = w.forget(results[i])
		}
	}
	return w.newArray(site, results, known.isSubset)
}
