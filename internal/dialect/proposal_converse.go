package dialect

import (
	"slices"
	"strings"
)

// converse needs the event's name, which is not in its JSON.
func (p *Proposals) converse(name string, event value) {
	isNamed := func(known string) bool { return strings.EqualFold(known, name) }
	if !slices.ContainsFunc(converseEvents[:], isNamed) && !strings.Contains(event.Raw, `"toolUse"`) {
		return
	}
	key := blockKey{FormatConverse, index(p.get(event, "contentBlockIndex"))}
	if name != "" {
		p.Format = FormatConverse
	}
	if use := p.toolUseIn(event, "start", "contentBlockStart"); p.get(use, "type").Text() == "server_tool_use" {
		p.beginHosted(key)
	} else if use.IsObject() {
		if !isPlaceholder(argumentText(p.get(use, "input"))) { // AWS's SDKs have no such field
			p.fail(skippedPiece)
		}
		p.begin(key, p.get(use, "toolUseId").Text(), p.get(use, "name").Text(), value{})
	}
	p.carry(key, "", argumentText(p.get(p.toolUseIn(event, "delta", "contentBlockDelta"), "input")))
	if isNamed("contentBlockStop") {
		p.finish(key)
	}
}

// toolUseIn returns the toolUse in one of an event's unions. AWS's SDKs read it
// only in an event of the right name, and take one member of a union.
func (p *Proposals) toolUseIn(event value, key, rightName string) value {
	union := p.get(event, key)
	use := p.get(union, "toolUse")
	if !use.IsObject() {
		return value{}
	}
	p.placed(p.get(event, "contentBlockIndex"))
	isSkipped := p.eventName != "" && p.eventName != rightName
	for name, member := range union.Members() {
		isSkipped = isSkipped || (name != "toolUse" && member.Present())
	}
	if isSkipped {
		p.fail(skippedPiece)
	}
	return use
}
