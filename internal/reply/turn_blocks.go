package reply

import (
	"cmp"
	"maps"
	"slices"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/strictjson"
)

const maxOpenBlocks = 128

// blocks follows a message that is made of numbered blocks.
type blocks struct {
	started, called bool
	next            int
	open            map[int]bool // true for a call
}

func (b *blocks) start(index int, isCall bool) bool {
	if b.open == nil {
		b.open = map[int]bool{}
	}
	b.open[index] = b.open[index] || isCall
	b.called = b.called || isCall
	b.next = max(b.next, index+1)
	return len(b.open) <= maxOpenBlocks
}

// ending opens the message if need be, stops the open blocks, and adds the
// rest. It returns nil if a call is open.
func (b *blocks) ending(opening dialect.Event, stop func(index int) dialect.Event, rest ...dialect.Event) (events []dialect.Event) {
	if !b.started {
		events = append(events, opening)
	}
	for _, index := range slices.Sorted(maps.Keys(b.open)) {
		if b.open[index] {
			return nil
		}
		events = append(events, stop(index))
	}
	return append(events, rest...)
}

func (b *blocks) reason(plain, withCalls string) string {
	if b.called {
		return withCalls
	}
	return plain
}

type anthropicTurn struct {
	blocks
	outputTokens int
}

func (t *anthropicTurn) sent(name string, data strictjson.Value) bool {
	switch index := number(at(data, "index")); cmp.Or(at(data, "type").Text(), name) {
	case "message_start":
		t.started = true
		t.outputTokens = number(at(data, "message", "usage", "output_tokens"))
		for i, block := range at(data, "message", "content").Elements() {
			t.next = i + 1
			t.called = t.called || at(block, "type").Text() == "tool_use"
		}
	case "content_block_start":
		return t.start(index, at(data, "content_block", "type").Text() == "tool_use")
	case "content_block_stop":
		delete(t.open, index)
	case "message_stop":
		return false
	}
	return true
}

func (t *anthropicTurn) end(text string) []dialect.Event {
	stop := func(index int) dialect.Event { return typedEvent("content_block_stop", `"index":%d`, index) }
	return t.ending(
		typedEvent("message_start", `"message":{"id":"msg_toolgate","type":"message","role":"assistant","model":"","content":[],`+
			`"stop_reason":null,"stop_sequence":null,"usage":{"input_tokens":0,"output_tokens":0}}`),
		stop,
		typedEvent("content_block_start", `"index":%d,"content_block":{"type":"text","text":""}`, t.next),
		typedEvent("content_block_delta", `"index":%d,"delta":{"type":"text_delta","text":%s}`, t.next, strictjson.Quote(text)),
		stop(t.next),
		typedEvent("message_delta", `"delta":{"stop_reason":%q,"stop_sequence":null},"usage":{"output_tokens":%d}`,
			t.reason("end_turn", "tool_use"), t.outputTokens),
		dialect.Event{Name: "message_stop", Data: `{"type":"message_stop"}`},
	)
}

type converseTurn struct{ blocks }

func (t *converseTurn) sent(name string, data strictjson.Value) bool {
	switch index := number(at(data, "contentBlockIndex")); name {
	case "messageStart":
		t.started = true
	case "contentBlockStart", "contentBlockDelta": // Text has no start.
		return t.start(index, isConverseCall(at(data, "start")))
	case "contentBlockStop":
		delete(t.open, index)
	case "messageStop":
		return false
	}
	return true
}

func isConverseCall(block strictjson.Value) bool {
	use, err := block.Get("toolUse")
	return err != nil || (use.Present() && at(use, "type").Text() != "server_tool_use")
}

func (t *converseTurn) end(text string) []dialect.Event {
	stop := func(index int) dialect.Event { return eventf("contentBlockStop", `{"contentBlockIndex":%d}`, index) }
	return t.ending(
		eventf("messageStart", `{"role":"assistant"}`),
		stop,
		eventf("contentBlockDelta", `{"contentBlockIndex":%d,"delta":{"text":%s}}`, t.next, strictjson.Quote(text)),
		stop(t.next),
		eventf("messageStop", `{"stopReason":%q}`, t.reason("end_turn", "tool_use")),
		eventf("metadata", `{"usage":{"inputTokens":0,"outputTokens":0,"totalTokens":0},"metrics":{"latencyMs":0}}`),
	)
}

// cohereDone ends a stream. Without it, Cohere's SDK for Go fails on the last blank line.
var cohereDone = dialect.Event{Data: dialect.DoneMarker}

// Cohere numbers its calls apart from its content.
type cohereTurn struct {
	blocks
	openCalls int
}

func (t *cohereTurn) sent(name string, data strictjson.Value) bool {
	switch index := number(at(data, "index")); cmp.Or(at(data, "type").Text(), name) {
	case "message-start":
		t.started = true
	case "content-start":
		return t.start(index, false)
	case "content-end":
		delete(t.open, index)
	case "tool-call-start":
		t.called = true
		t.openCalls++
	case "tool-call-end":
		t.openCalls--
	case "message-end":
		return false
	}
	return true
}

func (t *cohereTurn) end(text string) []dialect.Event {
	if t.openCalls != 0 {
		return nil
	}
	stop := func(index int) dialect.Event { return typedEvent("content-end", `"index":%d`, index) }
	return t.ending(
		typedEvent("message-start", `"id":"toolgate","delta":{"message":{"role":"assistant"}}`),
		stop,
		typedEvent("content-start", `"index":%d,"delta":{"message":{"content":{"type":"text","text":""}}}`, t.next),
		typedEvent("content-delta", `"index":%d,"delta":{"message":{"content":{"text":%s}}}`, t.next, strictjson.Quote(text)),
		stop(t.next),
		typedEvent("message-end", `"delta":{"finish_reason":%q}`, t.reason("COMPLETE", "TOOL_CALL")),
		cohereDone,
	)
}

type interactionsTurn struct {
	blocks
	envelope envelope
}

func (t *interactionsTurn) sent(name string, data strictjson.Value) bool {
	switch index := number(at(data, "index")); cmp.Or(at(data, "event_type").Text(), name) {
	case "interaction.created":
		t.started = true
		t.envelope.note(at(data, "interaction"), "id")
	case "step.start":
		return t.start(index, at(data, "step", "type").Text() == "function_call")
	case "step.stop":
		delete(t.open, index)
	case "interaction.completed":
		return false
	}
	return true
}

func (t *interactionsTurn) end(text string) []dialect.Event {
	state := func(name, status string) dialect.Event {
		return eventf(name, `{"event_type":%q,"interaction":{"id":%s,"status":%q}}`, name, cmp.Or(t.envelope["id"], `"toolgate"`), status)
	}
	stop := func(index int) dialect.Event {
		return eventf("step.stop", `{"event_type":"step.stop","index":%d}`, index)
	}
	return t.ending(
		state("interaction.created", "in_progress"),
		stop,
		eventf("step.start", `{"event_type":"step.start","index":%d,"step":{"type":"model_output"}}`, t.next),
		eventf("step.delta", `{"event_type":"step.delta","index":%d,"delta":{"type":"text","text":%s}}`, t.next, strictjson.Quote(text)),
		stop(t.next),
		state("interaction.completed", t.reason("completed", "requires_action")),
	)
}
