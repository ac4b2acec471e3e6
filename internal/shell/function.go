package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// definition is a function's body, or an alias's text.
type definition struct {
	body   *syntax.Stmt
	text   string
	state  *state // where it was defined
	used   bool
	active int // calls that have not returned
}

// define adds a definition unless it is there, and gives its place.
func (r *reader) define(table map[string][]*definition, name string, d *definition) int {
	r.spend(len(table[name]))
	i := slices.IndexFunc(table[name], func(old *definition) bool { return old.body == d.body && old.text == d.text })
	if i >= 0 {
		return i
	}
	table[name] = append(table[name], d)
	r.defined = append(r.defined, d)
	return len(table[name]) - 1
}

func (r *reader) defineFunction(decl *syntax.FuncDecl, in states) outcome {
	if decl.Name == nil {
		r.fail("a function has no name", "name it, or run its commands directly")
		return eitherOf(in)
	}
	// The parser takes "f() { a; } && b" for one body. Bash ends it at the brace.
	if list, ok := decl.Body.Cmd.(*syntax.BinaryCmd); ok {
		return r.statement(definedFirst(decl, list), in)
	}
	name := decl.Name.Value
	place := r.define(r.functions, name, &definition{body: decl.Body, state: in[0]})
	return r.evaluate(in, func(e *expander) {
		e.store(&variable{name: functionPrefix + name, values: []Word{{Text: strconv.Itoa(place)}}})
	})
}

func definedFirst(decl *syntax.FuncDecl, list *syntax.BinaryCmd) *syntax.Stmt {
	first := *list
	first.X = &syntax.Stmt{Cmd: &syntax.FuncDecl{Name: decl.Name, Body: list.X}}
	return &syntax.Stmt{Cmd: &first}
}

// functionsNamed gives the functions that a name may mean, and whether it
// surely means no program.
func (r *reader) functionsNamed(name string, s *state) ([]*definition, bool) {
	all := r.functions[name]
	if len(all) == 0 {
		return nil, false
	}
	if v := s.find(functionPrefix + name); v != nil && len(v.values) == 1 {
		if place, err := strconv.Atoi(v.values[0].Text); err == nil {
			return all[place : place+1], true
		}
	}
	return all, false
}

// call reads a function's body. Its second call of itself, with nothing known,
// stands for all deeper ones.
func (r *reader) call(function *definition, args []Word, caller *state) outcome {
	r.stdout.obscure()
	r.repeats = true
	s := caller.withValues(parameters, args...)
	if function.active > 2 {
		return either(caller.forget())
	}
	if function.active == 2 {
		s = s.forget()
	}
	function.used = true
	function.active++
	outer := r.flow
	r.flow = flow{inFunction: true, calls: outer.calls + 1}
	saved := r.savedPrefix()
	out := r.statement(function.body, s.alone()).union(eitherOf(r.returned))
	r.flow = outer
	function.active--
	return out.each(func(s *state) *state {
		r.spend(len(s.vars))
		for _, v := range s.vars {
			if name, ok := strings.CutPrefix(v.name, saved); ok {
				r.spend(len(s.vars) / 2)
				s = s.with(v.name, nil).with(name, &variable{name: name, values: v.values, exported: v.exported})
			}
		}
		return s.with(parameters, caller.find(parameters))
	})
}

// savedPrefix starts the names of what the present call's locals hide.
func (r *reader) savedPrefix() string {
	return savedPrefix + strconv.Itoa(r.calls) + " "
}

// expandAliases reads a command as each alias of its name would spell it.
// Whether a shell expands aliases is a setting, so the caller reads it as it is too.
func (r *reader) expandAliases(words []Word, s *state) outcome {
	var out outcome
	for _, alias := range r.aliases[words[0].Text] {
		if alias.active > 0 {
			continue
		}
		r.stdout.obscure()
		r.repeats = true
		alias.used = true
		alias.active++
		out = out.union(r.script(alias.text+quote(words[1:]), s))
		alias.active--
	}
	return out
}

// readUnused reads the functions and aliases that the text only defines, since
// an agent's shell may keep them for its next command.
func (r *reader) readUnused() {
	for len(r.defined) > 0 { // reading one may define more
		d := r.defined[0]
		r.defined = r.defined[1:]
		if d.used {
			continue
		}
		r.ifReadable(func() {
			if d.body == nil {
				r.script(d.text, d.state)
				return
			}
			r.call(d, []Word{unknownWords}, d.state)
		})
	}
}

// ifReadable reads text that does not run now, so that it need not be readable.
func (r *reader) ifReadable(read func()) {
	if r.err != nil {
		return
	}
	read()
	if r.budget >= 0 {
		r.err = nil
	}
}

// trap reads a handler as things stand, and as they might when it runs.
func (r *reader) trap(c *Command, s *state) {
	args := c.Args
	if len(args) > 0 && args[0].Text == "--" {
		args = args[1:]
	}
	if len(args) < 2 || strings.HasPrefix(args[0].Text, "-") {
		return
	}
	outer := r.inHandler
	r.repeats = true
	r.inHandler = outer || slices.ContainsFunc(args[1:], func(signal Word) bool {
		return !slices.Contains([]string{"EXIT", "0", "INT", "TERM", "HUP", "SIGINT", "SIGTERM"}, signal.Text)
	})
	r.subshell(func() {
		r.runText(c, args[0], s)
		r.runText(c, args[0], s.forget())
	})
	r.inHandler = outer
}
