package rules

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/patterns"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

var toolSecurityPolicy = policy{
	name:     "tool-security",
	about:    "Blocks text that matches a pattern.",
	block:    blockOf(newToolSecurity),
	mainKeys: "blocked_patterns or rules",
}

type toolSecuritySettings struct {
	Askable
	BlockedPatterns []patternSettings         `key:"blocked_patterns" about:"Patterns for every string of a request, history included, and of a call."`
	Rules           []argumentPatternSettings `key:"rules" about:"Patterns for calls' arguments."`
}

type patternSettings struct {
	Askable
	Pattern packfile.At[string] `key:"pattern" is:"required,short" about:"An RE2 expression. Put it in single quotes."`
}

type argumentPatternSettings struct {
	patternSettings
	Tools  []packfile.At[string] `key:"tools" about:"Names or patterns of tools. By default, all."`
	Fields []packfile.At[string] `key:"fields" about:"Paths to the arguments to search. By default, all."`
}

// toolSecurity looks for patterns in requests and arguments. Its findings quote
// neither a pattern, which would show the way round it, nor what matched.
type toolSecurity struct {
	info    Info
	blocked blockedPatterns
	rules   toolTable[*argumentPattern]
}

// An argumentPattern is one entry of "rules".
type argumentPattern struct {
	source
	pattern *regexp.Regexp
	fields  []field
}

func newToolSecurity(l *Loader, settings *toolSecuritySettings) Rule {
	s := &toolSecurity{info: Info{Stages: []decision.Stage{decision.StageProposal}}}
	for i := range settings.BlockedPatterns {
		s.addBlockedPattern(l, &settings.BlockedPatterns[i])
	}
	for i := range settings.Rules {
		s.addArgumentPattern(l, &settings.Rules[i])
	}
	return s
}

func (s *toolSecurity) addBlockedPattern(l *Loader, written *patternSettings) {
	const about = "blocked pattern"
	by := l.source(written.entry())
	s.blocked.set.Add(l.textPattern(written.Pattern))
	s.blocked.sources = append(s.blocked.sources, by)

	s.info.require(decision.StageProposal, &by)
	s.info.list(by, about, nil)
	isOutsideCalls := func(f *decision.Finding) bool { return f.Tool == "" }
	s.info.Reads = append(s.info.Reads, Read{Fact: tool.FactPrompts, About: about, source: by, decides: isOutsideCalls})
}

func (s *toolSecurity) addArgumentPattern(l *Loader, written *argumentPatternSettings) {
	entry := &argumentPattern{
		source:  l.source(written.entry()),
		pattern: l.textPattern(written.Pattern),
		fields:  l.fields(written.Fields),
	}
	if len(entry.fields) == 0 {
		entry.fields = []field{allArguments}
	}
	if len(written.Tools) == 0 {
		s.rules.add("*", entry)
	}
	for _, pattern := range written.Tools {
		s.rules.add(l.calledPattern(pattern), entry)
	}
	s.info.require(decision.StageProposal, &entry.source)
	s.info.list(entry.source, "pattern", written.Fields, written.Tools...)
}

// textPattern compiles a regular expression, and refuses one that cannot be what its author meant.
func (l *Loader) textPattern(written packfile.At[string]) *regexp.Regexp {
	compiled, err := regexp.Compile(written.Value)
	if err != nil {
		l.File.Errorf(written.Position, "the pattern is not RE2, which has no lookahead or backreference: %v", err)
		return regexp.MustCompile("")
	}
	switch {
	case strings.ContainsRune(written.Value, '\b'):
		l.File.Errorf(written.Position, `in double quotes, \b is a backspace; put the pattern in single quotes`)
	case strings.HasSuffix(written.Value, "\n"):
		l.File.Errorf(written.Position, `the pattern ends in a line break, which must then match too; write |- or >-, or '\n' if that is meant`)
	case !patterns.CanMatch(compiled):
		l.File.Errorf(written.Position, `the pattern can match nothing; for the characters ^ and $, write \^ and \$`)
	case written.IsSet() && compiled.MatchString("") && compiled.MatchString("a"):
		l.File.Warnf(written.Position, "the pattern matches any text")
	}
	return compiled
}

func (s *toolSecurity) Info() Info { return s.info }

func (s *toolSecurity) Check(ctx context.Context, in *tool.Input) (outcome tool.Outcome) {
	if in.Has(tool.FactPrompts) {
		outcome.Report(s.blocked.inRequest(ctx, &in.Message)...)
	}
	for call := range callsOf(ctx, in) {
		outcome.Report(s.blocked.inCall(ctx, call)...)
		for entry := range s.rules.forCall(call) {
			if ctx.Err() != nil {
				return outcome
			}
			outcome.Report(entry.judge(ctx, call)...)
		}
	}
	return outcome
}

func (p *argumentPattern) judge(ctx context.Context, call *tool.Call) []decision.Finding {
	values, findings := p.lookUp(p.fields, call)
	for _, found := range values {
		// The arguments' own names are the tool's words, but keys further down may be the caller's data.
		withKeys := found.pointer != ""
		if below, matches := p.search(ctx, found.value, withKeys, 0); matches {
			return []decision.Finding{p.blockedArgument(call, found.child(below, nil).pointer)}
		}
	}
	return findings
}

func (s *source) blockedArgument(call *tool.Call, pointer string) decision.Finding {
	return s.finding(decision.BlockedPattern, call.Name, pointer, "in the call to %s, %s text that the rule at %s blocks",
		tool.Quoted(call.Name), argumentWithVerb(pointer, "holds", "hold"), s.place)
}

// search returns the pointer to the first match in value. depth counts the strings of JSON that it is inside.
func (p *argumentPattern) search(ctx context.Context, value tree, withKeys bool, depth int) (pointer string, matches bool) {
	if ctx.Err() != nil {
		return "", false
	}
	switch value := value.(type) {
	case object:
		return p.searchObject(ctx, value, withKeys, depth)
	case []tree:
		return p.searchList(ctx, value, depth)
	default:
		text, isScalar := scalarText(value)
		return "", isScalar && p.matchesText(ctx, text, depth)
	}
}

func (p *argumentPattern) searchObject(ctx context.Context, members object, withKeys bool, depth int) (pointer string, matches bool) {
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if withKeys && patterns.Match(ctx, p.pattern, key) {
			return "", true
		}
		if below, matches := p.search(ctx, members[key], true, depth); matches {
			return strictjson.Step(key) + below, true
		}
	}
	return "", false
}

// searchList also tries the entries joined by spaces, since a command often comes as its argument vector.
func (p *argumentPattern) searchList(ctx context.Context, list []tree, depth int) (pointer string, matches bool) {
	var words []string
	for i, entry := range list {
		if below, matches := p.search(ctx, entry, true, depth); matches {
			return "/" + strconv.Itoa(i) + below, true
		}
		if text, isScalar := scalarText(entry); isScalar {
			words = append(words, text)
		}
	}
	if len(words) < 2 || ctx.Err() != nil {
		return "", false
	}
	return "", patterns.Match(ctx, p.pattern, strings.Join(words, " "))
}

// matchesText also searches JSON inside the text, which the handler may decode in turn.
func (p *argumentPattern) matchesText(ctx context.Context, text string, depth int) bool {
	if patterns.Match(ctx, p.pattern, text) {
		return true
	}
	if depth == maxEmbedding || !opensAsJSON(text) {
		return false
	}
	var inner tree
	if err := json.Unmarshal([]byte(text), &inner); err != nil {
		return false
	}
	_, matches := p.search(ctx, inner, true, depth+1)
	return matches
}
