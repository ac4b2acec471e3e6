package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxSequence is the longest {1..N} that is spelled out. A longer one is unknown.
const maxSequence = 64

// The characters of a brace expansion, each as a part of its own.
var (
	openBrace  = &syntax.Lit{Value: "{"}
	comma      = &syntax.Lit{Value: ","}
	closeBrace = &syntax.Lit{Value: "}"}
)

type parts = []syntax.WordPart

func hasBrace(word parts) bool {
	return slices.ContainsFunc(word, func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && lit.Value != "{}" && strings.Contains(lit.Value, "{")
	})
}

// expandBraces gives the words that a word's braces stand for.
func (r *reader) expandBraces(word parts) []parts {
	var words []parts
	pending := []parts{splitAtBraces(word)}
	for len(pending) > 0 && r.err == nil {
		word := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		start, end, choices := r.firstBraces(word)
		if choices == nil {
			words = append(words, rejoin(word))
		}
		if len(words)+len(pending)+len(choices) > maxWords {
			r.exhaust(fmt.Sprintf("braces expand to more than %d words", maxWords))
		}
		around := len(word) - (end - start)
		for _, choice := range slices.Backward(choices) {
			if r.spend(stepCost * (around + len(choice))) {
				pending = append(pending, slices.Concat(word[:start], choice, word[end+1:]))
			}
		}
	}
	return words
}

func splitAtBraces(word parts) parts {
	var split parts
	for _, part := range word {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			split = append(split, part)
			continue
		}
		start := 0
		for i := 0; i < len(lit.Value); i++ {
			if lit.Value[i] == '\\' {
				i++
				continue
			}
			which := strings.IndexByte("{,}", lit.Value[i])
			if which < 0 {
				continue
			}
			if i > start {
				split = append(split, &syntax.Lit{Value: lit.Value[start:i]})
			}
			split = append(split, [...]*syntax.Lit{openBrace, comma, closeBrace}[which])
			start = i + 1
		}
		if start < len(lit.Value) {
			split = append(split, &syntax.Lit{Value: lit.Value[start:]})
		}
	}
	return split
}

// firstBraces finds the leftmost braces that expand.
func (r *reader) firstBraces(word parts) (start, end int, choices []parts) {
	for start, part := range word {
		if part != openBrace || !r.spend(len(word)) {
			continue
		}
		if end, choices := braceChoices(word[start+1:]); choices != nil {
			return start, start + 1 + end, choices
		}
	}
	return 0, 0, nil
}

// braceChoices reads from after an opening brace to its closing one. As in
// Bash, a closing brace before the first comma is text.
func braceChoices(rest parts) (int, []parts) {
	if len(rest) > 1 && rest[1] == closeBrace {
		if lit, ok := rest[0].(*syntax.Lit); ok && strings.Contains(lit.Value, "..") {
			return 1, sequence(lit.Value)
		}
	}
	var choices []parts
	depth := 0
	start := 0
	for i, part := range rest {
		switch {
		case part == openBrace:
			depth++
		case part == closeBrace && depth > 0:
			depth--
		case part == closeBrace && choices != nil:
			return i, append(choices, rest[start:i])
		case part == comma && depth == 0:
			choices = append(choices, rest[start:i])
			start = i + 1
		}
	}
	return 0, nil
}

// sequence spells out 1..5, 01..10..3 or a..e.
func sequence(text string) []parts {
	bounds := strings.Split(text, "..")
	step := int64(1)
	if len(bounds) == 3 {
		given, err := strconv.ParseInt(bounds[2], 10, 32)
		if err != nil {
			return nil
		}
		step = max(given, -given, 1)
	}
	first, firstErr := strconv.ParseInt(bounds[0], 10, 48)
	last, lastErr := strconv.ParseInt(bounds[1], 10, 48)
	format := "%d"
	switch {
	case len(bounds) > 3:
		return nil
	case isLetter(bounds[0]) && isLetter(bounds[1]):
		first = int64(bounds[0][0])
		last = int64(bounds[1][0])
		format = "%c"
	case firstErr != nil, lastErr != nil:
		return nil
	case isPadded(bounds[0]), isPadded(bounds[1]):
		format = "%0" + strconv.Itoa(max(len(bounds[0]), len(bounds[1]))) + "d"
	}
	count := max(last-first, first-last)/step + 1
	if count > maxSequence {
		return []parts{{&syntax.Lit{Value: Unknown}}}
	}
	if last < first {
		step = -step
	}
	var choices []parts
	for i := range count {
		choices = append(choices, parts{&syntax.Lit{Value: fmt.Sprintf(format, first+i*step)}})
	}
	return choices
}

func isLetter(text string) bool {
	return len(text) == 1 && text != "_" && syntax.ValidName(text)
}

func isPadded(number string) bool {
	number = strings.TrimPrefix(number, "-")
	return len(number) > 1 && number[0] == '0'
}

// rejoin makes one literal of neighbours. Braces expand before anything else,
// so $a{b,c} means $ab and $ac, and {$,}a means $a: such a word is unknown.
func rejoin(word parts) parts {
	var joined parts
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			joined = append(joined, &syntax.Lit{Value: text.String()})
			text.Reset()
		}
	}
	for i, part := range word {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			flush()
			joined = append(joined, part)
			continue
		}
		if i > 0 && joinsName(word[i-1], lit.Value) {
			return append(parts{&syntax.Lit{Value: Unknown}}, slices.DeleteFunc(slices.Clone(word), isPlainPart)...)
		}
		text.WriteString(lit.Value)
	}
	flush()
	return joined
}

// isPlainPart reports whether a part can hold no command.
func isPlainPart(part syntax.WordPart) bool {
	exp, isParameter := part.(*syntax.ParamExp)
	_, isLiteral := part.(*syntax.Lit)
	return isLiteral || (isParameter && exp.Short)
}

func joinsName(before syntax.WordPart, text string) bool {
	switch before := before.(type) {
	case *syntax.ParamExp:
		return before.Short && text != "" && syntax.ValidName(before.Param.Value+text[:1])
	case *syntax.Lit:
		return before.Value == "$"
	}
	return false
}
