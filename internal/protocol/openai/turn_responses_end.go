package openai

import (
	"fmt"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
)

const blankResponse = `{"id":"resp_toolgate","object":"response","created_at":0,"status":"in_progress","model":"","output":[]}`

// A responsesEnding numbers and collects the last events of a stream.
type responsesEnding struct {
	events   []stream.Event
	sequence int
}

func (t *responsesTurn) End(text string) []stream.Event {
	ending := responsesEnding{sequence: t.sequence}
	response := t.response
	if !response.IsObject() {
		response = wire.Value{Raw: blankResponse}
		ending.emit("created", `"response":%s`, blankResponse)
	}
	var output []string
	for index, item := range t.items {
		kind := wire.At(item.value, "type").Text()
		switch {
		case item.isDone:
			output = append(output, item.value.Raw)
		case kind == "message" || kind == "reasoning":
			output = append(output, ending.finishItem(index, &item))
		default:
			return nil
		}
	}
	output = append(output, ending.say(len(output), wire.Paragraph(t.hasText, text)))
	completed := wire.With(response, wire.Set("status", `"completed"`), wire.Set("output", wire.Array(output...)))
	ending.emit("completed", `"response":%s`, completed)
	return ending.events
}

func (e *responsesEnding) emit(kind, members string, args ...any) {
	event := wire.TypedEvent("response."+kind, `"sequence_number":%d,%s`, e.sequence, fmt.Sprintf(members, args...))
	e.events = append(e.events, event)
	e.sequence++
}

// say streams a whole message with a JSON string as its text, and returns it as an item.
func (e *responsesEnding) say(index int, quoted string) string {
	id := newMessageID()
	part := sentPart{value: wire.Value{Raw: outputText(`""`)}, text: []byte(wire.Value{Raw: quoted}.Text())}
	item := sentItem{value: wire.Value{Raw: assistantMessage(id, "in_progress")}, parts: []sentPart{part}}
	place := fmt.Sprintf(`"item_id":%s,"output_index":%d,"content_index":0`, id, index)
	e.emit("output_item.added", `"output_index":%d,"item":%s`, index, item.value.Raw)
	e.emit("content_part.added", `%s,"part":%s`, place, part.value.Raw)
	e.emit("output_text.delta", `%s,"delta":%s,"logprobs":[]`, place, quoted)
	return e.finishItem(index, &item)
}

// finishItem sends the events that an open item still lacks, and returns it whole.
func (e *responsesEnding) finishItem(index int, item *sentItem) string {
	id := strictjson.Quote(wire.At(item.value, "id").Text())
	itemPlace := fmt.Sprintf(`"item_id":%s,"output_index":%d`, id, index)
	var content, summary []string
	for _, part := range item.parts {
		if part.inSummary {
			place := fmt.Sprintf(`%s,"summary_index":%d`, itemPlace, len(summary))
			summary = append(summary, e.finishPart(&part, "reasoning_summary_part", place))
		} else {
			place := fmt.Sprintf(`%s,"content_index":%d`, itemPlace, len(content))
			content = append(content, e.finishPart(&part, "content_part", place))
		}
	}
	changes := []wire.Member{wire.Set("status", `"completed"`)}
	if content != nil {
		changes = append(changes, wire.Set("content", wire.Array(content...)))
	}
	if summary != nil {
		changes = append(changes, wire.Set("summary", wire.Array(summary...)))
	}
	whole := wire.With(item.value, changes...)
	e.emit("output_item.done", `"output_index":%d,"item":%s`, index, whole)
	return whole
}

// finishPart is finishItem for one part.
func (e *responsesEnding) finishPart(part *sentPart, kind, place string) string {
	if part.isDone {
		return part.value.Raw
	}
	key := "text"
	if part.textEvent() == "refusal" {
		key = "refusal"
	}
	text := strictjson.Quote(string(part.text))
	if !part.isTextDone {
		e.emit(part.textEvent()+".done", `%s,%q:%s,"logprobs":[]`, place, key, text)
	}
	whole := wire.With(part.value, wire.Set(key, text))
	e.emit(kind+".done", `%s,"part":%s`, place, whole)
	return whole
}
