package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// simple reads a simple command. The caller restores the surroundings.
func (r *reader) simple(call *syntax.CallExpr, redirects []*syntax.Redirect, s *state) outcome {
	outer := r.surroundings
	waiting := len(r.consumers)
	listedBefore := len(r.commands)
	e := r.expander(s)
	words := e.fields(call.Args)
	if len(words) == 0 {
		for _, assign := range call.Assigns {
			e.assign(e.expandAssignment(assign))
		}
		e.redirect(redirects)
		r.listRedirects(outer, e.state)
		r.feedConsumers(waiting, nil)
		if len(redirects) > 0 { // $(<file) prints the file
			r.stdout.obscure()
		}
		if len(r.commands) == listedBefore && len(redirects) == 0 { // nothing that could fail
			return outcome{ok: e.state.alone()}
		}
		return either(e.state)
	}
	mayFail := e.redirect(redirects)
	before := e.state
	for _, assign := range call.Assigns {
		e.assign(e.expandAssignment(assign))
		e.export(assign.Name.Value, true)
	}
	first := len(r.commands)
	out := r.expandAliases(words, e.state).union(r.invoke(words, e.state))
	r.feedConsumers(waiting, r.commands[first:])
	if len(call.Assigns) > 0 {
		out = out.each(func(after *state) *state { return r.dropPrefix(call.Assigns, before, e.state, after) })
	}
	if mayFail {
		out.failed = out.failed.union(before.alone())
	}
	return out
}

// dropPrefix undoes the assignments before a program. Shells differ on one
// that the command itself changed.
func (r *reader) dropPrefix(assigns []*syntax.Assign, before, during, after *state) *state {
	for _, assign := range assigns {
		name := assign.Name.Value
		restored := before.find(name)
		if now := after.find(name); now != nil && now != during.find(name) {
			restored = now.unknown()
		}
		r.spend(len(after.vars)/2 + 4*len(after.env))
		after = after.with(name, restored)
	}
	return after
}

// invoke reads a function, a builtin or a program.
func (r *reader) invoke(words []Word, s *state) outcome {
	functions, surely := r.functionsNamed(words[0].Text, s)
	var out outcome
	if surely {
		r.list(&Command{Program: words[0].Text, Path: words[0], Args: words[1:], Function: true}, s)
	} else {
		out = r.execute(words, s)
	}
	for _, function := range functions {
		out = out.union(r.call(function, words[1:], s))
	}
	return out
}

// execute reads a builtin or a program.
func (r *reader) execute(words []Word, s *state) outcome {
	if len(words) == 0 || !r.enter() {
		return either(s)
	}
	defer r.leave()
	c := &r.unlisted.take(1)[0]
	c.Program = baseName(words[0].Text)
	c.Path = words[0]
	c.Args = slices.Clip(words[1:])
	if hasMark(c.Program) || (c.Path.Glob && strings.ContainsAny(c.Program, "*?[]")) {
		r.fail("the name of a program comes from a variable, a substitution or a pattern that cannot be worked out",
			"write the program's name out")
		return either(s)
	}
	r.list(c, s)
	out := either(s)
	if c.Program == c.Path.Text {
		out = r.builtin(c, s)
	}
	r.launch(c, s)
	if !c.Wraps {
		r.writeOutput(c, s)
	}
	return out
}

func baseName(file string) string {
	return file[strings.LastIndexByte(file, '/')+1:]
}

// start reads a program that another one starts, in a process of its own.
func (r *reader) start(words []Word, s *state) {
	r.subshell(func() { r.execute(words, s) })
}

// under reads what a wrapper or a shell starts.
func (r *reader) under(c *Command, read func()) {
	outer := r.parent
	c.Wraps = true
	r.parent = c
	read()
	r.parent = outer
}
