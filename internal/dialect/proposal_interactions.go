package dialect

import "strings"

// interactionStep reads a stream of Gemini's Interactions API.
func (p *Proposals) interactionStep(kind string, event value) {
	p.Format = FormatInteractions
	key := blockKey{FormatInteractions, index(p.get(event, "index"))}
	step := p.get(event, "step")
	delta := p.get(event, "delta")
	switch stepType := p.get(step, "type").Text(); {
	case stepType == "function_call":
		p.begin(key, p.get(step, "id").Text(), p.get(step, "name").Text(), p.get(step, "arguments"))
	case strings.HasSuffix(stepType, "_call"):
		p.beginHosted(key)
	}
	switch p.get(delta, "type").Text() {
	case "arguments_delta", "arguments":
		p.carry(key, "", argumentText(p.get(delta, "arguments"))+p.get(delta, "partial_arguments").Text())
	case "function_call":
		p.wholeCall(p.get(delta, "id").Text(), p.get(delta, "name").Text(), p.get(delta, "arguments"))
	}
	if strings.HasSuffix(kind, ".stop") {
		p.finish(key)
	}
}
