package patterns

import (
	"regexp/syntax"
	"slices"
	"strings"
)

const maxWords = 64

// needed returns ASCII words of which every match holds one, letter case
// aside, or nil if it knows of none.
func needed(expression *syntax.Regexp) []string {
	switch expression.Op {
	case syntax.OpLiteral:
		var best []string
		for run := range strings.FieldsFuncSeq(string(expression.Rune), func(c rune) bool { return c >= 0x80 }) {
			if len(run) >= window && len(run) > shortest(best) {
				best = []string{run}
			}
		}
		return best
	case syntax.OpRepeat:
		if expression.Min == 0 {
			return nil
		}
		return needed(expression.Sub[0])
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		var best []string
		for _, part := range expression.Sub {
			if words := needed(part); shortest(words) > shortest(best) {
				best = words
			}
		}
		return best
	case syntax.OpAlternate:
		var all []string
		for _, branch := range expression.Sub {
			words := needed(branch)
			all = append(all, words...)
			if words == nil || len(all) > maxWords {
				return nil
			}
		}
		return all
	default:
		return nil
	}
}

func shortest(words []string) int {
	if len(words) == 0 {
		return 0
	}
	return len(slices.MinFunc(words, func(a, b string) int { return len(a) - len(b) }))
}
