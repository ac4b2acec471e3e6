package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// stream is what flows through a pipe, a substitution or a here-document.
type stream struct {
	text     []byte
	obscured bool // text is not all of it
	taken    bool // text was all of it, until a command read some
	from     []*Command
}

func (s *stream) obscure() {
	if s != nil {
		s.obscured = true
	}
}

// spelled is the text that is known to be in the stream.
func (s *stream) spelled() string {
	if s.obscured && !s.taken {
		return Unknown
	}
	return string(s.text)
}

// consume notes that a command may have read some of the stream.
func (s *stream) consume() {
	if s != nil && !s.obscured {
		s.obscured = true
		s.taken = true
	}
}

// take gives the content. How much of it is left for a later reader is unknown.
func (s *stream) take() Word {
	if s == nil {
		return unknownWord
	}
	word := Word{Text: Unknown, From: slices.Clip(s.from)}
	if !s.obscured {
		word.Text = string(s.text)
	}
	s.consume()
	return word
}

// capture reads statements in a subshell, and gives their output.
func (r *reader) capture(stmts []*syntax.Stmt, s *state) *stream {
	outer := r.surroundings
	output := &stream{}
	r.stdout = output
	r.redirects = nil
	r.subshell(func() { r.statements(stmts, s.alone()) })
	r.surroundings = outer
	return output
}

func (e *expander) processSubstitution(part *syntax.ProcSubst) Word {
	word := Word{Text: "/dev/fd/63"}
	if part.Op != syntax.CmdOut {
		word.content = e.capture(part.Stmts, e.state)
		word.From = slices.Clip(word.content.from)
		return word
	}
	stdin := e.stdin
	first := len(e.commands)
	e.stdin = &stream{obscured: true}
	e.capture(part.Stmts, e.state)
	e.stdin = stdin
	e.consumers = append(e.consumers, e.commands[first:]...)
	return word
}

// feedConsumers connects the commands of each >(…) past the first few to those
// that may write to it.
func (r *reader) feedConsumers(waiting int, writers []*Command) {
	for _, consumer := range r.consumers[waiting:] {
		if r.spend(stepCost * len(writers)) {
			consumer.Input = slices.Concat(consumer.Input, writers)
		}
	}
	r.consumers = r.consumers[:waiting]
}

// redirect applies redirections to the surroundings, and reports whether one
// may fail, so that the command does not run.
func (e *expander) redirect(redirects []*syntax.Redirect) bool {
	mayFail := false
	for _, redirect := range redirects {
		descriptor := ""
		if redirect.N != nil {
			descriptor = redirect.N.Value
		}
		if name, ok := strings.CutPrefix(descriptor, "{"); ok {
			e.forget(strings.TrimSuffix(name, "}"))
		}
		var input *stream
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
			body := e.hereDocument(redirect)
			input = &stream{text: []byte(body.Text), from: body.From}
		default:
			before := len(e.redirects)
			input = e.open(redirect)
			duplicates := redirect.Op == syntax.DplIn || redirect.Op == syntax.DplOut
			mayFail = mayFail || (duplicates && !listed("0 1 2", redirect.Word.Lit()))
			mayFail = mayFail || slices.ContainsFunc(e.redirects[before:], func(file Redirect) bool {
				return file.Path.Text != "/dev/null"
			})
		}
		reads := strings.HasPrefix(redirect.Op.String(), "<")
		switch {
		case descriptor == "0", descriptor == "" && reads:
			e.stdin = input
		case descriptor == "1", descriptor == "":
			e.stdout.obscure()
		}
	}
	return mayFail
}

// open records the file of a redirection, and gives what can be read from it
// if it is a pipe.
func (e *expander) open(redirect *syntax.Redirect) *stream {
	var input *stream
	for _, target := range e.fields([]*syntax.Word{redirect.Word}) {
		duplicates := redirect.Op == syntax.DplIn || (redirect.Op == syntax.DplOut && strings.Trim(target.Text, "0123456789-") == "")
		switch {
		case target.content != nil:
			input = target.content
			continue
		case duplicates, isDescriptor(target.Text):
			input = &stream{obscured: true, from: e.stdin.take().From}
		}
		if duplicates {
			continue
		}
		e.spend(stepCost * len(e.redirects))
		e.redirects = append(slices.Clip(e.redirects), Redirect{
			Path:  target,
			Read:  redirect.Op == syntax.RdrIn || redirect.Op == syntax.RdrInOut,
			Write: redirect.Op != syntax.RdrIn,
			Dir:   e.state.dir,
		})
	}
	return input
}

// isDescriptor reports whether a path may name an open pipe, and no file.
func isDescriptor(file string) bool {
	if !strings.Contains(file, "dev") && !strings.Contains(file, "proc") {
		return false
	}
	file = resolve("/", file)
	return file == "/dev/stdin" || strings.HasPrefix(file, "/dev/fd/") || strings.HasPrefix(file, "/proc/") || strings.HasPrefix(file, "/dev/tcp/")
}

// listRedirects records the redirections that no program has, if there are any.
func (r *reader) listRedirects(outer surroundings, s *state) {
	if len(r.redirects) > len(outer.redirects) {
		r.list(&Command{}, s)
	}
}

func startsLine(text, prefix string) bool {
	return strings.HasPrefix(text, prefix) || strings.Contains(text, "\n"+prefix)
}

func (e *expander) hereDocument(redirect *syntax.Redirect) Word {
	if redirect.Op == syntax.WordHdoc {
		word := e.join(redirect.Word, unquoted)
		return word.withText(word.Text + "\n")
	}
	mode := inDocument
	if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		mode = verbatim
	}
	body := e.join(redirect.Hdoc, mode)
	if redirect.Op == syntax.DashHdoc {
		var text strings.Builder
		for line := range strings.Lines(body.Text) {
			text.WriteString(strings.TrimLeft(line, "\t"))
		}
		body.Text = text.String()
	}
	// Bash also ends the document at a line that a continuation makes the
	// delimiter, and in $(…) at one that a ")" follows. The parser reads on.
	end := strings.ReplaceAll(e.join(redirect.Word, inOperand).Text, `\`, "")
	if startsLine(body.Text, end+"\n") || (e.stdout != nil && startsLine(body.Text, end+")")) {
		e.fail("the end of a here-document can be read in two ways", "put its delimiter alone on one line")
	}
	return body
}
