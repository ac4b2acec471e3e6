package patterns

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxWords is the most words that one expression adds to a set.
const maxWords = 64

// requiredWords returns ASCII words such that every match holds at least one
// of them, in some letter case. It returns nil if it finds no such words.
func requiredWords(expression *syntax.Regexp) []string {
	switch expression.Op {
	case syntax.OpLiteral:
		var best []string
		isNotASCII := func(c rune) bool { return c >= utf8.RuneSelf }
		for run := range strings.FieldsFuncSeq(string(expression.Rune), isNotASCII) {
			if len(run) >= window && len(run) > shortestLength(best) {
				best = []string{run}
			}
		}
		return best
	case syntax.OpRepeat:
		if expression.Min == 0 {
			return nil
		}
		return requiredWords(expression.Sub[0])
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		var best []string
		for _, part := range expression.Sub {
			words := requiredWords(part)
			if shortestLength(words) > shortestLength(best) {
				best = words
			}
		}
		return best
	case syntax.OpAlternate:
		var all []string
		for _, branch := range expression.Sub {
			words := requiredWords(branch)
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

func shortestLength(words []string) int {
	if len(words) == 0 {
		return 0
	}
	return len(slices.MinFunc(words, func(a, b string) int { return len(a) - len(b) }))
}
