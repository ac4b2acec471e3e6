package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// declaration reads export, local, declare, typeset or readonly.
func (e *expander) declaration(clause *syntax.DeclClause) {
	c := &Command{Program: clause.Variant.Value, Path: Word{Text: clause.Variant.Value}}
	var assignments []assignment
	for _, arg := range clause.Args {
		if arg.Name == nil {
			for _, word := range e.fields([]*syntax.Word{arg.Value}) {
				c.Args = append(c.Args, word)
				assignments = append(assignments, splitAssignment(word))
			}
			continue
		}
		a := e.expandAssignment(arg)
		word := Word{Text: a.name}
		if !a.bare {
			word = joinWords([]Word{word, joinWords(a.values, " ")}, "=")
		}
		c.Args = append(c.Args, word)
		assignments = append(assignments, a)
	}
	e.list(c, e.state)
	e.stdout.obscure()
	functions, _ := e.functionsNamed(c.Program, e.state)
	if len(functions) > 0 || len(e.aliases[c.Program]) > 0 {
		e.failHidden("a function or alias named " + c.Program)
	}
	e.declare(c.Program, assignments)
}

func (e *expander) declare(builtin string, args []assignment) {
	flags := map[string]string{"export": "x", "readonly": "r"}[builtin]
	scoped := flags == ""
	for _, a := range args {
		switch {
		case isFlag(a.name):
			flags += a.name
		case strings.HasPrefix(a.name, "+"):
			flags += "+"
		case strings.ContainsAny(flags, "fF"), builtin == "local" && e.calls == 0:
		case !syntax.ValidName(a.name):
			// Names that the text does not show, as in export $(cat file), are
			// left to the environment, like those that a sourced file sets.
			if a.name != Unknown || !a.bare {
				e.forget(a.name)
			}
		default:
			if scoped && e.calls > 0 && !strings.Contains(flags, "g") {
				e.makeLocal(a)
			}
			e.declareOne(a, flags, scoped)
		}
	}
}

func (e *expander) declareOne(a assignment, flags string, scoped bool) {
	if !a.bare && !a.array && strings.HasPrefix(a.values[0].Text, "(") { // may be read again as an array
		e.document(a.values[0].Text, e.state)
		a.values = []Word{unknownWords}
	}
	if scoped && strings.Contains(flags, "n") {
		e.untrackTarget(a)
	}
	changesValues := strings.ContainsAny(flags, "Acilnu") || (e.calls > 0 && strings.Contains(flags, "g"))
	if scoped && changesValues {
		e.untracked[a.name] = true
	}
	e.assign(a)
	switch {
	case strings.ContainsAny(flags, "n+p"):
		e.export(a.name, false)
		e.forget(a.name)
	case strings.Contains(flags, "x"):
		e.export(a.name, true)
	}
	if strings.Contains(flags, "r") {
		e.readonly[a.name] = true
	}
}

// untrackTarget gives up the variable that a name reference points at.
func (e *expander) untrackTarget(a assignment) {
	if a.bare || a.array || !a.values[0].literal() {
		e.fail("a name reference has no plain target", "write declare -n NAME=TARGET, or use the variable itself")
		return
	}
	e.untracked[e.subscript(a.values[0].Text)] = true
}

// makeLocal keeps the value that a local variable hides, until its function returns.
func (e *expander) makeLocal(a assignment) {
	saved := e.savedPrefix() + a.name
	if e.state.find(saved) != nil {
		return
	}
	old := e.state.find(a.name)
	values, _ := e.lookup(e.state, a.name)
	e.store(&variable{name: saved, values: values, exported: old != nil && old.exported})
	e.setAll(a.name, nil)
}
