package policy_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/aws/smithy-go/eventstream"
)

// The events of each vendor's stream. An index or a name that is "" is left out.

func optional(key, json string) string {
	if json == "" || json == `""` {
		return ""
	}
	return fmt.Sprintf("%q:%s,", key, json)
}

func chatPiece(choice int, index, id, name, piece string) string {
	return fmt.Sprintf(`{"choices":[{"index":%d,"delta":{"tool_calls":[{%s"id":%q,"function":{%s"arguments":%q}}]}}]}`,
		choice, optional("index", index), id, optional("name", `"`+name+`"`), piece)
}

func chatEnd(choice int) string {
	return fmt.Sprintf(`{"choices":[{"index":%d,"delta":{},"finish_reason":"tool_calls"}]}`, choice)
}

func chatWhole(name, arguments string) string {
	return fmt.Sprintf(`{"choices":[{"message":{"tool_calls":[{"function":{"name":%q,"arguments":%q}}]},"finish_reason":"tool_calls"}]}`, name, arguments)
}

func blockStart(index int, name, input string) string {
	return fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":{"type":"tool_use","id":"t","name":%q,"input":%s}}`, index, name, input)
}

func blockPiece(index int, piece string) string {
	return fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":{"type":"input_json_delta","partial_json":%q}}`, index, piece)
}

func blockStop(index int) string {
	return fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, index)
}

func functionItem(arguments string) string {
	return fmt.Sprintf(`{"type":"function_call","id":"i","call_id":"c","name":"sql","arguments":%q}`, arguments)
}

func shellItem(commands string) string {
	return `{"type":"shell_call","id":"i","call_id":"c","action":{"commands":[` + commands + `]}}`
}

func itemEvent(step, item string) string {
	return `{"type":"response.output_item.` + step + `","output_index":0,"item":` + item + `}`
}

func itemText(kind, key, text string) string {
	return fmt.Sprintf(`{"type":"response.%s","output_index":0,"item_id":"i",%q:%q}`, kind, key, text)
}

// responsesCall gives a call's arguments in each of the four places that repeat them.
func responsesCall(delta, done, item, completed string) string {
	return sse(itemEvent("added", functionItem("")), itemText("function_call_arguments.delta", "delta", delta),
		itemText("function_call_arguments.done", "arguments", done), itemEvent("done", functionItem(item)),
		`{"type":"response.completed","response":{"output":[`+functionItem(completed)+`]}}`)
}

func geminiCall(call string) string {
	return `{"candidates":[{"content":{"parts":[{"functionCall":` + call + `}]}}]}`
}

func geminiPiece(piece string) string {
	return geminiCall(`{"willContinue":true,"partialArgs":[` + piece + `]}`)
}

// awsFrames takes names and payloads in turn, and wraps each pair if it can.
func awsFrames(wrap func(name, payload string) string, events ...string) string {
	var out bytes.Buffer
	for i := 0; i < len(events); i += 2 {
		name := events[i]
		payload := events[i+1]
		if wrap != nil {
			payload = `{"bytes":"` + base64.StdEncoding.EncodeToString([]byte(wrap(name, payload))) + `","p":"abc"}`
			name = "chunk"
		}
		message := eventstream.Message{Payload: []byte(payload)}
		message.Headers.Set(":message-type", eventstream.StringValue("event"))
		message.Headers.Set(":event-type", eventstream.StringValue(name))
		_ = eventstream.NewEncoder().Encode(&out, message) // a buffer takes every write
	}
	return out.String()
}

func asChunk(_, payload string) string   { return payload }
func asNova(name, payload string) string { return `{"` + name + `":` + payload + `}` }

func converseCall(head, tail string) []string {
	piece := func(text string) string {
		return fmt.Sprintf(`{"contentBlockIndex":1,"delta":{"toolUse":{"input":%q}}}`, text)
	}
	return []string{
		"messageStart", `{"role":"assistant"}`,
		"contentBlockStart", `{"contentBlockIndex":1,"start":{"toolUse":{"toolUseId":"t","name":"sql"}}}`,
		"contentBlockDelta", piece(head), "contentBlockDelta", piece(tail), "contentBlockStop", `{"contentBlockIndex":1}`,
	}
}

func lineEnds(stream, end string) string { return strings.ReplaceAll(stream, "\n", end) }

const (
	chatText      = `{"choices":[{"index":0,"delta":{"content":"Let me look."}}]}`
	geminiText    = `{"candidates":[{"content":{"parts":[{"text":"a } and a \" {"}]}}]}`
	awsStreamType = "application/vnd.amazon.eventstream"
	streamRequest = `{"stream":true,"tools":[{"type":"function","function":{"name":"sql"}}]}`
)
