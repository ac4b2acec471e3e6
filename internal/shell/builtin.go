package shell

import (
	"slices"
	"strings"
)

// builtin follows what a builtin does to the shell. Any other program leaves it as it is.
func (r *reader) builtin(c *Command, s *state) outcome {
	switch c.Program {
	case "cd", "pushd", "popd":
		return outcome{ok: states{r.expander(s).changeFolder(c)}, stayed: s.alone()}
	case "break", "continue", "return", "exit":
		return r.jump(c, s)
	case "true", ":":
		return outcome{ok: s.alone()}
	case "compgen":
		if flags, _ := (options{valued: "-C -W -A -G -P -S -X -o"}).parse(c.Args); flags.has("-C") || hasSubstitution(joinWords(c.Args, " ").Text) {
			r.failHidden("compgen")
		}
	case "eval":
		return r.runText(c, joinWords(afterDashes(c.Args), " "), s)
	case "source", ".":
		return r.sourceFile(c, s)
	case "command", "builtin":
		flags, words := options{}.parse(c.Args)
		out := either(s)
		if len(words) > 0 && !flags.has("-v -V") {
			r.under(c, func() { out = r.execute(words, s) })
		}
		return out
	case "trap":
		r.trap(c, s)
	case "exec":
		r.execRedirects = c.Redirects
		r.execInput = r.execInput || r.stdin != nil
	case "alias", "hash":
		r.defineAliases(c, s)
	default:
		e := expander{reader: r, state: s}
		e.changeVariables(c)
		return either(e.state)
	}
	return either(s)
}

func afterDashes(args []Word) []Word {
	if len(args) > 0 && args[0].Text == "--" {
		return args[1:]
	}
	return args
}

func (r *reader) sourceFile(c *Command, s *state) outcome {
	args := afterDashes(c.Args)
	if len(args) == 0 {
		return either(s)
	}
	script, ok := r.scriptIn(args[0])
	if !ok {
		return either(s)
	}
	inner := s
	if len(args) > 1 {
		inner = s.withValues(parameters, args[1:]...)
	}
	outer := r.flow
	r.inFunction = true
	r.returned = nil
	out := r.runText(c, script, inner).union(eitherOf(r.returned))
	r.inFunction = outer.inFunction
	r.returned = outer.returned
	if len(args) == 1 {
		return out
	}
	return out.each(func(after *state) *state { return after.withValues(parameters, unknownWords) })
}

func (r *reader) defineAliases(c *Command, s *state) {
	flags, args := options{valued: "-p"}.parse(c.Args)
	program, hashed := flags.value("-p")
	for _, arg := range args {
		name, text, found := strings.Cut(arg.Text, "=")
		if c.Program == "hash" {
			text = quote([]Word{program})
			found = hashed
		}
		if found {
			r.define(r.aliases, name, &definition{text: text, state: s})
		}
	}
}

func (e *expander) changeFolder(c *Command) *state {
	_, args := options{}.parse(c.Args)
	here := Word{Text: e.state.dir}
	stack := []Word{unknownWords}
	if v := e.state.find(folderStack); v != nil && len(v.values) > 0 {
		stack = v.values
	}
	e.spend(weight(stack))
	target := unknownWord
	plain := len(args) == len(afterDashes(c.Args))
	switch {
	case c.Program == "cd" && len(args) == 0:
		target = e.scalar(e.state, "HOME")
	case c.Program == "cd" && args[0].Text == "-":
		target = e.scalar(e.state, "OLDPWD")
	case c.Program == "cd":
		target = args[0]
	case c.Program == "pushd" && plain && len(args) == 1 && !strings.HasPrefix(args[0].Text, "+"):
		target = args[0]
		e.setAll(folderStack, slices.Concat([]Word{here}, stack))
	case c.Program == "popd" && len(c.Args) == 0:
		target = stack[0]
		e.setAll(folderStack, stack[1:])
	default:
		e.setAll(folderStack, nil)
	}
	if e.state.find("CDPATH") != nil && !strings.HasPrefix(target.Text, "/") && !strings.HasPrefix(target.Text, ".") && !hasMark(target.Text) {
		target.Text = Unknown + "/" + target.Text
	}
	e.setAll("OLDPWD", []Word{here})
	return e.state.with("PWD", nil).in(target)
}

// changeVariables follows the builtins that set variables.
func (e *expander) changeVariables(c *Command) {
	switch c.Program {
	case "export", "local", "declare", "typeset", "readonly":
		var assignments []assignment
		for _, arg := range c.Args {
			assignments = append(assignments, splitAssignment(arg))
		}
		e.declare(c.Program, assignments)
	case "read":
		e.readInto(c, options{valued: "-a -d -i -n -N -p -t -u"})
	case "mapfile", "readarray":
		e.readInto(c, options{valued: "-d -n -O -s -u -C -c"})
	case "getopts", "wait":
		for _, arg := range c.Args[min(1, len(c.Args)):] {
			if arg.Known() {
				e.forget(arg.Text)
			}
		}
	case "printf":
		e.printInto(c.Args)
	case "let":
		e.evaluateText(joinWords(c.Args, " ").Text)
	case "test", "[":
		for i := 1; i < len(c.Args); i++ {
			if c.Args[i-1].Text == "-v" {
				e.subscript(c.Args[i].Text)
			}
		}
	case "unset":
		e.unset(c.Args)
	case "set":
		e.setParameters(c.Args)
	case "shift":
		e.shift(c.Args)
	}
}

func (e *expander) readInto(c *Command, known options) {
	flags, names := known.parse(c.Args)
	if flags.has("-C") {
		e.failHidden("the callback of " + c.Program)
	}
	if array, ok := flags.value("-a"); ok {
		names = []Word{array}
	}
	input := Word{Text: Unknown, Splits: true, From: slices.Clip(c.Input)}
	for _, name := range names {
		e.forget(name.Text)
		if e.state.find(name.Text) != nil {
			e.setAll(name.Text, []Word{input})
		}
	}
}

func (e *expander) printInto(args []Word) {
	flags, rest := options{valued: "-v"}.parse(args)
	name, ok := flags.value("-v")
	if !ok {
		return
	}
	e.forget(name.Text)
	if text, known := e.printf(rest); known && e.state.find(name.Text) != nil {
		text, _, _ = strings.Cut(text, "\x00")
		e.set(name.Text, Word{Text: text})
	}
}

func (e *expander) unset(args []Word) {
	flags, names := options{}.parse(args)
	for _, name := range names {
		if len(e.functions[name.Text]) > 0 {
			e.state = e.state.with(functionPrefix+name.Text, nil)
		}
		switch {
		case !name.literal():
			e.spend(stepCost * len(e.state.vars))
			e.state = e.state.child().forget()
		case flags.has("-f"):
		case e.calls > 0, strings.Contains(name.Text, "["): // a hidden value may come back
			e.forget(name.Text)
		default:
			e.setAll(name.Text, nil)
			e.export(name.Text, false)
		}
	}
}

func (e *expander) setParameters(args []Word) {
	_, rest := shellFlags(args)
	ended := slices.ContainsFunc(args, func(arg Word) bool { return arg.Text == "--" })
	if len(rest) > 0 || ended {
		e.setAll(parameters, rest)
	}
}
