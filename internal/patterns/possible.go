package patterns

import (
	"regexp"
	"regexp/syntax"
)

// CanMatch is false for an expression that needs text before its ^ or after
// its $, or a character from an empty class.
func CanMatch(expression *regexp.Regexp) bool {
	parsed, _ := syntax.Parse(expression.String(), syntax.Perl) // as regexp.Compile has done
	program, _ := syntax.Compile(parsed.Simplify())
	seen := map[state]bool{}
	pending := []state{{at: uint32(program.Start)}}
	for len(pending) > 0 {
		current := pending[0]
		pending = pending[1:]
		if seen[current] {
			continue
		}
		seen[current] = true
		instruction := &program.Inst[current.at]
		if instruction.Op == syntax.InstMatch {
			return true
		}
		pending = append(pending, current.after(instruction)...)
	}
	return false
}

// A state is a place in an expression's program, and what was passed on the way to it.
type state struct {
	at       uint32
	readText bool
	pastEnd  bool // a $ was passed, so no text may follow
}

// after returns the states that an instruction can lead to.
func (s state) after(instruction *syntax.Inst) []state {
	next := s
	next.at = instruction.Out
	switch instruction.Op {
	case syntax.InstFail:
		return nil
	case syntax.InstAlt, syntax.InstAltMatch:
		other := s
		other.at = instruction.Arg
		return []state{next, other}
	case syntax.InstEmptyWidth:
		anchors := syntax.EmptyOp(instruction.Arg)
		if s.readText && anchors&syntax.EmptyBeginText != 0 {
			return nil
		}
		next.pastEnd = s.pastEnd || anchors&syntax.EmptyEndText != 0
	case syntax.InstCapture, syntax.InstNop:
	default: // one character
		if s.pastEnd || len(instruction.Rune) == 0 {
			return nil
		}
		next.readText = true
	}
	return []state{next}
}
