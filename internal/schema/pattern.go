package schema

import (
	"regexp"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
)

const maxMatchTime = 250 * time.Millisecond

// A pattern runs on RE2, in linear time, unless it needs lookaround or a
// backreference. Then it runs on a backtracking engine, with a time limit.
type pattern struct {
	source       string
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp
}

func compilePattern(source string) (*pattern, error) {
	expression := translate(source)
	if linear, err := regexp.Compile(expression); err == nil {
		return &pattern{source: source, linear: linear}, nil
	}
	compiled, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	// Without the Unicode flag, ECMAScript allows more escapes, such as \_, but reads \p as a letter.
	if err != nil && !strings.Contains(strings.ToLower(source), `\p{`) {
		compiled, err = regexp2.Compile(expression, regexp2.ECMAScript)
	}
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = maxMatchTime
	return &pattern{source: source, backtracking: compiled}, nil
}

func (p *pattern) matches(text string) bool {
	if p.linear != nil {
		return p.linear.MatchString(text)
	}
	matches, err := p.backtracking.MatchString(text)
	if err != nil {
		panic(p.tooSlow())
	}
	return matches
}

func (p *pattern) tooSlow() refusal {
	return refusal("must hold less text, since matching it against the pattern '" + p.source + "' takes too long")
}
