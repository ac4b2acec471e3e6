package reply

import (
	"crypto/rand"
	"fmt"
	"strings"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/strictjson"
)

const blankResponse = `{"id":"resp_toolgate","object":"response","created_at":0,"status":"in_progress","model":"","output":[]}`

func (t *responsesTurn) end(text string) []dialect.Event {
	if !t.response.IsObject() {
		t.response = strictjson.Value{Raw: blankResponse}
		t.emit("created", `"response":%s`, blankResponse)
	}
	var output []string
	for index, item := range t.items {
		switch kind := at(item.value, "type").Text(); {
		case item.done:
			output = append(output, item.value.Raw)
		case kind == "message" || kind == "reasoning":
			output = append(output, t.finishItem(index, item))
		default:
			return nil
		}
	}
	output = append(output, t.say(len(output), text))
	t.emit("completed", `"response":%s`, with(t.response, member{"status", `"completed"`}, member{"output", array(output...)}))
	return t.ending
}

func (t *responsesTurn) emit(kind, members string, args ...any) {
	t.ending = append(t.ending, typedEvent("response."+kind, `"sequence_number":%d,%s`, t.sequence, fmt.Sprintf(members, args...)))
	t.sequence++
}

// say streams a whole message, and returns it as an item.
func (t *responsesTurn) say(index int, text string) string {
	id := messageID()
	item := strictjson.Value{Raw: `{"id":` + id + `,"type":"message","role":"assistant","status":"in_progress","content":[]}`}
	part := &outputPart{value: strictjson.Value{Raw: outputText("")}, text: []byte(text)}
	place := fmt.Sprintf(`"item_id":%s,"output_index":%d,"content_index":0`, id, index)
	t.emit("output_item.added", `"output_index":%d,"item":%s`, index, item.Raw)
	t.emit("content_part.added", `%s,"part":%s`, place, part.value.Raw)
	t.emit("output_text.delta", `%s,"delta":%s,"logprobs":[]`, place, strictjson.Quote(text))
	return t.finishItem(index, &outputItem{value: item, parts: []*outputPart{part}})
}

// finishItem sends the events that an open item still lacks, and returns it whole.
func (t *responsesTurn) finishItem(index int, item *outputItem) string {
	place := fmt.Sprintf(`"item_id":%s,"output_index":%d`, strictjson.Quote(at(item.value, "id").Text()), index)
	var content, summary []string
	for _, part := range item.parts {
		if part.inSummary {
			summary = append(summary, t.finishPart(part, "reasoning_summary_part", fmt.Sprintf(`%s,"summary_index":%d`, place, len(summary))))
		} else {
			content = append(content, t.finishPart(part, "content_part", fmt.Sprintf(`%s,"content_index":%d`, place, len(content))))
		}
	}
	changes := []member{{"status", `"completed"`}}
	if content != nil {
		changes = append(changes, member{"content", array(content...)})
	}
	if summary != nil {
		changes = append(changes, member{"summary", array(summary...)})
	}
	whole := with(item.value, changes...)
	t.emit("output_item.done", `"output_index":%d,"item":%s`, index, whole)
	return whole
}

func (t *responsesTurn) finishPart(part *outputPart, kind, place string) string {
	if part.done {
		return part.value.Raw
	}
	text := member{"text", strictjson.Quote(string(part.text))}
	if part.textEvent() == "refusal" {
		text.key = "refusal"
	}
	if !part.textDone {
		t.emit(part.textEvent()+".done", `%s,%q:%s,"logprobs":[]`, place, text.key, text.value)
	}
	whole := with(part.value, text)
	t.emit(kind+".done", `%s,"part":%s`, place, whole)
	return whole
}

// messageID differs from turn to turn, because OpenAI refuses a history in
// which two items share an id.
func messageID() string { return `"msg_` + strings.ToLower(rand.Text()) + `"` }

func outputText(text string) string {
	return `{"type":"output_text","text":` + strictjson.Quote(text) + `,"annotations":[]}`
}
