package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Limits past which a text is unreadable.
const (
	// MaxBytes is the size of a text, or of all the words of a vector.
	MaxBytes = 1 << 20
	// MaxDepth is how deep groups, substitutions, wrappers and scripts nest.
	MaxDepth = 100
	// MaxCommands is the number of commands, with loops unrolled.
	MaxCommands = 1 << 16

	maxVariables = 1024
	maxWords     = 4096 // from the braces of one word

	// The budget bounds time and memory together. It is spent on each byte
	// that is parsed or expanded, and on each step.
	baseBudget    = 2 << 20
	budgetPerByte = 32
	stepCost      = 16
)

// Read lists the simple commands that Bash could run for text. Its error is an *Error.
func Read(text string) ([]*Command, error) {
	r := newReader(text)
	hasReturns := strings.Contains(text, "\r\n") // a shell on Windows may drop the "\r"
	r.repeats = hasReturns
	r.script(text, startState())
	if hasReturns {
		r.script(strings.ReplaceAll(text, "\r\n", "\n"), startState())
	}
	return r.finish()
}

// ReadArgs is Read for a program and its arguments, which no shell expands.
func ReadArgs(args []string) ([]*Command, error) {
	r := newReader(strings.Join(args, " "))
	var words []Word
	for _, arg := range args {
		words = append(words, Word{Text: arg})
	}
	r.start(words, startState())
	return r.finish()
}

// reader follows a text through every state that the shell could be in.
type reader struct {
	surroundings
	flow

	commands []*Command
	err      *Error
	budget   int
	depth    int
	repeats  bool // the present statement may be read more than once
	parser   *syntax.Parser
	words    slab[Word]
	unlisted slab[Command]

	functions map[string][]*definition
	aliases   map[string][]*definition
	defined   []*definition
	unrolled  int // rounds of the enclosing for loops, multiplied

	untracked     map[string]bool // variables whose value is never known
	readonly      map[string]bool
	mayDropGlobs  bool // the text mentions nullglob
	inHandler     bool // of a trap, which may run between any two commands
	execRedirects []Redirect
	execInput     bool       // exec has replaced the standard input
	consumers     []*Command // in a >(…) of the command being expanded
}

// surroundings is what a command inherits from the syntax around it.
type surroundings struct {
	stdin     *stream // nil for the caller's own, or a file
	stdout    *stream // nil unless it is captured
	redirects []Redirect
	parent    *Command
}

func newReader(text string) *reader {
	r := &reader{
		budget:    baseBudget + budgetPerByte*len(text),
		parser:    syntax.NewParser(syntax.KeepComments(true)),
		unrolled:  1,
		functions: map[string][]*definition{},
		aliases:   map[string][]*definition{},
		untracked: map[string]bool{},
		readonly:  map[string]bool{},
	}
	switch {
	case len(text) > MaxBytes:
		r.fail(fmt.Sprintf("the command is longer than %d bytes", MaxBytes), "split it, and write long content with a file tool")
	case hasMark(text), strings.Contains(text, "\x00"):
		r.fail("the command holds a NUL or a Unicode noncharacter", "write it as an escape, or leave it out")
	}
	return r
}

func (r *reader) finish() ([]*Command, error) {
	r.readUnused()
	if r.err != nil {
		return nil, r.err
	}
	return distinct(r.commands), nil
}

func (r *reader) fail(cause, cure string) {
	if r.err == nil {
		r.err = &Error{Cause: cause, Cure: cure}
	}
}

func (r *reader) failHidden(where string) {
	r.fail("a command may be hidden in "+where, "run it as a command of its own")
}

// exhaust fails for a limit. Unlike other failures, nothing takes it back.
func (r *reader) exhaust(cause string) {
	r.budget = -1
	r.fail(cause, "split it into simpler commands, with their words written out")
}

// spend takes from the budget, and reports whether reading goes on.
func (r *reader) spend(cost int) bool {
	r.budget -= cost
	if r.budget < 0 {
		r.exhaust("the command expands to too much")
	}
	return r.err == nil
}

// enter goes one level down. If it reports true, leave must follow.
func (r *reader) enter() bool {
	if r.depth >= MaxDepth {
		r.exhaust(tooDeep)
	}
	if !r.spend(stepCost) {
		return false
	}
	r.depth++
	return true
}

func (r *reader) leave() {
	r.depth--
}

// list records a command in the present surroundings.
func (r *reader) list(c *Command, s *state) {
	c.mayRepeat = r.repeats
	c.Dir = s.dir
	c.Env = s.env
	c.Parent = r.parent
	c.Redirects = r.redirects
	if len(r.execRedirects) > 0 {
		c.Redirects = slices.Concat(r.execRedirects, r.redirects)
	}
	if r.stdin != nil {
		c.Input = slices.Clip(r.stdin.from)
		c.Stdin = r.stdin.spelled()
		r.spend(len(c.Stdin) / 2)
	}
	if r.stdout != nil {
		r.stdout.from = append(r.stdout.from, c)
	}
	if len(r.commands) >= MaxCommands {
		r.exhaust(fmt.Sprintf("the text holds more than %d commands", MaxCommands))
	}
	r.spend(stepCost + weight(c.Args) + len(c.Dir) + len(c.Input) + len(c.Env) + stepCost*len(c.Redirects))
	r.commands = append(r.commands, c)
}

// weight is what it costs to copy words.
func weight(words []Word) int {
	total := 0
	for _, word := range words {
		total += stepCost + len(word.Text) + len(word.From)
	}
	return total
}
