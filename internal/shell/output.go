package shell

import (
	"path"
	"slices"
	"strings"
)

// writeOutput follows what a program does to the streams around it.
func (r *reader) writeOutput(c *Command, s *state) {
	text := ""
	known := false
	if r.stdout != nil && !r.stdout.obscured {
		text, known = r.output(c, s)
	}
	if known && r.spend(len(text)) {
		r.stdout.text = append(r.stdout.text, text...)
		return
	}
	r.stdout.obscure()
	r.stdin.consume()
}

// output is what a program prints, for the few that texts use to spell others.
func (r *reader) output(c *Command, s *state) (string, bool) {
	args := c.Args
	if slices.ContainsFunc(args, func(arg Word) bool { return arg.Glob }) {
		return "", false
	}
	oneOperand := len(args) == 1 && !isFlag(args[0].Text)
	switch c.Program {
	case "cd", "true", ":":
		return "", len(args) == 0 || args[0].Text != "-"
	case "echo":
		return echo(args)
	case "printf":
		return r.printf(args)
	case "pwd":
		return s.dir + "\n", true
	case "tee":
		return r.stdin.take().Text, true
	case "cat":
		if len(args) == 0 || (oneOperand && args[0].Text == "-") {
			return r.stdin.take().Text, true
		}
	case "which", "command", "type", "whence":
		return located(c)
	case "git":
		return gitFolder(args)
	case "basename":
		if oneOperand && args[0].literal() {
			return path.Base(args[0].Text) + "\n", true
		}
	case "dirname":
		if oneOperand && args[0].literal() && len(args[0].Text) > 1 {
			return path.Dir(strings.TrimSuffix(args[0].Text, "/")) + "\n", true
		}
	}
	return "", false
}

// gitFolder is the output of git rev-parse --git-dir and its like.
func gitFolder(args []Word) (string, bool) {
	if len(args) < 2 || args[0].Text != "rev-parse" {
		return "", false
	}
	last := args[len(args)-1].Text
	if args[len(args)-2].Text == "--git-path" {
		return Unknown + "/.git/" + last + "\n", true
	}
	return Unknown + "/.git\n", listed("--git-dir --absolute-git-dir --git-common-dir", last)
}

// located is the output of "which NAME" and its like.
func located(c *Command) (string, bool) {
	args := c.Args
	if c.Program != "which" {
		if len(args) == 0 || !slices.Contains([]string{"-v", "-p", "-P"}, args[0].Text) {
			return "", false
		}
		args = args[1:]
	}
	if len(args) != 1 || isFlag(args[0].Text) {
		return "", false
	}
	return Unknown + "/" + args[0].Text + "\n", true
}

func echo(args []Word) (string, bool) {
	flags := ""
	for len(args) > 0 && isFlag(args[0].Text) && strings.Trim(args[0].Text[1:], "neE") == "" {
		flags += args[0].Text
		args = args[1:]
	}
	text := joinWords(args, " ").Text
	if strings.Contains(text, `\`) {
		// Without -e, shells differ on whether echo reads escapes.
		if strings.LastIndex(flags, "e") <= strings.LastIndex(flags, "E") || hasOddEscape(text) {
			return "", false
		}
		text = decodeEscapes(text)
	}
	if !strings.Contains(flags, "n") {
		text += "\n"
	}
	return text, true
}

// hasOddEscape reports an escape that echo and %b read otherwise than $'…'.
func hasOddEscape(text string) bool {
	for {
		_, after, found := strings.Cut(text, `\`)
		if !found {
			return false
		}
		if after == "" || !strings.ContainsAny(after[:1], `abefnrtvx\`) {
			return true
		}
		text = after[1:]
	}
}

// printf knows the formats %s, %b and %%.
func (r *reader) printf(args []Word) (string, bool) {
	if len(args) > 0 && args[0].Text == "--" {
		args = args[1:]
	}
	if len(args) == 0 || !args[0].literal() || isFlag(args[0].Text) || strings.Contains(args[0].Text, `\c`) {
		return "", false
	}
	format := args[0].Text
	args = args[1:]
	var text strings.Builder
	for r.spend(len(format)) {
		left, ok := formatOnce(&text, format, args)
		if !ok {
			break
		}
		if len(left) == 0 || len(left) == len(args) {
			return text.String(), true
		}
		args = left
	}
	return "", false
}

// formatOnce prints one pass of a format, and gives the arguments that are left.
func formatOnce(text *strings.Builder, format string, args []Word) ([]Word, bool) {
	for {
		before, after, found := strings.Cut(format, "%")
		text.WriteString(decodeEscapes(before))
		if !found {
			return args, true
		}
		if after == "" || !strings.ContainsAny(after[:1], "%sb") {
			return nil, false
		}
		format = after[1:]
		switch {
		case after[0] == '%':
			text.WriteByte('%')
			continue
		case len(args) == 0:
			continue
		case after[0] == 's':
			text.WriteString(args[0].Text)
		case hasOddEscape(args[0].Text):
			return nil, false
		default:
			text.WriteString(decodeEscapes(args[0].Text))
		}
		args = args[1:]
	}
}
