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
	if name == "JSON.parse" || name == "Object.fromEntries" { // each can put a function under any key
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
	case name == "Object.fromEntries":
		if made := w.fromEntries(site, first); made != nil {
			return w.allocate(site, made)
		}
		w.escapeGlobal(callee)
	case args.rest != nil:
	case name == "String" && len(args.known) > 0:
		return w.join([]value{first}, "")
	case name == "Object.freeze":
		return first
	case name == "JSON.stringify" && (isNullish(args.at(1)) || isNumeric(args.at(1))): // map passes an index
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

// fromEntries makes an object of known pairs with known keys. It returns nil for anything else.
func (w *walk) fromEntries(site js.INode, pairs value) *object {
	list, isArray := pairs.(*array)
	if !isArray || list.isSubset || !w.spend(len(list.entries)) {
		return nil
	}
	made := newObject(site)
	for _, entry := range list.entries {
		pair, isPair := entry.(*array)
		if !isPair || pair.isSubset {
			return nil
		}
		key, isKnown := textOf(argument(pair.entries, 0))
		if !isKnown || hooks[key] || !w.spendText(len(key)) {
			return nil
		}
		w.noteDefinition(key, argument(pair.entries, 1))
		made.set(key, argument(pair.entries, 1))
	}
	return made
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
			fulfilled := newObject(site)
			fulfilled.set("status", "fulfilled")
			fulfilled.set("value", results[i])
			results[i] = w.either(w.allocate(site, fulfilled), anyData)
		}
	}
	return w.newArray(site, results, known.isSubset)
}
