package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// launch reads what a program starts, if it is one that starts others.
func (r *reader) launch(c *Command, s *state) {
	if c.Wraps {
		return
	}
	// A file system may ignore case, and macOS has GNU's tools with a g.
	name := strings.TrimSuffix(strings.ToLower(c.Program), ".exe")
	if listed("gtimeout genv gnice gnohup gstdbuf gtime gxargs gfind", name) {
		name = name[1:]
	}
	switch {
	case shells[name]:
		r.shell(c, s)
	case name == "xargs":
		r.xargs(c, s)
	case name == "parallel":
		r.parallel(c, s)
	case name == "find":
		r.find(c, s)
	case name == "fd", name == "fdfind":
		r.fd(c, s)
	case listed("python pypy py", strings.TrimRight(name, "0123456789.")):
		r.python(c, s)
	case name == "git":
		r.gitSettings(c, s)
		r.unwrap(c, name, c.Args, s)
	default:
		r.unwrap(c, name, c.Args, s)
	}
}

func (r *reader) startUnder(c *Command, words []Word, s *state) {
	r.under(c, func() { r.start(words, s) })
}

// unwrap reads the arguments of the wrapper of that name, if there is one.
func (r *reader) unwrap(c *Command, name string, args []Word, s *state) {
	w, ok := wrappers[name]
	if !ok || !r.enter() {
		return
	}
	defer r.leave()
	found, words := w.parse(args)
	if found.has(w.inert) || found.has("--help --version") {
		return
	}
	if w.elsewhere {
		s = s.in(unknownWord)
	}
	for _, f := range found {
		switch {
		case listed(w.folder, f.name):
			s = s.in(f.value)
			r.spend(len(s.dir))
		case listed(w.script, f.name):
			r.runShell(c, f.value, nil, s)
		case listed(w.split, f.name):
			r.splitString(c, f.value, words, s)
			return
		}
	}
	switch {
	case found.has(w.script):
	case !w.group:
		r.startWrapped(c, w, found, words, s)
	case len(words) > 0:
		r.unwrap(c, name+" "+words[0].Text, words[1:], s)
	}
}

// parse gives a wrapper's flags, and the words of the command.
func (w wrapper) parse(args []Word) (flags, []Word) {
	startsAtOnce := len(args) > 0 && !isFlag(args[0].Text) && !w.anywhere && w.operands == 0
	if startsAtOnce {
		return nil, args
	}
	known := options{valued: w.valued + " " + w.folder + " " + w.script, attached: w.attached, last: w.split, anywhere: w.anywhere}
	found, words := known.parse(args)
	if w.anywhere {
		return found, nil
	}
	if w.operands == 0 {
		return found, words
	}
	more, words := known.parse(words[min(w.operands, len(words)):])
	return append(found, more...), words
}

func (r *reader) startWrapped(c *Command, w wrapper, found flags, words []Word, s *state) {
	if w.assigns {
		e := r.expander(s)
		words = e.takeAssignments(words)
		s = e.state
	}
	if w.packages && len(words) > 0 {
		words = slices.Concat([]Word{words[0].withText(withoutVersion(words[0].Text))}, words[1:])
	}
	switch {
	case len(words) == 0:
		if w.opens || found.has(w.shell) {
			r.runInput(c, standardInput, nil, s)
		}
	case w.joins && c.Program == "watch" && found.has("-x --exec"):
		r.startUnder(c, words, s)
	case w.joins && c.Program == "git" && len(words) > 1: // only the first word is a script
		r.runShell(c, words[0].withText(words[0].Text+quote(words[1:])), nil, s)
	case w.joins, found.has(w.shell) && (len(words) == 1 || !w.assigns):
		r.runShell(c, joinWords(words, " "), nil, s)
	default:
		r.startUnder(c, words, s)
	}
}

// takeAssignments exports the NAME=VALUE words before a command, and gives the rest.
func (e *expander) takeAssignments(words []Word) []Word {
	for ; len(words) > 0; words = words[1:] {
		a := splitAssignment(words[0])
		switch {
		case words[0].Text == "-":
		case words[0].Text == Unknown && words[0].Splits && len(words) > 1: // env $(cat file) program
		case a.bare:
			return words
		case strings.HasPrefix(a.name, "BASH_FUNC_"):
			e.failHidden("an exported function")
		case syntax.ValidName(a.name):
			e.assign(a)
			e.export(a.name, true)
		}
	}
	return nil
}

func withoutVersion(name string) string {
	if i := strings.IndexAny(name[min(1, len(name)):], "@=<>"); i >= 0 {
		return name[:i+1]
	}
	return name
}

// splitString reads env -S, which splits its value much as a shell would.
func (r *reader) splitString(c *Command, text Word, rest []Word, s *state) {
	if strings.ContainsAny(text.Text, `\#`) {
		r.fail("env -S has an escape or a comment", "write the words out, without -S")
	}
	r.under(c, func() {
		r.subshell(func() { r.script("env "+text.Text+quote(rest), s) })
	})
}

// python reads python -m MODULE as the program of that name.
func (r *reader) python(c *Command, s *state) {
	found, args := options{valued: "-m -c -W -X", last: "-m -c"}.parse(c.Args)
	if module, ok := found.value("-m"); ok {
		r.startUnder(c, slices.Concat([]Word{module}, args), s)
	}
}
