package dialect

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// noChoice is for streams that have pieces like Chat's, and no choices.
const noChoice = -1

// choices reads Chat Completions, whole or streamed.
func (p *Proposals) choices(list value) {
	p.Format = FormatChat
	previous := -1
	for _, choice := range list.Objects() {
		choice = choice.Indexed()
		position := p.get(choice, "index")
		number := index(position)
		delta, message := p.get(choice, "delta"), p.get(choice, "message")
		if delta.Present() {
			p.chat.unclear = p.chat.unclear || number <= previous || !isPlainIndex(position)
			previous = number
		}
		pieces, legacy := p.get(delta, "tool_calls"), p.get(delta, "function_call")
		p.toolCallPieces(number, pieces)
		if name, arguments := p.get(legacy, "name"), p.get(legacy, "arguments"); !isBlank(name, arguments) {
			p.channel(number, "function_call").add(p, value{}, name, arguments)
		}
		// Writer mirrors each delta in the message.
		if calls := p.get(message, "tool_calls"); calls.Raw != pieces.Raw {
			p.toolCalls(calls)
		}
		if call := p.get(message, "function_call"); call.Raw != legacy.Raw {
			p.function(call)
		}
		if reason := p.get(choice, "finish_reason"); reason.Present() && reason.Raw != `""` {
			p.finishChannels(func(c *channel) bool { return c.choice == number })
		}
	}
}

// isBlank finds the empty fields that some servers write beside the real ones.
func isBlank(name, arguments value) bool { return name.Text() == "" && argumentText(arguments) == "" }

func (p *Proposals) toolCalls(list value) {
	for _, entry := range list.Objects() {
		if p.Format == "" {
			p.Format = FormatCohere
			if !p.get(p.get(entry, "function"), "arguments").IsString() {
				p.Format = FormatOllama
			}
		}
		p.function(p.get(entry, "function"))
		custom := p.get(entry, "custom")
		if name, input := p.get(custom, "name"), p.get(custom, "input"); !isBlank(name, input) {
			p.propose("", freeFormCall(name.Text(), argumentText(input)))
		}
		// Cohere's first API, where a call may have no parameters.
		name, parameters := p.get(entry, "name").Text(), p.get(entry, "parameters")
		if parameters.Present() || name != "" && (parameters.Raw != "" || !p.get(entry, "function").Present() && !custom.Present()) {
			p.wholeCall("", name, parameters)
		}
	}
}

func (p *Proposals) function(call value) {
	if name, arguments := p.get(call, "name"), p.get(call, "arguments"); !isBlank(name, arguments) {
		p.wholeCall("", name.Text(), arguments)
	}
}

func (p *Proposals) toolCallPieces(choice int, list value) {
	gap := 0
	for _, entry := range list.Objects() {
		entry = entry.Indexed()
		gap = p.place(choice, p.get(entry, "index"), gap)
		for _, keys := range [...][2]string{{"function", "arguments"}, {"custom", "input"}} {
			call := p.get(entry, keys[0])
			if name, piece := p.get(call, "name"), p.get(call, keys[1]); !isBlank(name, piece) {
				p.channel(choice, keys[0]).add(p, entry, name, piece)
			}
		}
	}
}

// A channel is one choice's calls of one kind. Most clients group the pieces
// by their index. Some servers leave it out or reuse it, so other clients start
// a new call wherever a new name or id comes. A channel does both.
type channel struct {
	choice   int
	kind     string
	label    string // of the events that brought its pieces
	filled   int    // every index below it has had a piece
	indexed  []*indexedDraft
	sequence []*draft
}

type indexedDraft struct {
	*draft
	first *draft // where the sequence put its first piece
	mixed bool   // and it put a later one elsewhere
}

func (p *Proposals) channel(choice int, kind string) *channel {
	for _, c := range p.channels {
		if c.choice == choice && c.kind == kind {
			return c
		}
	}
	p.channels = append(p.channels, &channel{choice: choice, kind: kind})
	return p.channels[len(p.channels)-1]
}

func (c *channel) add(p *Proposals, entry, nameValue, pieceValue value) {
	if p.sameLabel(&c.label); p.chat.unclear {
		p.fail(misplacedPiece)
	}
	if p.chat.resumes() {
		p.fail(skippedPiece)
	}
	position, name, piece := p.get(entry, "index"), nameValue.Text(), argumentText(pieceValue)
	if index(position) == c.filled {
		c.filled++
	}
	next := c.inSequence(position, p.get(entry, "id").Text(), name, piece)
	if next == nil {
		next = p.newDraft(p.get(entry, "id").Text(), index(position))
		c.sequence = append(c.sequence, next)
	}
	at := slices.IndexFunc(c.indexed, func(d *indexedDraft) bool { return d.index == index(position) })
	if at < 0 {
		at, c.indexed = len(c.indexed), append(c.indexed, &indexedDraft{draft: &draft{index: index(position)}, first: next})
	}
	c.indexed[at].mixed = c.indexed[at].mixed || c.indexed[at].first != next
	kept := p.kept
	for _, d := range [...]*draft{next, c.indexed[at].draft} {
		p.kept = kept // the two groupings count once
		d.freeForm = c.kind == "custom"
		d.joined.WriteString(name)
		p.extend(d, name, piece)
	}
}

// inSequence returns the call that a piece continues, or nil if it starts one.
func (c *channel) inSequence(position value, id, name, piece string) (latest *draft) {
	for _, d := range slices.Backward(c.sequence) {
		if position.Present() && d.index != index(position) {
			continue
		}
		if latest == nil || id != "" && d.id == id && latest.id != id {
			latest = d
		}
	}
	if latest == nil || name == "" || len(latest.names) == 0 {
		return latest
	}
	if id != "" && id != latest.id || latest.closed && (piece == "" && id == "" || strings.HasPrefix(piece, "{")) {
		return nil
	}
	return latest
}

func (p *Proposals) finishChannels(which func(*channel) bool) {
	for _, c := range p.channels {
		if !which(c) {
			continue
		}
		identity := func(d *draft) string { return c.kind + strconv.Itoa(c.choice) + "/" + strconv.Itoa(d.index) }
		for _, d := range c.sequence {
			if p.settle(d) {
				p.readings(identity(d), d)
			}
		}
		for _, d := range c.indexed {
			// Several calls that run together into no JSON are nothing that a client could use.
			if text := d.pieces.String(); p.settle(d.draft) && (!d.mixed || d.freeForm || text == "" || json.Valid([]byte(text))) {
				p.readings(identity(d.draft), d.draft)
			}
		}
	}
}
