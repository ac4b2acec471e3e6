package openai

import "toolgate.example/toolgate/internal/protocol/wire"

const (
	// runChoice stands for the choice in an Assistants run, which has none.
	runChoice = -1
	// noCall stands for the index in a chunk that leads with no call. It is not -1, which is an index.
	noCall = -2
)

// The kinds of call, by their keys.
const (
	kindFunction = "function"
	kindCustom   = "custom"
	kindLegacy   = "function_call"
)

var chatTextShape = wire.TextShape{
	Containers: []string{"choices", "delta"},
	Words:      []string{"content", "reasoning", "reasoning_content", "obfuscation"},
	Others: []string{
		"id", "object", "created", "model", "provider", "service_tier", "system_fingerprint", "usage",
		"index", "logprobs", "finish_reason", "native_finish_reason", "role", "refusal", "channel",
	},
}

// A chatReader reads Chat Completions, whole or streamed.
type chatReader struct {
	*wire.Assembler
	channels []*channel
	order    chatOrder
}

// A channel is one choice's calls of one kind.
type channel struct {
	*wire.Deltas
	choice  int
	kind    string
	filled  int // every index below it has had a piece
	leading int // the first index in its last chunk, or noCall
}

// A chunk is the event that is being read.
type chunk struct {
	*wire.Answer
	choices wire.Value
	object  string // OpenAI's SDK for Python skips a chunk with another "object"
	label   string // set at its first piece
}

func (r *chatReader) read(answer *wire.Answer) {
	choices := answer.Member("choices")
	if !choices.Present() {
		return
	}
	r.Format = Chat{}
	c := chunk{Answer: answer, choices: choices, object: r.Get(answer.Object, "object").Text()}
	r.order.noteChunk(r.Get(answer.Object, "id").Text(), r.Event.Irregular)
	previous := -1
	for _, choice := range choices.Objects() {
		choice = choice.Indexed()
		position := r.Get(choice, "index")
		number := wire.Index(position)
		delta := r.Get(choice, "delta")
		if delta.Present() {
			isOutOfOrder := number <= previous || !wire.IsPlainIndex(position)
			r.order.isUnclear = r.order.isUnclear || isOutOfOrder
			previous = number
		}
		r.readDelta(&c, number, delta)
		if message := r.Get(choice, "message"); message.Present() {
			r.readMessage(message, delta)
		}
		// Calls may interleave, so nothing before this shows that one is complete.
		if reason := r.Get(choice, "finish_reason"); reason.Present() && reason.Raw != `""` {
			r.finishChoice(number)
		}
	}
}

func (r *chatReader) readDelta(c *chunk, choice int, delta wire.Value) {
	pieces := r.Get(delta, "tool_calls")
	legacy := r.Get(delta, kindLegacy)
	if pieces.Present() || legacy.Present() {
		isFirst := c.label == ""
		if isFirst {
			c.label = c.Label("") + " " + c.object
		}
		if (isFirst && hasNestedList(c.choices)) || hasNestedList(pieces) {
			r.Event.Irregular = true
		}
		r.readPieces(choice, c.label, pieces)
	}
	if functions := r.findChannel(choice, kindFunction); functions != nil {
		functions.leadWith(r.leadingIndex(delta, pieces))
	}
	if legacy.Present() {
		r.addPiece(choice, kindLegacy, c.label, wire.Value{}, legacy)
	}
}

// readMessage reads whole calls, unless they only mirror the delta, as Writer's do.
func (r *chatReader) readMessage(message, delta wire.Value) {
	if calls := r.Get(message, "tool_calls"); calls.Raw != r.Get(delta, "tool_calls").Raw {
		for _, entry := range calls.Objects() {
			r.ProposeToolCall(entry)
		}
	}
	if call := r.Get(message, kindLegacy); call.Raw != r.Get(delta, kindLegacy).Raw {
		r.FromWhole(call, wire.WriteFunction)
		r.ProposeFunction(call)
	}
}

// hasNestedList finds a list in a list, which some clients skip.
func hasNestedList(list wire.Value) bool {
	for _, element := range list.Elements() {
		if element.IsArray() {
			return true
		}
	}
	return false
}

// readPieces reads a delta's "tool_calls".
func (r *chatReader) readPieces(choice int, label string, list wire.Value) {
	gap := 0
	for _, entry := range list.Objects() {
		entry = entry.Indexed()
		gap = r.checkPlace(choice, entry, gap)
		for _, kind := range [...]string{kindFunction, kindCustom} {
			if call := r.Get(entry, kind); call.Present() {
				r.addPiece(choice, kind, label, entry, call)
			}
		}
	}
}

// addPiece takes the index and the id from entry, and the name and the arguments from call.
func (r *chatReader) addPiece(choice int, kind, label string, entry, call wire.Value) {
	name := r.Name(call, "name")
	arguments := r.Get(call, argumentsKey(kind))
	if wire.IsBlank(name, arguments) {
		return
	}
	calls := r.channel(choice, kind)
	r.checkChunk(calls)
	position := r.Get(entry, "index")
	if wire.Index(position) == calls.filled {
		calls.filled++
	}
	calls.Add(wire.Delta{Label: label, Position: position, ID: r.Get(entry, "id").Text(), Name: name.Text(), Arguments: arguments})
}

// findChannel returns nil if no piece has come. Only pieces open a channel, so the limit on calls bounds them.
func (r *chatReader) findChannel(choice int, kind string) *channel {
	for _, calls := range r.channels {
		if calls.choice == choice && calls.kind == kind {
			return calls
		}
	}
	return nil
}

func (r *chatReader) channel(choice int, kind string) *channel {
	if calls := r.findChannel(choice, kind); calls != nil {
		return calls
	}
	deltas := wire.NewDeltas(r.Assembler, series(kind, choice), kind == kindCustom)
	calls := &channel{Deltas: deltas, choice: choice, kind: kind, leading: noCall}
	r.channels = append(r.channels, calls)
	return calls
}

// leadingIndex is that of a chunk's first piece, or noCall if the chunk has text or no piece.
func (r *chatReader) leadingIndex(delta, pieces wire.Value) int {
	if r.Get(delta, "content").Text() != "" {
		return noCall
	}
	for _, entry := range pieces.Objects() {
		position := r.Get(entry, "index")
		if position.Raw == "-1" {
			return -1
		}
		return wire.Index(position)
	}
	return noCall
}

// leadWith notes the index that a chunk leads with. If that has changed,
// OpenAI's SDKs report the call with the earlier index as finished.
func (c *channel) leadWith(index int) {
	earlier := c.leading
	c.leading = index
	if earlier != index && earlier != noCall {
		c.ProposeJoinedNames(max(earlier, 0))
	}
}

func (r *chatReader) finishChoice(choice int) {
	for _, calls := range r.channels {
		if calls.choice == choice {
			calls.FinishComplete()
		}
	}
}

func (r *chatReader) finishRun() {
	for _, calls := range r.channels {
		if calls.choice == runChoice {
			calls.FinishAll()
		}
	}
}

func (r *chatReader) finishAll() {
	for _, calls := range r.channels {
		calls.FinishAll()
	}
}
