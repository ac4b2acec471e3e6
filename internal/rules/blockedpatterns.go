package rules

import (
	"context"
	"strings"

	"toolgate.example/toolgate/internal/patterns"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// blockedPatterns apply to every string of a request, and of any call.
type blockedPatterns struct {
	set     patterns.Set
	sources []source // by the set's index
}

// A patternMatch is the first place at which one pattern matched.
type patternMatch struct {
	source  *source
	pointer string
}

// inRequest searches a request, but for its calls.
func (b *blockedPatterns) inRequest(ctx context.Context, request *tool.Message) []decision.Finding {
	if b.set.Len() == 0 {
		return nil
	}
	search := b.newSearch()
	if len(request.Calls) == 0 {
		search.scan(ctx, request.Body, "")
	} else {
		for at, part := range request.BesideCalls() {
			search.scan(ctx, part, at)
		}
	}
	var findings []decision.Finding
	for _, match := range search.matches {
		findings = append(findings, match.source.finding(decision.BlockedPattern, "", match.pointer,
			"the request holds text at %.200s that the rule at %s blocks", match.pointer, match.source.place))
	}
	return findings
}

// inCall searches a call's arguments.
func (b *blockedPatterns) inCall(ctx context.Context, call *tool.Call) []decision.Finding {
	if b.set.Len() == 0 {
		return nil
	}
	if call.Broken != "" { // a lenient parser would still undo its escapes
		return []decision.Finding{b.strictest().unreadable(call)}
	}
	search := b.newSearch()
	search.scan(ctx, strictjson.Value{Raw: call.JSON}, "")
	var findings []decision.Finding
	for _, match := range search.matches {
		findings = append(findings, match.source.blockedArgument(call, match.pointer))
	}
	return append(findings, b.strictest().checkKnown(call, nil)...)
}

// strictest is the first pattern that is enforced, or else the first. A call
// that cannot be read cannot be approved either, so its action does not matter.
func (b *blockedPatterns) strictest() *source {
	for i := range b.sources {
		if !b.sources[i].shadow {
			return &b.sources[i]
		}
	}
	return &b.sources[0]
}

// A patternSearch collects the first match of each pattern.
type patternSearch struct {
	patterns *blockedPatterns
	matched  []bool // by the set's index
	matches  []patternMatch
}

func (b *blockedPatterns) newSearch() patternSearch {
	return patternSearch{patterns: b, matched: make([]bool, b.set.Len())}
}

// scan searches every string of a value, whose own pointer is at.
func (s *patternSearch) scan(ctx context.Context, value strictjson.Value, at string) {
	for offset, text := range value.Strings() {
		if ctx.Err() != nil {
			return
		}
		s.patterns.match(ctx, text, 0, func(index int) {
			if !s.matched[index] {
				s.matched[index] = true
				s.matches = append(s.matches, patternMatch{source: &s.patterns.sources[index], pointer: at + value.Pointer(offset)})
			}
		})
	}
}

// match calls found for each pattern that matches text. It also looks into JSON
// inside the text, as earlier calls and results are in a history, since that has
// escapes of its own.
func (b *blockedPatterns) match(ctx context.Context, text string, depth int, found func(index int)) {
	if len(text) < b.set.Shortest() {
		return
	}
	for index := range b.set.Matching(ctx, text) {
		found(index)
	}
	if depth == maxEmbedding || !opensAsJSON(text) || !strings.Contains(text, `\`) {
		return
	}
	inner, err := strictjson.ParseString(text)
	if err != nil {
		return
	}
	for _, innerText := range inner.Strings() {
		if ctx.Err() != nil {
			return
		}
		b.match(ctx, innerText, depth+1, found)
	}
}
