package dialect

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A blockKey finds a call in the formats that open and close each one.
type blockKey struct {
	format Format
	index  int
}

// begin opens a call. Its arguments may be given at once, or only seem to be.
func (p *Proposals) begin(key blockKey, id, name string, arguments value) *draft {
	d, earlier := p.newDraft(id, key.index), p.blocks[key]
	if p.finish(key); earlier != nil && !earlier.hosted && len(earlier.given) == 0 {
		// A client that goes by the index gives the new pieces to the earlier call.
		if pieces := earlier.pieces.String(); isPlaceholder(pieces) {
			d.names = slices.Clone(earlier.names)
		} else if !json.Valid([]byte(pieces)) {
			p.fail("a call's index is used again before its arguments are whole")
		}
	}
	p.setBlock(key, d)
	p.extend(d, name, "")
	if text := argumentText(arguments); !isPlaceholder(text) {
		d.opening = text
		p.give(d, text)
	}
	return d
}

func (p *Proposals) setBlock(key blockKey, d *draft) {
	if p.blocks == nil {
		p.blocks = map[blockKey]*draft{}
	}
	p.blocks[key] = d
}

// beginHosted marks a call that the vendor runs, whose pieces need no look.
func (p *Proposals) beginHosted(key blockKey) {
	if earlier := p.blocks[key]; earlier == nil {
		d := p.newDraft("", key.index)
		d.hosted = true
		p.setBlock(key, d)
	} else if !earlier.hosted {
		p.fail("a call's index is used again, for one that the vendor runs")
	}
}

// carry adds a piece of the arguments.
func (p *Proposals) carry(key blockKey, name, piece string) {
	switch d := p.blocks[key]; {
	case d != nil && d.hosted || name == "" && piece == "":
	case d == nil || !d.isOpen:
		p.fail("arguments arrive for a call that is not open")
	default:
		if piece != "" {
			p.sameLabel(&d.label)
		}
		p.extend(d, name, piece)
	}
}

func (p *Proposals) finish(key blockKey) {
	if d := p.blocks[key]; p.settle(d) {
		p.readings(cmp.Or(d.id, strconv.Itoa(key.index)), d)
	}
}

func (p *Proposals) finishBlocks() {
	for _, key := range slices.SortedFunc(maps.Keys(p.blocks), func(a, b blockKey) int { return a.index - b.index }) {
		p.finish(key)
	}
}

// content reads a whole message of Anthropic's or of Converse's.
func (p *Proposals) content(list value) {
	for _, block := range list.Objects() {
		block = block.Indexed()
		if p.get(block, "type").Text() == "tool_use" {
			p.Format = FormatAnthropic
			for _, name := range p.toolUseNames(block) {
				p.wholeCall("", name, p.get(block, "input"))
			}
		}
		if use := p.get(block, "toolUse"); use.IsObject() && p.get(use, "type").Text() != "server_tool_use" {
			p.Format = FormatConverse
			p.wholeCall("", p.get(use, "name").Text(), p.get(use, "input"))
		}
	}
}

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
	if use := p.get(p.get(event, "start"), "toolUse"); p.get(use, "type").Text() == "server_tool_use" {
		p.beginHosted(key)
	} else if use.IsObject() {
		p.begin(key, p.get(use, "toolUseId").Text(), p.get(use, "name").Text(), p.get(use, "input"))
	}
	p.carry(key, "", argumentText(p.get(p.get(p.get(event, "delta"), "toolUse"), "input")))
	if isNamed("contentBlockStop") {
		p.finish(key)
	}
}

func (p *Proposals) cohereEvent(kind string, event value) {
	p.Format = FormatCohere
	key := blockKey{FormatCohere, index(p.get(event, "index"))}
	for _, entry := range p.get(p.get(p.get(event, "delta"), "message"), "tool_calls").Objects() {
		function := p.get(entry, "function")
		name, piece := p.get(function, "name").Text(), argumentText(p.get(function, "arguments"))
		if kind != "tool-call-delta" {
			p.begin(key, p.get(entry, "id").Text(), name, value{})
		}
		p.carry(key, name, piece)
	}
	if kind == "tool-call-end" {
		p.finish(key)
	}
}

// interactionStep reads a stream of Gemini's Interactions API.
func (p *Proposals) interactionStep(kind string, event value) {
	p.Format = FormatInteractions
	key, step, delta := blockKey{FormatInteractions, index(p.get(event, "index"))}, p.get(event, "step"), p.get(event, "delta")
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
