package rules

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/patterns"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// blockedPatterns apply to every string of a request, and of any call.
type blockedPatterns struct {
	set   patterns.Set
	rules []rule // by the set's index
}

func (b *blockedPatterns) inRequest(request *tool.Message) (findings []decision.Finding) {
	if b.set.Len() == 0 {
		return nil
	}
	reported := make([]bool, b.set.Len())
	scan := func(part strictjson.Value, at string) {
		b.scan(part, reported, func(source *rule, pointer string) {
			findings = append(findings, source.finding(decision.BlockedPattern, "", at+pointer,
				"the request holds text at %.200s that the rule at %s blocks", at+pointer, source.place))
		})
	}
	if len(request.Calls) == 0 {
		scan(request.Body, "")
		return findings
	}
	for at, part := range request.BesideCalls() {
		scan(part, at)
	}
	return findings
}

func (b *blockedPatterns) inCall(call *tool.Call) (findings []decision.Finding) {
	if b.set.Len() == 0 {
		return nil
	}
	if call.Broken != "" { // a lenient parser would still undo its escapes
		enforced := max(0, slices.IndexFunc(b.rules, func(r rule) bool { return !r.shadow }))
		return append(findings, b.rules[enforced].unreadable(call))
	}
	b.scan(strictjson.Value{Raw: call.JSON}, make([]bool, b.set.Len()), func(source *rule, pointer string) {
		findings = append(findings, source.blocks(call, pointer))
	})
	return findings
}

// scan reports the first match of each pattern that is not yet reported.
func (b *blockedPatterns) scan(value strictjson.Value, reported []bool, report func(source *rule, pointer string)) {
	for offset, text := range value.Strings() {
		b.match(text, 0, func(index int) {
			if !reported[index] {
				reported[index] = true
				report(&b.rules[index], value.Pointer(offset))
			}
		})
	}
}

// match also looks into JSON inside a string, as earlier calls and results are
// in a history, since that has escapes of its own.
func (b *blockedPatterns) match(text string, depth int, found func(index int)) {
	if len(text) < b.set.Shortest() {
		return
	}
	for index := range b.set.Matching(text) {
		found(index)
	}
	if depth == maxEmbedding || !opensAsJSON(text) || !strings.Contains(text, `\`) {
		return
	}
	if inner, err := strictjson.ParseString(text); err == nil {
		for _, innerText := range inner.Strings() {
			b.match(innerText, depth+1, found)
		}
	}
}
