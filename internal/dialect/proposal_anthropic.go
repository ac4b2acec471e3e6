package dialect

import (
	"cmp"
	"slices"
	"strings"
)

// blockOrder is a message as Anthropic's SDKs build it. They append each block,
// whatever index it declares, and give a piece to the one at the piece's index.
type blockOrder struct {
	count   int
	calls   map[int]*draft // by position
	label   string         // of the first block's start
	unclear bool           // clients would count the blocks differently
}

func (o *blockOrder) add(call *draft) {
	if call != nil {
		if o.calls == nil {
			o.calls = map[int]*draft{}
		}
		o.calls[o.count] = call
	}
	o.count++
}

// misleads reports whether a piece that is meant for d could make another call.
func (o *blockOrder) misleads(position int, d *draft) bool {
	other := o.calls[position]
	if other == nil && position < o.count && d != nil && !d.hosted {
		return true // it would go to a block of text
	}
	if o.unclear || other == nil || other == d {
		return o.unclear
	}
	if other.index != position || d == nil {
		return true
	}
	// The index is used again: d is judged under the earlier names too, or the pieces run together into no JSON.
	return isPlaceholder(other.pieces.String()) && slices.ContainsFunc(other.names, func(name string) bool { return !slices.Contains(d.names, name) })
}

func (p *Proposals) anthropicEvent(kind string, event value) {
	position := p.get(event, "index")
	key := blockKey{FormatAnthropic, index(position)}
	// Some clients take the event's name for a type that is missing.
	isOtherThan := func(wanted string) bool { return cmp.Or(kind, p.eventName, wanted) != wanted }
	if strings.HasPrefix(kind, "content_block_") || strings.HasPrefix(kind, "message_") {
		p.Format = FormatAnthropic
	}
	if cmp.Or(kind, p.eventName) == "message_start" {
		p.messageStart(p.get(p.get(event, "message"), "content"))
	}
	if block := p.get(event, "content_block"); block.IsObject() {
		p.blockStart(key, block)
		p.order.unclear = p.order.unclear || p.irregular || isOtherThan("content_block_start")
	}
	delta := p.get(event, "delta")
	given := p.get(delta, "partial_json")
	piece := given.Text()
	deltaType := p.get(delta, "type").Text()
	p.order.unclear = p.order.unclear || kind == "message_stop" // where some clients close every call
	switch {
	case given.Present() && !given.IsString():
		p.fail(skippedPiece)
	case piece == "":
	case isOtherThan("content_block_delta") || (deltaType != "" && deltaType != "input_json_delta") ||
		(p.order.count > 0 && p.label != p.order.label):
		p.fail(skippedPiece)
	case !isPlainIndex(position) || p.order.misleads(key.index, p.blocks[key]):
		p.fail(misplacedPiece)
	}
	p.label += deltaType
	p.carry(key, "", piece)
	if kind == "content_block_stop" {
		p.placed(position)
		p.finish(key)
	}
}

// messageStart counts the blocks that a message opens with. Some clients begin
// anew at a second start, and some go on.
func (p *Proposals) messageStart(content value) {
	p.order.unclear = p.order.unclear || p.order.count > 0
	for _, block := range content.Elements() {
		var call *draft
		if p.get(block, "type").Text() == "tool_use" {
			call = p.newDraft("", -1)
		}
		p.order.add(call)
		p.order.label = strings.Clone(p.label)
		p.order.unclear = p.order.unclear || p.irregular
	}
}

func (p *Proposals) blockStart(key blockKey, block value) {
	var call *draft
	switch kind := p.get(block, "type").Text(); {
	case kind == "tool_use":
		call = p.begin(key, p.get(block, "id").Text(), "", p.get(block, "input"))
		for _, name := range p.toolUseNames(block) {
			p.extend(call, name, "")
		}
	case strings.HasSuffix(kind, "_tool_use"):
		p.beginHosted(key)
	}
	if p.order.count == 0 {
		p.order.label = strings.Clone(p.label)
	}
	p.order.unclear = p.order.unclear || p.label != p.order.label
	p.order.add(call)
}

// toolUseNames names a toolset's member after its set. A client that offered
// no such set goes by the member's own name.
func (p *Proposals) toolUseNames(block value) []string {
	name := p.get(block, "name").Text()
	set := p.get(block, "toolset_name").Text()
	if set == "" {
		return []string{name}
	}
	set = BuiltinPrefix + strings.TrimSuffix(set, toolsetSuffix) + toolsetSuffix
	if p.Aliases[set] != nil {
		return []string{set}
	}
	return []string{name, set}
}
