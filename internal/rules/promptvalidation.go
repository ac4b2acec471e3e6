package rules

import (
	"slices"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

var promptValidationPolicy = policy{
	name:       "prompt-validation",
	about:      "Allows an MCP server's prompts by name.",
	block:      blockOf(newPromptValidation),
	mainKeys:   "denied_prompts",
	hasNoTools: true,
}

type promptValidationSettings struct {
	Entry
	Declared        packfile.At[[]packfile.At[string]] `key:"declared_prompts" about:"The prompts that may be fetched and listed. * stands for any run of characters."`
	Denied          []deniedPrompt                     `key:"denied_prompts" about:"Prompts that are refused even if they are declared."`
	AllowUndeclared packfile.At[bool]                  `key:"allow_undeclared" about:"Lets through every prompt that is not denied."`
}

type deniedPrompt struct {
	Entry
	Name packfile.At[string] `key:"name" is:"required,short" about:"A prompt's name or pattern."`
}

// promptLists match prompts by name.
type promptLists struct {
	declared glob.Table[struct{}]
	denied   glob.Table[int]
}

func newPromptValidation(l *Loader, settings *promptValidationSettings) Rule {
	lists := &promptLists{}
	v := &itemValidation{
		kind:            tool.KindPrompt,
		lists:           lists,
		allowUndeclared: l.allowsUndeclared(settings.AllowUndeclared, len(settings.Denied) > 0 && !settings.Declared.IsSet()),
		undeclaredCode:  decision.UndeclaredPrompt,
		deniedCode:      decision.DeniedPrompt,
	}
	v.declare(l, "declared_prompts", settings.Declared.Position)
	for _, written := range settings.Declared.Value {
		lists.declared.Add(l.promptPattern(written), struct{}{})
	}
	for i, written := range settings.Denied {
		lists.denied.Add(l.promptPattern(written.Name), i)
		v.deny(l, written.Entry, written.Name.Value)
	}
	return v
}

func (l *Loader) promptPattern(written packfile.At[string]) string {
	if l.checkItemPattern(written) && checkSyntax(written.Value) != nil {
		l.File.Errorf(written.Position, `%q would match no prompt: only * is special, and each name needs its own entry. `+
			`If a prompt really has this name, put \ before its punctuation`, written.Value)
	}
	return Unescape(written.Value)
}

func (*promptLists) checkClear(*tool.Item) error { return nil }

func (p *promptLists) declares(item *tool.Item) bool { return p.declared.Has(item.Name) }

func (p *promptLists) denying(item *tool.Item) []int {
	var indexes []int
	for _, index := range p.denied.Matching(item.Name) {
		indexes = append(indexes, index)
	}
	slices.Sort(indexes)
	return indexes
}
