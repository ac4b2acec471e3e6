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
	sentence     string // for text that does not match
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp
}

func compilePattern(source string) (*pattern, error) {
	p := &pattern{source: source, sentence: "must match the pattern '" + source + "'"}
	expression := translate(source)
	if linear, err := regexp.Compile(expression); err == nil {
		p.linear = linear
		return p, nil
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
	p.backtracking = compiled
	return p, nil
}
