package dialect

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// maxDrafts bounds what one stream makes toolgate remember.
const maxDrafts = 4096

// Proposals follows a model's response event by event, and finds the calls
// that a client could assemble from it. Where clients would assemble different
// ones, it finds them all. An unstreamed response is one event.
type Proposals struct {
	// Aliases come from the request. Limit bounds the arguments that are kept, in bytes.
	Aliases Aliases
	Limit   int
	// Format is that of the last event which had one.
	Format Format

	reader   Reader // for its cursor, and to decode arguments
	whole    []Call
	seen     map[[sha256.Size]byte]bool
	open     int // drafts with pieces that are not in whole yet
	drafts   int
	kept     int
	channels []*channel
	blocks   map[blockKey]*draft
	partials map[int]*partialCall
	order    blockOrder
	chat     chatOrder
	sawStart bool // of a Responses stream, or of an item in it

	// Of the present event. Its label is what clients go by when they skip one.
	eventName, label string
	irregular        bool
}

// Holding reports whether a call has begun and is not whole.
func (p *Proposals) Holding() bool { return p.open > 0 }

// Kept counts the bytes of arguments so far.
func (p *Proposals) Kept() int { return p.kept }

// Read returns the calls that event completes.
func (p *Proposals) Read(event Event) ([]Call, error) {
	p.whole = nil
	p.reader.budget = MaxArgumentValues
	if strings.IndexByte(event.Data, '{') >= 0 {
		root := p.reader.parseEvent(event.Data)
		mayBeOther := p.reader.fault == nil && !p.Holding()
		p.irregular = event.Irregular || root.IsArray() || (event.Unended && p.Holding())
		for _, object := range root.Objects() {
			p.eventName = event.Name
			p.label = "name " + event.Name
			p.converse(event.Name, object)
			p.answer(object, 0)
		}
		// Other APIs have a "Result" or an "Item" too, and spell it as they like.
		if p.reader.fault != nil && mayBeOther && !MayHoldCall(event.Data) {
			p.reader.fault = nil
		}
	} else if strings.HasPrefix(strings.TrimSpace(event.Data), DoneMarker) {
		return p.End()
	}
	return p.whole, p.reader.unreadable()
}

// End returns the calls that were never closed: clients use them as they are.
func (p *Proposals) End() ([]Call, error) {
	p.whole = nil
	p.reader.budget = MaxArgumentValues
	p.finishChannels(func(*channel) bool { return true })
	p.finishBlocks()
	for index := range p.partials {
		p.finishPartial(index)
	}
	return p.whole, p.reader.unreadable()
}

// answer reads an event, or an answer inside one, in every format at once.
func (p *Proposals) answer(object value, depth int) {
	if depth > maxWrappers {
		p.fail("answers are wrapped in each other too deep")
		return
	}
	object = object.Indexed()
	isPiece := false
	for name, member := range object.Members() {
		key := strictjson.Fold(name)
		// These are common words in other JSON too, so only what could hold a call is looked up strictly.
		isPiece = isPiece || (depth == 0 && (name == "type" || name == "event_type" || key == "output_index")) ||
			(member.IsObject() && (key == "delta" || key == "content_block" || key == "item" || key == "step"))
		if member.IsObject() || member.IsArray() {
			p.part(object, key, depth)
		}
	}
	if isPiece {
		p.piece(object)
	}
}

