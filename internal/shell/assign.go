package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// assignment is NAME=VALUE with its value expanded.
type assignment struct {
	name    string
	values  []Word
	array   bool
	appends bool
	bare    bool // only a name
}

func (e *expander) expandAssignment(assign *syntax.Assign) assignment {
	a := assignment{name: assign.Name.Value, array: assign.Array != nil, appends: assign.Append, bare: assign.Naked}
	indexed := assign.Index != nil
	e.arithmetic(assign.Index)
	if assign.Array == nil {
		a.values = []Word{e.join(assign.Value, unquoted)}
	} else {
		for _, elem := range assign.Array.Elems {
			indexed = indexed || elem.Index != nil
			e.arithmetic(elem.Index)
			if elem.Value != nil {
				a.values = append(a.values, e.fields([]*syntax.Word{elem.Value})...)
			}
		}
	}
	if indexed {
		return assignment{name: a.name, values: []Word{unknownWords}, array: true}
	}
	return a
}

// splitAssignment reads a word such as an argument of env or export.
func splitAssignment(word Word) assignment {
	name, value, found := strings.Cut(word.Text, "=")
	name, appends := strings.CutSuffix(name, "+")
	return assignment{name: name, values: []Word{word.withText(value)}, appends: appends, bare: !found}
}

func (e *expander) assign(a assignment) {
	switch {
	case a.bare:
	case a.name == "BASH_ALIASES", a.name == "BASH_CMDS":
		e.failHidden(a.name)
	case a.array && a.appends:
		old, _ := e.lookup(e.state, a.name)
		e.spend(weight(old))
		e.setAll(a.name, slices.Concat(old, a.values))
	case a.array:
		e.setAll(a.name, a.values)
	case a.appends:
		value := joinWords([]Word{e.scalar(e.state, a.name), a.values[0]}, "")
		e.spend(len(value.Text) + len(value.From))
		e.set(a.name, value)
	default:
		e.set(a.name, a.values[0])
	}
}
