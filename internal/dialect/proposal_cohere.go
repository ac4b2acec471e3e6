package dialect

import "strings"

// cohereEvent reads a stream of Cohere's second API.
func (p *Proposals) cohereEvent(kind string, event value) {
	p.Format = FormatCohere
	position := p.get(event, "index")
	key := blockKey{FormatCohere, index(position)}
	for _, entry := range p.get(p.get(p.get(event, "delta"), "message"), "tool_calls").Objects() {
		p.placed(position)
		function := p.get(entry, "function")
		name := p.get(function, "name").Text()
		piece := argumentText(p.get(function, "arguments"))
		if kind == "tool-call-start" {
			p.begin(key, p.get(entry, "id").Text(), name, value{})
		} else if kind != "tool-call-delta" && name+piece != "" {
			p.fail(skippedPiece)
		}
		p.carry(key, name, piece)
	}
	if kind == "tool-call-end" {
		p.finish(key)
	}
}

// Skipped objects to the event that was just read if it is part of a call, and
// Cohere's SDK for Go would pass over it: that looks for "data: " with its space.
func (p *Proposals) Skipped(event Event) error {
	if event.LostSpace && p.Format == FormatCohere && p.Holding() {
		return Unreadable(skippedPiece)
	}
	return nil
}

// MayHoldCohereCall reports whether text has the type of a call's event, or an escape that could hide it.
func MayHoldCohereCall(text string) bool {
	return strings.Contains(text, "tool-call") || strings.Contains(text, `\u`)
}
