package schema

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// The insides of character classes, written so that both engines read them.
const (
	anyCharacter = `\x00-` + "\U0010ffff"
	lineEnds     = `\n\r` + "\u2028\u2029"
	// These end with a range, so that a dash after them stays a dash.
	spaces    = `\t-\r ` + "\u00a0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff\u2000-\u200a"
	nonSpaces = `\x00-\x08\x0e-\x1f!-` + "\u009f\u00a1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e" +
		"\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff"
)

var (
	patternToken = regexp.MustCompile(`(?s)\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}` +
		`|\\u[[:xdigit:]]{4}|\\u\{[[:xdigit:]]{1,6}\}|\\c[A-Za-z]|\\[pP]\{[\w=]+\}|\\.|\[:[a-z]+:\]|.`)
	dotAllFlag = regexp.MustCompile(`\(\?[a-zU]*s[a-zU]*[:)]`)
)

// translate respells the parts of an ECMAScript pattern that RE2 lacks or reads otherwise.
func translate(source string) string {
	var out strings.Builder
	inClass := false
	dotMatchesAll := dotAllFlag.MatchString(source)
	tokens := patternToken.FindAllString(source, -1)
	for i := 0; i < len(tokens); i++ {
		token := tokens[i]
		ahead := strings.Join(tokens[i:min(i+3, len(tokens))], "")
		isDashBeforeSpaces := strings.HasPrefix(ahead, `-\s`) || strings.HasPrefix(ahead, `-\S`)
		switch {
		case token[0] == '\\':
			token = translateEscape(token, inClass)
		case inClass && (token == "[" || isDashBeforeSpaces):
			token = `\` + token
		case inClass:
			inClass = token != "]"
		case strings.HasPrefix(ahead, "[]"):
			token = "[^" + anyCharacter + "]"
			i++
		case ahead == "[^]":
			token = "[" + anyCharacter + "]"
			i += 2
		case token == "[":
			inClass = true
		case token == "." && !dotMatchesAll:
			token = "[^" + lineEnds + "]"
		}
		out.WriteString(token)
	}
	return out.String()
}

func translateEscape(escape string, inClass bool) string {
	switch {
	case (escape == `\s` || escape == `\S`) && !inClass:
		return "[" + translateEscape(escape, true) + "]"
	case escape == `\s`:
		return spaces
	case escape == `\S`:
		return nonSpaces
	case escape == `\b` && inClass:
		return literal('\b')
	case len(escape) <= 2:
		return escape
	case escape[1] == 'c':
		return literal(rune(escape[2] % 32))
	case escape[1] == 'u':
		return translateCodePoint(escape)
	case escape[1] == 'p' || escape[1] == 'P':
		return translateProperty(escape)
	}
	return escape
}

// translateProperty shortens \p{Script=Greek} to \p{Greek}, and \p{Letter} to \p{L}.
func translateProperty(escape string) string {
	opening := escape[:len(`\p{`)]
	name := escape[len(opening) : len(escape)-1]
	for _, prefix := range []string{"Script=", "sc=", "General_Category=", "gc="} {
		name = strings.TrimPrefix(name, prefix)
	}
	return opening + cmp.Or(unicode.CategoryAliases[name], name) + "}"
}

func translateCodePoint(escape string) string {
	var units []rune
	for digits := range strings.SplitSeq(escape[2:], `\u`) {
		unit, _ := strconv.ParseInt(strings.Trim(digits, "{}"), 16, 32)
		units = append(units, rune(unit))
	}
	if len(units) == 2 {
		return literal(utf16.DecodeRune(units[0], units[1]))
	}
	if !utf8.ValidRune(units[0]) {
		return escape // half a pair, which only the backtracking engine takes
	}
	return literal(units[0])
}

func literal(r rune) string {
	if r < utf8.RuneSelf {
		return fmt.Sprintf(`\x%02x`, r)
	}
	return string(r)
}
