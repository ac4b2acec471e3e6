package shell

import (
	"slices"
	"strings"
)

// runText reads a script that c runs in the state s.
func (r *reader) runText(c *Command, script Word, s *state) outcome {
	r.stdout.obscure()
	c.Script = slices.Concat(c.Script, script.From)
	if !script.Known() {
		c.RunsUnknown = true
		if strings.Trim(script.Text, Unknown+whitespace) == "" {
			return either(s)
		}
	}
	var out outcome
	r.under(c, func() { out = r.script(script.Text, s) })
	return out
}

// runShell reads a script that c gives to a new shell, with its $0, $1 and so on.
func (r *reader) runShell(c *Command, script Word, args []Word, s *state) {
	r.spend(4 * len(s.vars))
	s = s.child()
	switch {
	case len(args) == 0:
		s = s.withValues(parameters)
	case args[0].single():
		s = s.withValues("0", args[0]).withValues(parameters, args[1:]...)
	default:
		s = s.withValues("0", args[0]).withValues(parameters, args...)
	}
	r.subshell(func() {
		r.calls = 0
		r.runText(c, script, s)
	})
}

// scriptIn gives the script that a shell reads from a path, unless that is a
// file, or the terminal.
func (r *reader) scriptIn(file Word) (Word, bool) {
	switch {
	case file.content != nil:
		return file.content.take(), true
	case slices.Contains([]string{"-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"}, file.Text):
		return r.stdin.take(), r.stdin != nil || r.execInput
	case isDescriptor(file.Text):
		return Word{Text: Unknown, From: r.stdin.take().From}, true
	}
	return Word{}, false
}

var standardInput = Word{Text: "-"}

// runInput reads the script that a new shell finds at a path.
func (r *reader) runInput(c *Command, file Word, args []Word, s *state) {
	script, ok := r.scriptIn(file)
	if !ok {
		return
	}
	stdin := r.stdin
	if file.content == nil { // what is left of the input is the script, which is read here
		r.stdin = nil
	}
	r.runShell(c, script, slices.Concat([]Word{c.Path}, args), s)
	r.stdin = stdin
}

var shells = setOf("sh bash rbash zsh dash ash ksh ksh93 mksh pdksh yash posh hush fish csh tcsh")

// shell reads the arguments of sh and its like.
func (r *reader) shell(c *Command, s *state) {
	flags, args := shellFlags(c.Args)
	switch {
	case strings.Contains(flags, "n") && !strings.ContainsAny(flags, "i+"): // it only parses
	case strings.Contains(flags, "c"):
		if len(args) > 0 {
			r.runShell(c, args[0], args[1:], s)
		}
	case len(args) == 0, strings.Contains(flags, "s"):
		r.runInput(c, standardInput, args, s)
	case args[0].Text == Unknown && (r.stdin != nil || args[0].Splits) && len(args) > 1:
		// It may be -c, or a file with arguments.
		c.RunsUnknown = true
	default:
		r.runInput(c, args[0], args[1:], s)
	}
}

// shellFlags gives the letters of a shell's flags, and the words after them.
func shellFlags(args []Word) (string, []Word) {
	var letters strings.Builder
	for len(args) > 0 {
		flag := args[0].Text
		size := 1
		switch {
		case flag == "--", flag == "-":
			return letters.String(), args[1:]
		case flag == "--rcfile", flag == "--init-file":
			size = 2
		case flag == "--command":
			letters.WriteString("c")
		case strings.HasPrefix(flag, "--"), flag == "-login", flag == "-norc", flag == "-noprofile", flag == "-noediting", flag == "-posix":
		case isFlag(flag), strings.HasPrefix(flag, "+"):
			letters.WriteString(flag)
			size += strings.Count(flag, "o") + strings.Count(flag, "O")
		default:
			return letters.String(), args
		}
		args = args[min(size, len(args)):]
	}
	return letters.String(), nil
}
