package rules

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/patterns"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

type toolSecuritySettings struct {
	Entry
	BlockedPatterns []patternSettings `key:"blocked_patterns" about:"Patterns for every string of a request, history included, and of a call."`
	Rules           []struct {
		patternSettings
		Tools  []packfile.At[string] `key:"tools" about:"Names or patterns of tools. By default, all."`
		Fields []packfile.At[string] `key:"fields" about:"Paths to the arguments to search. By default, all."`
	} `key:"rules" about:"Patterns for calls' arguments."`
}

type patternSettings struct {
	Entry
	Pattern packfile.At[string] `key:"pattern" is:"required,short" about:"An RE2 expression. Put it in single quotes."`
}

// toolSecurity looks for patterns in requests and arguments. Its findings quote
// neither a pattern, which would show the way round it, nor what matched.
type toolSecurity struct {
	blocked blockedPatterns
	rules   glob.Table[*argumentPattern]
}

type argumentPattern struct {
	rule
	pattern *regexp.Regexp
	fields  []field
}

func newToolSecurity(l *Loader, settings *toolSecuritySettings) policy {
	s := &toolSecurity{}
	for _, blocked := range settings.BlockedPatterns {
		s.blocked.set.Add(l.pattern(blocked.Pattern))
		source := l.rule(blocked.Entry)
		s.blocked.rules = append(s.blocked.rules, source)
		l.needs(decision.StageProposal, !source.shadow)
		l.list(source, "blocked pattern", nil)
	}
	for _, written := range settings.Rules {
		compiled := &argumentPattern{l.rule(written.Entry), l.pattern(written.Pattern), l.fields(written.Fields)}
		l.needs(decision.StageProposal, !compiled.shadow)
		l.list(compiled.rule, "pattern", written.Fields, written.Tools...)
		if len(written.Tools) == 0 {
			s.rules.Add("*", compiled)
		}
		for _, toolName := range written.Tools {
			s.rules.Add(l.calledPattern(toolName), compiled)
		}
	}
	return s
}

func (l *Loader) pattern(written packfile.At[string]) *regexp.Regexp {
	compiled, err := regexp.Compile(written.Value)
	switch {
	case err != nil:
		l.File.Errorf(written.Position, "the pattern is not RE2, which has no lookahead or backreference: %v", err)
		return regexp.MustCompile("")
	case strings.ContainsRune(written.Value, '\b'):
		l.File.Errorf(written.Position, `in double quotes, \b is a backspace; put the pattern in single quotes`)
	case strings.HasSuffix(written.Value, "\n"):
		l.File.Warnf(written.Position, "the pattern ends in a line break, which must then match too; write |- or >-")
	case !patterns.CanMatch(compiled):
		l.File.Warnf(written.Position, `the pattern can match nothing; for the characters ^ and $, write \^ and \$`)
	case written.IsSet() && compiled.MatchString("") && compiled.MatchString("a"):
		l.File.Warnf(written.Position, "the pattern matches any text")
	}
	return compiled
}

func (s *toolSecurity) check(_ context.Context, in *Input) []decision.Finding {
	findings := s.blocked.inRequest(&in.Message)
	for i := range in.Calls {
		call := &in.Calls[i]
		findings = append(findings, s.blocked.inCall(call)...)
		for entry := range distinct(&s.rules, call.Name) {
			findings = append(findings, entry.judge(call)...)
		}
	}
	return findings
}

func (p *argumentPattern) judge(call *tool.Call) []decision.Finding {
	fields := p.fields
	if len(fields) == 0 {
		fields = []field{{}}
	}
	found, findings := p.look(fields, call)
	for _, at := range found {
		if below, matches := p.search(at.value, at.pointer != "", 0); matches {
			return []decision.Finding{p.blocks(call, at.below(below, nil).pointer)}
		}
	}
	return findings
}

func (r *rule) blocks(call *tool.Call, pointer string) decision.Finding {
	return r.finding(decision.BlockedPattern, call.Name, pointer, "in the call to %s, %s text that the rule at %s blocks",
		tool.Quoted(call.Name), subject(pointer, "holds", "hold"), r.place)
}

// search returns the pointer to the first match in value. The arguments' own
// names are the tool's words, but keys further down may be the caller's data.
func (p *argumentPattern) search(value tree, withKeys bool, embedded int) (pointer string, matches bool) {
	switch value := value.(type) {
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if withKeys && p.pattern.MatchString(key) {
				return "", true
			}
			if below, matches := p.search(value[key], true, embedded); matches {
				return strictjson.Step(key) + below, true
			}
		}
		return "", false
	case []tree:
		var words []string // a command often comes as its argument vector
		for i, entry := range value {
			if below, matches := p.search(entry, true, embedded); matches {
				return "/" + strconv.Itoa(i) + below, true
			}
			if text, isScalar := scalarText(entry); isScalar {
				words = append(words, text)
			}
		}
		return "", len(words) > 1 && p.pattern.MatchString(strings.Join(words, " "))
	default:
		text, isScalar := scalarText(value)
		return "", isScalar && (p.pattern.MatchString(text) || (embedded < maxEmbedding && p.inJSON(text, embedded+1)))
	}
}

// inJSON searches a string that holds JSON, which the handler may decode in turn.
func (p *argumentPattern) inJSON(text string, embedded int) (matches bool) {
	var inner tree
	if opensAsJSON(text) && json.Unmarshal([]byte(text), &inner) == nil {
		_, matches = p.search(inner, true, embedded)
	}
	return matches
}
