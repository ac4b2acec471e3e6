package script

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// Limits on one script. Past any of them, it is refused.
const (
	MaxBytes = 512 << 10
	MaxCalls = 1024

	maxBrackets = 32 << 10 // the parser does not limit the depth of a pattern
	maxNesting  = 64       // of statements, and of expressions
	maxDepth    = 1500
	maxSteps    = 1_000_000
	maxText     = 32 << 20 // bytes of all the strings that are built
	maxWalks    = 16
)

// Limits on precision. Past any of them, a value or a count is unknown.
const (
	maxTurns       = 256
	maxChoices     = 64
	maxUnrollSteps = 50_000
)

// The parser hands each name up through every enclosing scope, so its own limits, of 1000 levels, allow minutes of work.
func init() {
	js.NestedStmtLimit = maxNesting
	js.NestedExprLimit = maxNesting
}

// A Call is one tools.NAME(…), in one turn of its loops and with one choice of its arguments.
type Call struct {
	Name string
	// Argument is decoded JSON, with the caller's marker wherever it cannot be worked out.
	Argument   any
	HasUnknown bool
	// Repeats says that the call may be made any number of times.
	Repeats bool
}

// Read returns every call that a script may make. It puts marker in the place
// of unknown values. Its error says how to write the script so that it can be read.
func Read(source string, marker any) ([]Call, error) {
	module, err := parseModule(source)
	if err != nil {
		return nil, err
	}
	known := &facts{reassigned: map[*js.Var]kind{}, changed: map[js.INode]bool{}}
	var spent cost
	for range maxWalks {
		known.isNew = false
		w := walk{facts: known, cost: &spent, firstStep: spent.steps, marker: marker, visited: map[*js.BlockStmt]bool{}}
		w.module(module)
		if w.err != nil {
			return nil, w.err
		}
		if !known.isNew {
			return w.calls, nil
		}
	}
	return nil, errTooComplex
}

var errTooComplex = errors.New("it takes too many steps to work out; split it into shorter scripts")

func parseModule(source string) (*js.AST, error) {
	if len(source) > MaxBytes {
		return nil, fmt.Errorf("it is longer than %d KiB; split it into shorter scripts", MaxBytes>>10)
	}
	if strings.Count(source, "[")+strings.Count(source, "{") > maxBrackets {
		return nil, fmt.Errorf("it has more than %d opening brackets; split it into shorter scripts", maxBrackets)
	}
	module, err := js.Parse(parse.NewInputString(source), js.Options{Inline: true})
	if at, hasPosition := errors.AsType[*parse.Error](err); hasPosition { // its own text quotes the script
		return nil, fmt.Errorf("it is not valid JavaScript, or is nested too deeply, at line %d, column %d; send plain source text", at.Line, at.Column)
	}
	if err != nil {
		return nil, errors.New("it is not valid JavaScript; send plain source text")
	}
	return module, nil
}

// facts are what the walks have learned. They only grow.
type facts struct {
	reassigned map[*js.Var]kind  // variables that are no constants, and what they may hold
	changed    map[js.INode]bool // where objects are made that may change
	// redefinesMethods says that some object may have its own map, join or the like.
	redefinesMethods bool
	// changesBuiltins says that String or a prototype may have new properties.
	changesBuiltins bool
	isNew           bool // the current walk has added one
}

func (f *facts) learn(fact *bool) {
	f.isNew = f.isNew || !*fact
	*fact = true
}

// cost is what all the walks of a script have spent.
type cost struct{ steps, text int }

// A walk is one pass over a script. After its first error it does no more.
type walk struct {
	*facts
	*cost
	firstStep int
	marker    any

	calls []Call
	err   error

	depth    int
	repeats  bool   // the code at hand may run any number of times
	frame    *frame // nil outside functions
	closures []*function
	escaped  []escapedFunction
	visited  map[*js.BlockStmt]bool // the bodies of functions
}

func (w *walk) module(module *js.AST) {
	w.body(module.List, newScope(nil))
	for w.err == nil && len(w.escaped)+len(w.closures) > 0 {
		w.nextUncalled()
	}
}

func (w *walk) refuse(format string, args ...any) value {
	if w.err == nil {
		w.err = fmt.Errorf(format, args...)
	}
	return anything
}

// refuseUse refuses a part of the language through which tools could be reached unseen.
func (w *walk) refuseUse(what string) value {
	return w.refuse("it uses %.80s, which could hide a call; leave that out, and write each call as tools.NAME({…})", what)
}

// spend counts steps, and reports whether the walk may go on.
func (w *walk) spend(steps int) bool {
	w.steps += steps
	isOver := w.steps > maxSteps || w.text > maxText || w.depth > maxDepth
	if isOver && w.err == nil {
		w.err = errTooComplex
	}
	return w.err == nil
}

// spendText is spend for the bytes of a string that is about to be built or searched.
func (w *walk) spendText(bytes int) bool {
	w.text += bytes
	return w.spend(1)
}

// enter takes a step down. It must be followed by leave.
func (w *walk) enter() bool {
	w.depth++
	return w.spend(1)
}

func (w *walk) leave() { w.depth-- }

// repeatedly walks code that may run any number of times.
func (w *walk) repeatedly(code func()) {
	before := w.repeats
	w.repeats = true
	code()
	w.repeats = before
}

// canUnroll reports whether a loop is to be followed turn by turn. One of no
// turns is not, because a call in it still counts.
func (w *walk) canUnroll(turns int) bool {
	return turns > 0 && turns <= maxTurns && w.steps-w.firstStep < maxUnrollSteps
}
