package engine

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/tool"
)

// hideSecretPaths takes out of an event the path of each remote server's URL
// that the pack does not spell out, since many servers keep their key there.
// The caller's own decision is left as it is. p may be nil.
func hideSecretPaths(event *audit.Event, p *pack.Pack) {
	isSecret := func(name string) bool {
		return strings.HasPrefix(name, tool.MCPPrefix) && (p == nil || !p.Chain().SpellsOut(name))
	}
	if !slices.ContainsFunc(event.Details.RequestedTools, isSecret) {
		return
	}
	hide := func(name string) string {
		if isSecret(name) {
			return tool.WithoutPath(name)
		}
		return name
	}
	hideAll := func(names []string) []string {
		hidden := slices.Clone(names)
		for i, name := range names {
			hidden[i] = hide(name)
		}
		return hidden
	}
	event.Unredacted = new(event.Decision)
	event.Details.RequestedTools = hideAll(event.Details.RequestedTools)
	event.Details.UndeclaredTools = hideAll(event.Details.UndeclaredTools)
	event.Details.HiddenTools = hideAll(event.Details.HiddenTools)
	event.Findings = slices.Clone(event.Findings)
	for i := range event.Findings {
		finding := &event.Findings[i]
		finding.Message = strings.ReplaceAll(finding.Message, tool.Quoted(finding.Tool), tool.Quoted(hide(finding.Tool)))
		finding.Tool = hide(finding.Tool)
	}
	if event.Entry != nil {
		for i := range event.Entry.Tools {
			event.Entry.Tools[i].Name = hide(event.Entry.Tools[i].Name)
		}
	}
}
