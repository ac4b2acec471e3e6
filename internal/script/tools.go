package script

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/tdewolff/parse/v2/js"
)

const toolsName = "tools"

func (w *walk) toolCall(n *js.CallExpr, key value, args arguments) value {
	for _, option := range optionsOf(key) {
		name, isKnown := option.(string)
		switch {
		case !isKnown:
			return w.refuse("it calls a tool whose name cannot be worked out; write each call as tools.NAME({…})")
		case inherited[name] || reflective[name] || name == "":
			return w.refuseUse("tools." + name)
		}
		for _, way := range w.encodings(args.at(0)) {
			if way.isAbsent {
				way.tree = map[string]any{}
			}
			w.calls = append(w.calls, Call{Name: name, Argument: way.tree, HasUnknown: way.hasUnknown, Repeats: w.repeats})
			w.spend(way.values)
			w.spendText(way.bytes + len(name))
		}
		if len(w.calls) > MaxCalls {
			return w.refuse("it may make more than %d calls; split it into shorter scripts", MaxCalls)
		}
	}
	return w.newPromise(n, anything)
}

// An encoding is one way in which a value may reach a tool, as JSON.
type encoding struct {
	tree          any
	isAbsent      bool // JSON leaves it out
	hasUnknown    bool
	values, bytes int // its size
}

func (w *walk) encodings(v value) []encoding {
	defer w.leave()
	unknown := []encoding{{tree: w.marker, hasUnknown: true}}
	if !w.enter() {
		return unknown
	}
	var ways []encoding
	switch v := v.(type) {
	case string:
		return []encoding{{tree: v, bytes: len(v)}}
	case bool:
		return []encoding{{tree: v}}
	case float64:
		text, _ := textOf(v)
		return []encoding{{tree: json.Number(text)}}
	case null:
		return []encoding{{}}
	case undefined:
		return []encoding{{isAbsent: true}}
	case choice:
		for _, option := range v {
			ways = append(ways, w.encodings(option)...)
		}
	case *object:
		ways = w.objectEncodings(v)
	case *array:
		ways = w.arrayEncodings(v)
	}
	if len(ways) == 0 || len(ways) > maxChoices {
		return unknown
	}
	return ways
}

// combine returns each way to encode a container, with one option for each part. add puts a part into a container.
func combine[T any](w *walk, parts []value, empty T, clone func(T) T, add func(to T, index int, part encoding) T) []encoding {
	trees := []T{empty}
	ways := []encoding{{}}
	for index, part := range parts {
		options := w.encodings(part)
		if len(ways)*len(options) > maxChoices {
			options = w.encodings(anything)
		}
		var nextTrees []T
		var next []encoding
		for i, option := range options {
			for j, way := range ways {
				tree := trees[j]
				if i < len(options)-1 { // the last option takes over the original
					w.spend(index)
					tree = clone(tree)
				}
				way.hasUnknown = way.hasUnknown || option.hasUnknown
				way.values += option.values + 1
				way.bytes += option.bytes
				next = append(next, way)
				nextTrees = append(nextTrees, add(tree, index, option))
			}
		}
		trees = nextTrees
		ways = next
		if !w.spend(len(ways)) {
			return nil
		}
	}
	for i := range ways {
		ways[i].tree = trees[i]
	}
	return ways
}

func (w *walk) objectEncodings(o *object) []encoding {
	members := make([]value, len(o.keys))
	for i, key := range o.keys {
		members[i] = o.members[key]
		w.spendText(len(key))
	}
	return combine(w, members, map[string]any{}, maps.Clone, func(to map[string]any, index int, part encoding) map[string]any {
		if !part.isAbsent {
			to[o.keys[index]] = part.tree
		}
		return to
	})
}

func (w *walk) arrayEncodings(list *array) []encoding {
	if list.isSubset {
		return nil
	}
	return combine(w, list.entries, []any{}, slices.Clone, func(to []any, _ int, part encoding) []any { return append(to, part.tree) })
}