func (p *Proposals) part(object value, key string, depth int) {
	member := func() value { return p.get(object, key) }
	switch key {
	case "choices":
		p.label += " " + p.get(object, "object").Text()
		p.chat.chunk(p.get(object, "id").Text(), p.irregular)
		p.choices(member())
	case "candidates":
		p.candidates(member())
	case "content":
		p.content(member())
	case "tool_calls": // Cohere and Ollama
		p.finishChannels(func(c *channel) bool { return c.choice == noChoice })
		p.toolCalls(member())
	case "tool_call_delta": // Cohere's first API
		delta := member()
		p.channel(noChoice, key).add(p, delta, p.get(delta, "name"), p.get(delta, "parameters"))
	case "required_action": // Assistants
		p.finishChannels(func(c *channel) bool { return c.choice == noChoice })
		p.requiredAction(member())
	case "required_actions": // an agent's session
		p.items(member(), false)
	case "invocationinputs":
		p.returnedControl(p.get(object, "invocationInputs"))
	case "data":
		for _, entry := range member().Objects() {
			p.listed(entry)
		}
	case "output", "outputs", "steps":
		p.items(member(), key != "output")
		if inner := member(); inner.IsObject() {
			p.answer(inner, depth+1)
		}
	case "message", "response", "body", "result", "interaction", "session", "inlinedresponses":
		if key == "inlinedresponses" { // a Gemini batch's results
			key = "inlinedResponses"
		}
		for _, inner := range member().Objects() {
			p.answer(inner, depth+1)
		}
	}
}

// piece reads an event that opens, extends or closes one part of an answer.
func (p *Proposals) piece(event value) {
	kind := p.get(event, "type").Text()
	step := p.get(event, "event_type").Text()
	if p.eventName != "" && p.eventName == cmp.Or(kind, step) {
		p.label = "its own name"
	} else if kind == "" && strings.HasPrefix(p.eventName, "content_block_") {
		p.label = "its name alone"
	}
	switch {
	case strings.HasPrefix(step, "step.") || strings.HasPrefix(step, "content.") || strings.HasPrefix(step, "interaction."):
		p.interactionStep(step, event)
	case strings.HasPrefix(kind, "response.") || p.get(event, "item").IsObject():
		p.responseEvent(kind, event)
	case strings.HasPrefix(kind, "tool-") || strings.HasPrefix(kind, "content-") || strings.HasPrefix(kind, "message-"):
		p.cohereEvent(kind, event)
	default:
		p.anthropicEvent(kind, event)
		p.agentToolUse(kind, event)
		details := p.get(p.get(event, "delta"), "step_details") // Assistants
		p.toolCallPieces(noChoice, p.get(details, "tool_calls"))
	}
}

func (p *Proposals) get(object value, key string) value { return p.reader.get(object, key) }

func (p *Proposals) fail(cause string) { p.reader.fail(errors.New(cause)) }

// index reads a position as clients do: none, or -1, is the first.
func index(position value) int {
	number, _ := strconv.ParseFloat(strings.Trim(position.Raw, `"`), 64)
	return int(max(0, min(number, 1<<30)))
}

// isPlainIndex reports whether every client reads position as index does.
func isPlainIndex(position value) bool {
	return !position.Present() || strings.Trim(strings.Trim(position.Raw, `"`), "0123456789") == ""
}

// propose adds a whole call, under the names that offered it. One with the
// same identity, name and arguments as an earlier one is only a repeat.
func (p *Proposals) propose(identity string, call Call) {
	if identity != "" {
		digest := sha256.Sum256([]byte(strconv.Quote(identity) + strconv.Quote(call.Name) + call.JSON))
		if p.seen[digest] {
			return
		}
		if p.seen == nil || len(p.seen) == maxDrafts {
			p.seen = map[[sha256.Size]byte]bool{}
		}
		p.seen[digest] = true
	}
	if len(p.whole) >= MaxCalls {
		p.fail("it asks for over " + strconv.Itoa(MaxCalls) + " calls at once")
		return
	}
	for _, call.Name = range p.Aliases.Of(call.Name) {
		p.whole = append(p.whole, call)
	}
}

// wholeCall takes arguments as JSON, or as JSON in a string.
func (p *Proposals) wholeCall(identity, name string, arguments value) {
	p.propose(identity, p.reader.callFromJSON(name, argumentText(arguments)))
}

func argumentText(arguments value) string {
	if arguments.IsString() || !arguments.Present() {
		return arguments.Text()
	}
	return arguments.Raw
}
