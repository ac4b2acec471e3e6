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
	type state struct {
		at           uint32
		begun, ended bool
	}
	seen := map[state]bool{}
	for pending := []state{{at: uint32(program.Start)}}; len(pending) > 0; {
		s := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[s] {
			continue
		}
		seen[s] = true
		step := &program.Inst[s.at]
		open := true
		switch step.Op {
		case syntax.InstMatch:
			return true
		case syntax.InstFail:
			open = false
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, state{step.Arg, s.begun, s.ended})
		case syntax.InstEmptyWidth:
			open = !s.begun || syntax.EmptyOp(step.Arg)&syntax.EmptyBeginText == 0
			s.ended = s.ended || syntax.EmptyOp(step.Arg)&syntax.EmptyEndText != 0
		case syntax.InstCapture, syntax.InstNop:
		default:
			s.begun = true
			open = !s.ended && len(step.Rune) > 0
		}
		s.at = step.Out
		if open {
			pending = append(pending, s)
		}
	}
	return false
}
