package script

import (
	"slices"

	"github.com/tdewolff/parse/v2/js"
)

// A value is what an expression may give: a string, float64, bool, null or
// undefined; an *object, *array, *promise, *function or global; a choice; or a kind.
type value any

type (
	null      struct{}
	undefined struct{}
	// A global is a name that the script does not declare, such as JSON, or a member of one.
	global string
	// A choice is any one of several values, none of them a choice.
	choice []value
)

// A kind is an unknown value. It is never an object or function that the walk
// still follows: those escape before they become unknown. Each kind includes those before it.
type kind int

const (
	anyNumber kind = iota
	anyData        // anything but a function
	anything
	// suspect was read with an unknown key, such as "constructor". It may be or
	// hold Function or a prototype, so it must not be called, changed or lost from sight.
	suspect
)

// An allocation is the place where an object is made. All that are made there change together.
type allocation struct {
	site js.INode
}

type object struct {
	allocation
	keys    []string
	members map[string]value
}

func (o *object) set(key string, member value) {
	if _, present := o.members[key]; !present {
		o.keys = append(o.keys, key)
	}
	o.members[key] = member
}

type array struct {
	allocation
	entries []value
	// isSubset says that it has only some of the entries, as after filter.
	isSubset bool
}

type promise struct {
	allocation
	result value
}

func newObject(site js.INode) *object {
	return &object{allocation: allocation{site: site}, members: map[string]value{}}
}

func (w *walk) newArray(site js.INode, entries []value, isSubset bool) value {
	w.spend(len(entries))
	return w.allocate(site, &array{allocation: allocation{site: site}, entries: entries, isSubset: isSubset})
}

func (w *walk) newPromise(site js.INode, result value) value {
	return w.allocate(site, &promise{allocation: allocation{site: site}, result: result})
}

// allocate returns a new object, or an unknown if those made at its site may change.
func (w *walk) allocate(site js.INode, made value) value {
	switch {
	case !w.changed[site]:
		return made
	case w.forget(made) == suspect:
		return suspect
	default:
		return anyData
	}
}

// forget stops following values, and returns the kind that covers them.
func (w *walk) forget(values ...value) kind {
	widest := anything
	for _, v := range values {
		widest = max(widest, w.forgetOne(v))
	}
	return widest
}

func (w *walk) forgetOne(v value) kind {
	defer w.leave()
	if !w.enter() {
		return anything
	}
	switch v := v.(type) {
	case kind:
		return v
	case float64:
		return anyNumber
	case choice:
		widest := anyNumber
		for _, option := range v {
			widest = max(widest, w.forgetOne(option))
		}
		return widest
	case *object:
		w.markChanged(v.site)
		widest := anything
		for _, key := range v.keys {
			widest = max(widest, w.forgetOne(v.members[key]))
		}
		return widest
	case *array:
		w.markChanged(v.site)
		return w.forget(v.entries...)
	case *promise:
		w.markChanged(v.site)
		return w.forget(v.result)
	case *function:
		w.escapeFunction(v)
	case global:
		w.escapeGlobal(v)
	}
	return anything
}

func (w *walk) markChanged(site js.INode) {
	w.isNew = w.isNew || !w.changed[site]
	w.changed[site] = true
}

// escape hands values to code that may keep, change or call them.
func (w *walk) escape(values ...value) value {
	if w.forget(values...) == suspect {
		return w.refuseSuspect()
	}
	return anything
}

func (w *walk) refuseSuspect() value {
	return w.refuse("it calls, changes or passes on a value that it read as x[key] with a key that cannot be worked out, " +
		"which could hide a call; use a Map, Object.entries, x.at(i), or x[key] ??= []")
}

// either is the choice between values. With none, it is undefined.
func (w *walk) either(values ...value) value {
	var options choice
	for _, v := range values {
		for _, option := range optionsOf(v) {
			w.spend(1)
			if len(options) > maxChoices {
				return w.forgetOne(choice(values))
			}
			if !slices.Contains(options, option) {
				options = append(options, option)
			}
		}
	}
	switch len(options) {
	case 0:
		return undefined{}
	case 1:
		return options[0]
	default:
		return options
	}
}

func optionsOf(v value) []value {
	if options, isChoice := v.(choice); isChoice {
		return options
	}
	return []value{v}
}

// each applies an operation to every option of a value.
func (w *walk) each(v value, operation func(value) value) value {
	options, isChoice := v.(choice)
	if !isChoice {
		return operation(v)
	}
	results := make([]value, len(options))
	for i, option := range options {
		results[i] = operation(option)
	}
	return w.either(results...)
}

// eachPair is each for two values.
func (w *walk) eachPair(x, y value, operation func(x, y value) value) value {
	return w.each(x, func(x value) value {
		return w.each(y, func(y value) value { return operation(x, y) })
	})
}

// awaited is what await gives.
func (w *walk) awaited(v value) value {
	return w.each(v, func(v value) value {
		switch v := v.(type) {
		case *promise:
			return v.result
		case *function, global, kind: // it may have a then
			return w.forget(v)
		default:
			return v
		}
	})
}

func isNumeric(v value) bool {
	_, isNumber := v.(float64)
	return isNumber || is(v, anyNumber)
}

// is compares a value, which may be a choice, with one that is not.
func is(v, other value) bool {
	_, isChoice := v.(choice)
	return !isChoice && v == other
}

// argument is the value at an index of a list of arguments.
func argument(args []value, index int) value {
	if index < len(args) {
		return args[index]
	}
	return undefined{}
}
